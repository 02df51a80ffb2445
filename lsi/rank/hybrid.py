"""The default ranker. docs/ranking.md gives the reason for each step, and what it adds.

BM25 and the folded-in cosine pick candidates. The factors then say how often each one should
have used the query's words, and the candidates vote on each other.
"""

from typing import TYPE_CHECKING, NamedTuple

import numkong
import numpy as np

from lsi.linalg.arrays import Array, Ragged, distinct, largest
from lsi.options import Options
from lsi.query import phrases
from lsi.query.terms import Query
from lsi.rank import bm25, proximity
from lsi.rank.collector import NOTHING, Collector, Scored
from lsi.rank.ranker import Ranker, WordCandidates
from lsi.store.collection import Collection
from lsi.text.counting import count
from lsi.vectors.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from lsi.rank.similar import Pairs


class Recipe(NamedTuple):
    """The weight of each step, beside 1 for BM25. A weight of 0 turns its step off."""

    latent_counts: float = 1.5
    title: float = 0.35
    nearness: float = 0.3
    pairs: float = 0.15
    phrase: float = 0.2
    word_feedback: float = 0.25
    latent_feedback: float = 0.15
    neighbours: float = 0.4


RECIPE = Recipe()

# The cosine's weight in choosing candidates, beside 1 for the best BM25.
_COSINE = 0.5
# Later dimensions restore a passage's own counts, and the earlier ones those that it lacks.
_LATENT_DIMS = 128
_MOST_LOCAL_WEIGHT = 4
# A passage without a query word is a hit if its cosine is this high, and its latent counts alone
# earn this much of BM25's maximum for each unit of idf. Lower finds more synonyms, and pads more.
LEAST_COSINE, LEAST_EXPECTED = 0.1, 0.02
# Feedback comes from this many leaders. One that scores this share less counts e times less.
_LEADERS, _TEMPERATURE = 10, 0.1
# A candidate's nearest neighbours are sought among this many of the best.
_NEIGHBOURS, _NEIGHBOURHOOD = 8, 400
# A long document may have its answer in another passage than the one that looked best.
_SPARE_PASSAGES = 32
_TEXTS_READ = 20_000


class Evidence(NamedTuple):
    """What some passages say for themselves, in two parts that add up to a score of 0 to 1."""

    of_words: Array
    latent: Array
    is_enough: Array
    text: Ragged
    vectors: Array


class Hybrid(Ranker):
    expands = takes_encoder = True
    shares = 1.0, 1.0
    word_candidates = WordCandidates(size=20, terms=10, frequency=500)

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        return _rank(collector, query, options.n)

    def split(self, collection: Collection, query: Query, passage: int) -> tuple[float, float]:
        evidence = weigh(collection, query, np.array([passage]))
        return evidence.of_words[0], evidence.latent[0]

    def similarity(self, pairs: "Pairs") -> Array:
        from lsi.rank.similar import blend

        return blend(pairs)


def _rank(scope: Collector, query: Query, wanted: int) -> Scored:
    collection = scope.collection
    lexical = bm25.scores(collection, query, bm25.term_weights(collection, query))
    if scope.allowed is not None:
        lexical *= scope.allowed
    if collection.snapshot.vocabulary.is_stop.all()[query.terms].all():
        return _rank_stop_words(scope, query, lexical, wanted)
    [scanned] = collection.scanner.estimates(query.vector[None])
    # Any matched word keeps a passage above the floor of 0, whatever its cosine.
    rough = np.multiply(scanned, scanned >= LEAST_COSINE, out=scanned)
    rough *= _COSINE * lexical.max() or 1
    rough += lexical

    def rescore(size: int) -> tuple[Scored, bool]:
        found = scope.candidates(rough, 0, size)
        pool = scope.best(found, size).passages
        is_last = len(pool) < size
        if collection.snapshot.documents.has_long:
            pool = distinct(np.append(pool, found.passages[largest(found.scores, _SPARE_PASSAGES)]))
        return _rescore(collection, query, pool) if len(pool) else NOTHING, is_last

    return scope.rerank(rescore, wanted)


def _rank_stop_words(scope: Collector, query: Query, bm25: Array, wanted: int) -> Scored:
    """A query such as "The Who" means nothing but its wording."""
    if len(query.terms):
        holders = phrases.with_phrase(scope.collection, query.sequence)
        bm25[holders] += 1
        holders = holders[largest(bm25[holders], _TEXTS_READ)]
        if not query.text.islower():
            bm25[holders] += phrases.as_typed(scope.collection, query.text, holders)
    return scope.candidates(bm25 / 3, 0, wanted)


def _rescore(collection: Collection, query: Query, passages: Array) -> Scored:
    evidence = weigh(collection, query, passages)
    scores = evidence.of_words + evidence.latent
    if scores.max() > 0:
        scores = _with_feedback(collection, passages, evidence, scores)
        scores = _with_neighbours(collection.snapshot.vectors.coarse[passages], scores)
    # Products round a row differently in different places, which must not part two copies.
    return Scored(passages, scores.round(6).astype(np.float32)).take(evidence.is_enough)


def weigh(collection: Collection, query: Query, passages: Array) -> Evidence:
    """Score each passage by itself."""
    snapshot, recipe = collection.snapshot, RECIPE
    weights = bm25.term_weights(collection, query)

    def saturated(counts: Array) -> Array:
        scores: Array = bm25.saturation(collection, counts, passages[:, None]) @ weights
        return scores

    whole = snapshot.passages.terms(passages)
    cuts = whole.offsets.repeat(2)[:-1]
    cuts[1::2] += snapshot.passages.title_lengths[passages]
    titles_and_bodies = collection.without_stop_words(Ragged(whole.values, cuts))
    text = Ragged(titles_and_bodies.values, titles_and_bodies.offsets[::2])
    matches = proximity.Matches.of(text, query.terms)
    counts, vectors = matches.tally(), snapshot.vectors.units(passages)
    plain = saturated(counts)
    expected = recipe.latent_counts * _latent_counts(collection, query.terms, passages, vectors)
    latent = saturated(counts + expected) - plain

    idf = collection.idf(text.values)
    bonus = recipe.title * matches.title_fit(titles_and_bodies.sizes[::2], weights, idf)
    bonus += recipe.nearness * matches.nearness(weights)
    bonus += recipe.pairs * saturated(matches.in_pairs(query))
    bonus[phrases.rows_with_phrase(whole, query.sequence)] += recipe.phrase
    most = 1 + recipe.title + recipe.nearness + recipe.pairs + recipe.phrase
    is_enough = (plain > 0) | (latent >= _doubt(collection, query.terms) @ weights)
    return Evidence((plain + bonus) / most, latent / most, is_enough, text, vectors)


def _doubt(collection: Collection, terms: Array) -> Array:
    """Return the latent evidence that each term needs. A rare one's company may be chance."""
    frequencies = np.maximum(collection.frequencies[terms], 1)
    doubt: Array = LEAST_EXPECTED * collection.idf(terms) * (1 + 2 / frequencies)
    return doubt


def _latent_counts(collection: Collection, terms: Array, passages: Array, vectors: Array) -> Array:
    """Map entries of Aₖ = UΣVᵀ back to counts (passages, terms)."""
    snapshot, weigher = collection.snapshot, collection.snapshot.space.weigher
    rows = weigher.term_rows[terms]
    known = (rows >= 0).nonzero()[0]
    left = snapshot.space.term_vectors[rows[known]][:, :_LATENT_DIMS]
    entries = vectors[:, :_LATENT_DIMS] @ (left / weigher.row_weights[rows[known], None]).T
    entries *= (snapshot.vectors.lengths[passages] * snapshot.vectors.norms[passages])[:, None]
    counts = np.zeros((len(passages), len(terms)))
    to_count = WEIGHTINGS[snapshot.settings.weighting].to_count
    counts[:, known] = to_count(entries.clip(0, _MOST_LOCAL_WEIGHT))
    return counts


def _with_feedback(
    collection: Collection, passages: Array, evidence: Evidence, scores: Array
) -> Array:
    """Mix in likeness to the leaders: BM25 for all their words, and the cosine with them."""
    top, leaders = scores.max(), largest(scores, _LEADERS)
    say = np.zeros(len(scores), np.float32)
    say[leaders] = np.exp((scores[leaders] / top - 1) / _TEMPERATURE)

    counts = count(evidence.text)
    owners = counts.rows.owners()
    said = (say > 0)[owners].nonzero()[0]
    theirs = collection.tfidf(counts.take(said))
    asked = np.zeros(len(collection.frequencies), np.float32)
    np.add.at(asked, theirs.columns, theirs.values * say[owners[said]])
    parts = asked.take(counts.columns) * bm25.saturation(
        collection, counts.values, passages[owners]
    )
    by_words = np.bincount(owners, parts, len(scores))
    by_meaning = np.maximum(evidence.vectors @ (say @ evidence.vectors), 0)

    mixed = scores.copy()
    for weight, likeness in (RECIPE.word_feedback, by_words), (RECIPE.latent_feedback, by_meaning):
        if (most := likeness.max()) > 0:
            mixed += weight * (likeness * (top / most) - scores)
    return mixed


def _with_neighbours(coarse: Array, scores: Array) -> Array:
    """Move each score toward those of its nearest neighbours: alike passages are alike in worth."""
    if len(scores) <= _NEIGHBOURS:
        return scores
    best = largest(scores, _NEIGHBOURHOOD)
    # BLAS would wake threads of its own, which then spin while the next scan needs the processors.
    dots = numkong.dots_packed(coarse, numkong.dots_pack(coarse[best], dtype="int8"))
    ties = np.asarray(dots).astype(np.float32)
    ties[best, np.arange(len(best))] = 0
    least = np.partition(ties, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS, None]
    ties *= ties * (ties >= np.maximum(least, 0))
    totals = ties.sum(axis=1, dtype=float)
    pull = (ties @ scores[best] - totals * scores) / np.maximum(totals, 1)
    smoothed: Array = scores + RECIPE.neighbours * pull
    return smoothed
