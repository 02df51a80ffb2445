"""The terms that describe a group of documents."""

from itertools import islice

import numpy as np

from lsi.explore.terms import is_readable
from lsi.linalg.arrays import Array, Ragged, largest
from lsi.store.collection import Collection
from lsi.text.counts import count


def strongest_terms(collection: Collection, strengths: Array, most: int) -> Array:
    """Return the readable terms that have the greatest strength above 0."""
    terms = largest(strengths, 10 * most)
    readable = (t for t in terms[strengths[terms] > 0] if is_readable(collection.spelling(t)))
    return np.fromiter(islice(readable, most), int)


def strongest_words(collection: Collection, strengths: Array, most: int) -> tuple[str, ...]:
    return tuple(map(collection.spelling, strongest_terms(collection, strengths, most)))


def distinctiveness(collection: Collection, texts: Ragged) -> Array:
    """Return p log²(1 + p / q) for each term: p is its share of the texts' postings, q of all."""
    overall = collection.frequencies * ~collection.snapshot.vocabulary.is_stop.all()
    held = np.bincount(count(collection.without_stop_words(texts)).columns, None, len(overall))
    here, everywhere = held / max(held.sum(), 1), overall / max(overall.sum(), 1)
    # With the 1, a group that is the whole collection gets its commonest terms.
    strengths: Array = here * np.log1p(here / everywhere.clip(1e-12)) ** 2
    return strengths
