"""Words that say what sets some documents apart."""

from itertools import islice

import numpy as np

from lsi.explore.terms import is_readable
from lsi.linalg.arrays import Array, Ragged, largest
from lsi.store.collection import Collection
from lsi.text.counting import count


def strongest_terms(collection: Collection, strengths: Array, most: int) -> Array:
    """Return the readable terms that have the greatest strength above 0."""
    terms = largest(strengths, 10 * most)
    readable = (t for t in terms[strengths[terms] > 0] if is_readable(collection.spelling(t)))
    return np.fromiter(islice(readable, most), int)


def strongest_words(collection: Collection, strengths: Array, most: int) -> tuple[str, ...]:
    return tuple(map(collection.spelling, strongest_terms(collection, strengths, most)))


def distinctiveness(collection: Collection, texts: Ragged) -> Array:
    """Return p log²(1 + p / q) for each term, by its share of some passages and of the whole."""
    overall = collection.frequencies * ~collection.snapshot.vocabulary.is_stop.all()
    held = np.bincount(count(collection.without_stop_words(texts)).columns, None, len(overall))
    here, everywhere = held / max(held.sum(), 1), overall / max(overall.sum(), 1)
    # The 1 makes a term of the only group there is count by how common it is.
    strengths: Array = here * np.log1p(here / everywhere.clip(1e-12)) ** 2
    return strengths
