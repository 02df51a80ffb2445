"""BM25 (Robertson and Zaragoza 2009), scaled so that 1 is the most that a query could score.

    score(q, p) = Σₜ wₜ · f / (f + k₁ (1 − b + b · |p| / mean |p|))

f is the count of term t in passage p, and wₜ is the term's share of the query's total idf.
"""

import sys
from typing import TYPE_CHECKING

import numpy as np

from lsi.linalg.arrays import Array
from lsi.options import Options
from lsi.query.terms import Query
from lsi.rank.collector import Collector, Scored
from lsi.rank.ranker import Ranker, WordCandidates
from lsi.store.collection import Collection

if TYPE_CHECKING:
    from lsi.rank.similar import Pairs

# How slowly repeats of a word stop counting, and how far length counts against a passage.
K1, B = 1.2, 0.75


class Lexical(Ranker):
    """BM25 for a query, and the tf-idf cosine for an example."""

    shares = 1.0, 0.0
    word_candidates = WordCandidates(size=sys.maxsize, terms=200, frequency=sys.maxsize)

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        weights = term_weights(collector.collection, query)
        return collector.candidates(scores(collector.collection, query, weights), 0, options.n)

    def similarity(self, pairs: "Pairs") -> Array:
        return np.where(pairs.word_cosines > 0, pairs.word_cosines, np.nan)


def term_weights(collection: Collection, query: Query) -> Array:
    """Return wₜ for each of the query's terms."""
    weights: Array = collection.idf(query.terms) * query.counts.astype(np.float32)
    return weights / weights.sum() if len(weights) else weights


def saturation(collection: Collection, counts: Array, passages: Array) -> Array:
    """Return f / (f + k₁(…)) for some counts f, given the passage of each (broadcast)."""
    lengths = collection.snapshot.passages.lengths.all().take(passages)
    norms = lengths * np.float32(K1 * B / collection.mean_length) + np.float32(K1 * (1 - B))
    saturated: Array = counts / (counts + norms)
    return saturated


def scores(collection: Collection, query: Query, weights: Array) -> Array:
    """Score every passage."""
    places, passages, counts = collection.snapshot.postings.of(query.terms)
    parts = weights.take(places) * saturation(collection, counts, passages)
    totals = np.zeros(collection.size, np.float32)
    np.add.at(totals, passages, parts.astype(np.float32, copy=False))
    return totals
