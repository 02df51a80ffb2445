"""Documents and texts, liked and disliked, as one example to compare with."""

from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse, largest, places_in, totals_by, unit
from lsi.query.terms import UNKNOWN, Query
from lsi.rank import likeness
from lsi.store.collection import Collection

# The counter-examples together weigh this much, beside 1 for the examples.
_UNLIKE = 0.5


class Example(NamedTuple):
    """A unit vector in the space, and a unit tf-idf vector as `weights` on rising `terms`."""

    vector: Array
    terms: Array
    weights: Array

    def heaviest(self, count: int, among: Array | bool = True) -> Array:
        """Return the places of the heaviest terms, in rising order."""
        weights = self.weights * among
        places = largest(weights, count)
        return np.sort(places[weights[places] > 0])

    def shares(self, words: Sparse) -> Array:
        """Return what each entry of some tf-idf vectors adds to their cosine with this one."""
        if not len(self.terms):
            return np.zeros_like(words.values)
        places, is_shared = places_in(self.terms, words.columns)
        shares: Array = words.values * self.weights[places] * is_shared
        return shares


def combine(collection: Collection, liked: Array, queries: list[Query], disliked: Array) -> Example:
    documents = np.append(liked, disliked)
    terms, offsets = likeness.document_terms(collection, documents)
    vectors = likeness.document_vectors(collection, documents)
    for query in queries:
        terms = np.append(terms, query.sequence[query.sequence != UNKNOWN])
        offsets, vectors = np.append(offsets, len(terms)), np.vstack([vectors, query.vector])
    say = np.full(len(vectors), 1 / max(len(liked) + len(queries), 1), np.float32)
    say[len(liked) : len(documents)] = -_UNLIKE / max(len(disliked), 1)
    words = likeness.word_vectors(collection, Ragged(terms, offsets))
    terms, weights = totals_by(words.columns, words.values * say.repeat(words.rows.sizes))
    return Example(unit(say @ vectors), terms, unit(weights))
