"""BM25 (Robertson and Zaragoza 2009), scaled so that 1 is the most that a query could score."""

import numpy as np

from lsi.linalg.arrays import Array
from lsi.store.collection import Collection

# How slowly repeats of a word stop counting, and how far length counts against a passage.
K1, B = 1.2, 0.75


def term_weights(collection: Collection, terms: Array, counts: Array) -> Array:
    """Return each query term's share of the query's weight."""
    weights: Array = collection.idf(terms) * counts.astype(np.float32)
    return weights / weights.sum() if len(terms) else weights


def half_saturation(collection: Collection, passages: Array) -> Array:
    """Return the count at which a word earns half its weight, in each of some passages."""
    lengths: Array = collection.snapshot.passages.lengths.all().take(passages)
    return lengths * np.float32(K1 * B / collection.mean_length) + np.float32(K1 * (1 - B))


def scores(collection: Collection, terms: Array, weights: Array) -> Array:
    """Score every passage."""
    places, passages, counts = collection.snapshot.postings.of(terms)
    parts = weights.take(places) * counts / (counts + half_saturation(collection, passages))
    totals = np.zeros(collection.size, np.float32)
    np.add.at(totals, passages, parts.astype(np.float32, copy=False))
    return totals
