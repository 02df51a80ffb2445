"""BM25 (Robertson and Zaragoza 2009), scaled so that 1 is the most that a query could score.

    score(q, p) = Σₜ wₜ · f / (f + k₁ (1 − b + b · |p| / mean |p|))

f is the count of term t in passage p, and wₜ is the term's share of the query's total idf.
"""

import sys
from functools import cached_property

import numpy as np

from lsi.linalg.arrays import Array, totals_by
from lsi.options import Options
from lsi.query.terms import Query
from lsi.rank.collector import Collector, Scored
from lsi.rank.ranker import Pairs, Ranker, WordCandidates
from lsi.store.collection import Collection, cached, idf

# How slowly repeats of a word stop counting, and how far length counts against a passage.
K1, B = 1.2, 0.75


class Lexical(Ranker):
    """BM25 for a query, and the tf-idf cosine for an example."""

    shares = 1.0, 0.0
    word_candidates = WordCandidates(size=sys.maxsize, terms=200, frequency=sys.maxsize)

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        weighted = WeightedQuery(collector.collection, query)
        passages, scores = collector.candidates(weighted.passage_scores(), 0, options.n)
        return Scored(passages, scores * weighted.known_share)

    def similarity(self, pairs: Pairs) -> Array:
        return np.where(pairs.word_cosines > 0, pairs.word_cosines, np.nan)


def saturation(counts: Array, lengths: Array, mean_length: float) -> Array:
    """Return f / (f + k₁(…)) for some counts f, given the length of each one's text."""
    norms = lengths * np.float32(K1 * B / mean_length) + np.float32(K1 * (1 - B))
    saturated: Array = counts / (counts + norms)
    return saturated


def passage_saturation(collection: Collection, counts: Array, passages: Array) -> Array:
    lengths = collection.snapshot.passages.lengths.all().take(passages)
    return saturation(counts, lengths, collection.mean_length)


class WeightedQuery:
    """A query with the weight wₜ of each term. A variant's uses count towards its term's.

    `entries` are the query's terms and then its variants: `places` says which term each one counts
    for, and `boosts` how much. `known_share` is the part of the query's idf that is neither
    unknown nor guessed; a ranker scales its scores by it.
    """

    def __init__(self, collection: Collection, query: Query) -> None:
        self.collection, self.query = collection, query
        terms, variants = query.terms, query.variants
        self.has_variants = len(variants.terms) > 0
        self.entries, self.places = terms, np.arange(len(terms))
        self.boosts = np.ones(len(terms), np.float32)
        self.idf = collection.idf(terms)
        if self.has_variants:
            self.entries = np.append(terms, variants.terms)
            self.places = np.append(self.places, variants.places)
            self.boosts = np.append(self.boosts, variants.weights)
            each = collection.any_frequencies.take(self.entries) * self.boosts
            frequencies = np.bincount(self.places, each).clip(max=collection.live_passages)
            self.idf = idf(frequencies, collection.live_passages)
        typed = self.idf * query.counts.astype(np.float32)
        trusted = typed * query.trust
        unknown = len(query.ignored) * np.log(2 * collection.live_passages + 2)
        self.weights: Array = trusted / (trusted.sum() or 1)
        self.known_share = float(trusted.sum() / (typed.sum() + unknown or 1))

    @cached_property
    def specificity(self) -> Array:
        """Each entry's idf among labels over that in the text, at most 1.

        The name of the folder that holds everything says nothing, however rare the word is.
        """
        collection = self.collection
        in_labels = idf(collection.label_frequencies.take(self.entries), collection.live_passages)
        return np.minimum(in_labels / collection.idf(self.entries), 1)

    @cached_property
    def _postings(self) -> tuple[Array, Array, Array]:
        """For each passage that holds a term or its variants: the term's place, and the count."""
        entries, passages, counts = self.collection.snapshot.postings.of(self.entries)
        if not self.has_variants:
            return entries, passages, counts
        return _merged(self.places[entries], passages, counts * self.boosts[entries])

    def passage_scores(self) -> Array:
        """Score every passage."""
        places, passages, counts = self._postings
        passages = passages.astype(np.intp)
        parts = self.weights.take(places) * passage_saturation(self.collection, counts, passages)
        totals = np.zeros(self.collection.size, np.float32)
        np.add.at(totals, passages, parts.astype(np.float32, copy=False))
        return totals

    def document_scores(self) -> Array:
        """Score every document as one text, with the idf among documents."""
        documents, lengths = self.collection.snapshot.documents, _document_lengths(self.collection)
        places, passages, counts = self._postings
        places, holders, counts = _merged(
            places, documents.of_passages(passages), counts.astype(np.float32)
        )
        size = int(np.count_nonzero(lengths)) or 1
        weights = idf(np.bincount(places, minlength=len(self.weights)), size) * self.query.counts
        parts = weights[places] * saturation(counts, lengths[holders], lengths.sum() / size or 1)
        return np.bincount(holders, parts / (weights.sum() or 1), len(documents))


def _merged(places: Array, texts: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Add up the counts of postings that have the same place and text."""
    keys, totals = totals_by(places << 32 | texts, counts)
    return keys >> 32, keys & 2**32 - 1, totals


@cached(1)
def _document_lengths(collection: Collection) -> Array:
    running = np.append(0, collection.snapshot.passages.lengths.all().cumsum(dtype=int))
    return np.diff(running[collection.snapshot.documents.first_passages.all()])
