"""What the factors add to a pool of candidates: expected counts, and the candidates' agreement.

Shapes: p passages, t terms of the query, k dimensions.
"""

import numpy as np

from lsi.linalg.arrays import Array, Ragged, largest
from lsi.rank.bm25 import passage_saturation
from lsi.store.collection import Collection
from lsi.text.counts import count
from lsi.vectors.weightings import WEIGHTINGS

# Later dimensions restore a passage's own counts, and the earlier ones those that it lacks.
_EXPECTING_DIMS = 128
_MOST_LOCAL_WEIGHT = 4
# The passages that give feedback, and the softmax temperature over their relative scores.
_FEEDBACK_PASSAGES, _TEMPERATURE = 10, 0.085
# A candidate's nearest neighbours, and the number of best candidates among which they are sought.
_NEIGHBOURS, _NEIGHBOURHOOD = 8, 400
# OpenBLAS shares a product of larger tiles among threads, which on a busy machine takes far longer.
_TILE = 36


def expected_counts(collection: Collection, terms: Array, passages: Array, units: Array) -> Array:
    """Map entries of Aₖ = UΣVᵀ back to counts (p, t). `units` are the passages' vectors (p, k)."""
    snapshot, weigher = collection.snapshot, collection.snapshot.space.weigher
    rows = weigher.term_rows[terms]
    known = (rows >= 0).nonzero()[0]
    left = snapshot.space.term_vectors[rows[known]][:, :_EXPECTING_DIMS]
    entries = units[:, :_EXPECTING_DIMS] @ (left / weigher.row_weights[rows[known], None]).T
    entries *= (snapshot.vectors.lengths[passages] * snapshot.vectors.norms[passages])[:, None]
    counts = np.zeros((len(passages), len(terms)))
    to_count = WEIGHTINGS[snapshot.settings.weighting].to_count
    counts[:, known] = to_count(np.minimum(np.maximum(entries, 0), _MOST_LOCAL_WEIGHT))
    return counts


def likeness_to_best(
    collection: Collection, passages: Array, text: Ragged, units: Array, scores: Array
) -> tuple[Array, Array]:
    """Pseudo-relevance feedback (Rocchio 1971), in words and in the space.

    Return each passage's BM25 for the best passages' words, and its cosine with their centroid,
    both scaled so that the highest equals the highest score. `text` has no stop words.
    """
    top, best = scores.max(), largest(scores, _FEEDBACK_PASSAGES)
    weights = np.zeros(len(scores), np.float32)
    weights[best] = np.exp((scores[best] / top - 1) / _TEMPERATURE)

    counts = count(text)
    owners = counts.rows.owners()
    of_best = (weights > 0)[owners].nonzero()[0]
    theirs = collection.tfidf(counts.take(of_best))
    expanded = np.empty(len(collection.frequencies), np.float32)
    expanded[text.values] = 0  # no other entry is read
    np.add.at(expanded, theirs.columns, theirs.values * weights[owners[of_best]])
    saturated = passage_saturation(collection, counts.values, passages[owners])
    in_words = np.bincount(owners, expanded.take(counts.columns) * saturated, len(scores))
    in_space = np.maximum(units @ (weights @ units), 0)
    return in_words * (top / (in_words.max() or 1)), in_space * (top / (in_space.max() or 1))


def neighbours_scores(coarse: Array, scores: Array) -> Array:
    """Return the mean score of each passage's nearest neighbours, weighted by squared cosine.

    Moving towards it is score regularization (Diaz 2005). `coarse` are int8 vectors (p, k).
    """
    if len(scores) <= _NEIGHBOURS:
        return scores
    best = largest(scores, _NEIGHBOURHOOD)
    affinities = _dots_on_one_thread(coarse, coarse[best])
    affinities[best, np.arange(len(best))] = 0
    least = np.partition(affinities, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS, None]
    affinities *= affinities * (affinities >= np.maximum(least, 0))
    totals = affinities.sum(axis=1, dtype=float)
    means: Array = scores + (affinities @ scores[best] - totals * scores) / np.maximum(totals, 1)
    return means


def _dots_on_one_thread(rows: Array, others: Array) -> Array:
    """Multiply two sets of int8 vectors, tile by tile. The sums are exact in float32."""

    def tiles(vectors: Array) -> Array:
        count, dims = -(-len(vectors) // _TILE), vectors.shape[1]
        padded = np.zeros((count * _TILE, dims), np.float32)
        padded[: len(vectors)] = vectors
        return padded.reshape(count, _TILE, dims)

    products: Array = (tiles(rows)[:, None] @ tiles(others).mT).swapaxes(1, 2)
    return products.reshape(len(products) * _TILE, -1)[: len(rows), : len(others)].copy()
