"""The default ranker.

BM25, the labels and the cosine choose a pool. Each passage in it is scored by its own `evidence`,
and the scores of short documents are then smoothed by `feedback` from the others.
"""

import numpy as np

from lsi.linalg.arrays import Array, distinct, largest
from lsi.options import Options
from lsi.query import phrases
from lsi.query.terms import Query
from lsi.rank import feedback
from lsi.rank.collector import NOTHING, Collector, Scored
from lsi.rank.evidence import WEIGHTS, Scorer
from lsi.rank.ranker import Pairs, Ranker, WordCandidates
from lsi.store.collection import Collection
from lsi.text.labels import is_opaque

# A score is tanh of this times the evidence, so all the words, once and together, earn about 0.45.
_SCALE = 0.55
# In choosing the pool: the weight of the labels, and that of the cosine beside 1 for the best BM25.
_POOL_LABELS, _POOL_COSINE = 0.3, 0.5
# A long document may have its answer in another passage than the one that looked best.
_SPARE_PASSAGES = 32
# The least cosine of a passage that enters the pool without a query word.
_LEAST_COSINE = 0.1
# For a query of stop words, the most passages whose capitals are compared with it.
_TEXTS_READ = 10_000


class Hybrid(Ranker):
    expands = takes_encoder = True
    shares = 1.0, 1.0
    word_candidates = WordCandidates(size=20, terms=10, frequency=500)

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        return _with_id(collector, query.text, _Search(collector, query).best(options.n))

    def split(self, collection: Collection, query: Query, passage: int) -> tuple[float, float]:
        if not len(query.terms):  # found by its id
            return 0, 0
        evidence = Scorer(collection, query).weigh(np.array([passage]))
        return evidence.of_words[0], evidence.latent[0]

    def similarity(self, pairs: Pairs) -> Array:
        from lsi.rank.similar import blend

        return blend(pairs)


def _with_id(collector: Collector, text: str, scored: Scored) -> Scored:
    """Put first the document whose id was typed, if that is a number or hash and so no label."""
    documents, id = collector.collection.snapshot.documents, text.strip()
    number = documents.ids.find(id) if id and " " not in id and is_opaque(id) else None
    if number is None:
        return scored
    first = documents.first_passages[number : number + 1]
    if collector.allowed is not None and not collector.allowed[first]:
        return scored
    return scored.take(scored.passages != first).plus(Scored(first, np.ones(1, np.float32)))


class _Search:
    """The search for one query."""

    def __init__(self, collector: Collector, query: Query) -> None:
        self._collector, self._collection, self._query = collector, collector.collection, query
        self._scorer = Scorer(collector.collection, query)

    def best(self, wanted: int) -> Scored:
        collector, collection, query = self._collector, self._collection, self._query
        weighted, rough = self._scorer.weighted, self._scorer.plain_scores()
        entries, passages, _ = collection.snapshot.label_postings.of(weighted.entries)
        worth = weighted.weights[weighted.places] * weighted.boosts * weighted.specificity
        np.add.at(rough, passages, (_POOL_LABELS * worth)[entries])
        if collector.allowed is not None:
            rough *= collector.allowed
        if collection.snapshot.vocabulary.is_stop.all()[query.terms].all():
            return self._by_wording(rough, wanted)
        weight = _POOL_COSINE * float(rough.max()) or 1
        collection.scanner.add_estimates(rough, query.vector, weight, _LEAST_COSINE)

        def rescore(size: int) -> tuple[Scored, bool]:
            found = collector.candidates(rough, 0, size)
            pool = collector.best(found, size).passages
            is_last = len(pool) < size
            if collection.snapshot.documents.has_long:
                spare = found.passages[largest(found.scores, _SPARE_PASSAGES)]
                pool = distinct(np.concatenate([pool, spare]))
            return self._rescore(pool) if len(pool) else NOTHING, is_last

        return collector.rerank(rescore, wanted)

    def _by_wording(self, scores: Array, wanted: int) -> Scored:
        """Rank for a query of stop words, such as "The Who", by its phrase and its capitals."""
        query = self._query
        if len(query.terms):
            holders = phrases.with_phrase(self._collection, query.sequence)
            scores[holders] += 1
            holders = holders[largest(scores[holders], _TEXTS_READ)]
            if not query.text[1:].islower():  # any sentence starts with a capital
                scores[holders] += phrases.as_typed(self._collection, query.text, holders)
        return self._collector.candidates(scores / (3 + _POOL_LABELS), 0, wanted)

    def _rescore(self, passages: Array) -> Scored:
        collection, evidence = self._collection, self._scorer.weigh(passages)
        snapshot, scores = collection.snapshot, evidence.of_words + evidence.latent
        # The passages of a long document resemble each other whatever the question, so feedback
        # would only lift the leader's siblings and bury the one passage that answers.
        sizes = snapshot.documents.sizes[snapshot.documents.of_passages(passages)]
        strength = np.count_nonzero(sizes == 1) / len(sizes)
        if scores.max() > 0 and strength > 0.1:
            in_words, in_space = feedback.likeness_to_best(
                collection, passages, evidence.matches.content, evidence.units, scores
            )
            scores = scores + strength * (
                WEIGHTS.word_feedback * (in_words - scores)
                + WEIGHTS.latent_feedback * (in_space - scores)
            )
            around = feedback.neighbours_scores(snapshot.vectors.coarse[passages], scores)
            scores += strength * WEIGHTS.neighbours * (around - scores)
        scores = np.tanh(scores * (_SCALE * self._scorer.weighted.known_share))
        # Products round a row differently in different places, which must not part two copies.
        return Scored(passages, scores.round(6).astype(np.float32)).take(evidence.is_enough)
