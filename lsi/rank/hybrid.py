"""The default ranker. BM25, labels and the cosine choose a pool, which is then rescored.

docs/ranking.md gives the reason for each kind of evidence, and what it adds.
"""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, distinct, largest, places_in, unit
from lsi.options import Options
from lsi.query import phrases
from lsi.query.terms import Query
from lsi.rank import feedback
from lsi.rank.bm25 import WeightedQuery, passage_saturation
from lsi.rank.collector import NOTHING, Collector, Scored
from lsi.rank.matches import Matches, label_specificity
from lsi.rank.ranker import Ranker, WordCandidates
from lsi.store.collection import Collection, cached
from lsi.text.counting import count
from lsi.text.labels import Kind, is_opaque

if TYPE_CHECKING:
    from lsi.rank.similar import Pairs


class Weights(NamedTuple):
    """The weight of each kind of evidence, beside 1 for BM25. A weight of 0 turns it off."""

    latent_counts: float = 1.0
    labels: float = 0.8
    name: float = 0.5
    title: float = 0.4
    named_exactly: float = 1.1
    heading: float = 0.1
    definition: float = 0.4
    tag: float = 0.3
    folder: float = 0.2
    description: float = 0.2
    question_words: float = 0.8
    title_cosine: float = 0.2
    proximity: float = 0.23
    pairs: float = 0.18
    phrase: float = 0.15
    document: float = 0.45
    other_passages: float = 0.42
    word_feedback: float = 0.25
    latent_feedback: float = 0.15
    neighbours: float = 0.35


WEIGHTS = Weights()

# A score is tanh of this times the evidence, so all the words, once and together, earn about 0.45.
_SCALE = 0.55
# In choosing the pool: the weight of the labels, and that of the cosine beside 1 for the best BM25.
_POOL_LABELS, _POOL_COSINE = 0.3, 0.5
# A long document may have its answer in another passage than the one that looked best.
_SPARE_PASSAGES = 32
# One expected use of a word counts as this many real ones.
_EXPECTED_USE = 1.5
# The most variants whose uses are expected too. Each costs a row of U.
_EXPECTED_VARIANTS = 8
# A passage without a query word is a hit if its cosine is this high, and its expected counts alone
# earn this much of BM25's maximum for each unit of idf. Lower finds more synonyms, and pads more.
LEAST_COSINE, LEAST_EXPECTED = 0.1, 0.02
# A title is folded into the space if it has this many words. Fewer say little of a subject.
_SENTENCE_WORDS = 4
# Whole documents are scored too, once this share of the passages lies in documents of several.
_LONG_SHARE = 0.1
# For a query of stop words, the most passages whose capitals are compared with it.
_TEXTS_READ = 20_000


class Hybrid(Ranker):
    expands = takes_encoder = True
    shares = 1.0, 1.0
    word_candidates = WordCandidates(size=20, terms=10, frequency=500)

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        return _with_id(collector, query.text, _Search(collector, query).best(options.n))

    def split(self, collection: Collection, query: Query, passage: int) -> tuple[float, float]:
        if not len(query.terms):  # found by its id
            return 0, 0
        evidence = _Search(Collector(collection, None), query).weigh(np.array([passage]))
        return evidence.of_words[0], evidence.latent[0]

    def similarity(self, pairs: "Pairs") -> Array:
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


class Evidence(NamedTuple):
    """What each of some passages earns by itself, by the query's words and by the factors."""

    of_words: Array
    latent: Array
    is_enough: Array
    matches: Matches
    units: Array


class _Search:
    """One query. Shapes: p passages in the pool, t terms."""

    def __init__(self, collector: Collector, query: Query) -> None:
        self._collector, self._collection, self._query = collector, collector.collection, query
        self._weighted = WeightedQuery(collector.collection, query)
        self._bm25 = self._weighted.passage_scores()

    def best(self, wanted: int) -> Scored:
        collector, collection, query = self._collector, self._collection, self._query
        weighted, rough = self._weighted, self._bm25.copy()
        entries, passages, _ = collection.snapshot.label_postings.of(weighted.entries)
        worth = weighted.weights[weighted.places] * weighted.boosts * label_specificity(weighted)
        np.add.at(rough, passages, (_POOL_LABELS * worth)[entries])
        if collector.allowed is not None:
            rough *= collector.allowed
        if collection.snapshot.vocabulary.is_stop.all()[query.terms].all():
            return self._by_wording(rough, wanted)
        [cosines] = collection.scanner.estimates(query.vector[None])
        cosines *= cosines >= LEAST_COSINE
        cosines *= _POOL_COSINE * rough.max() or 1
        rough += cosines

        def rescore(size: int) -> tuple[Scored, bool]:
            found = collector.candidates(rough, 0, size)
            pool = collector.best(found, size).passages
            is_last = len(pool) < size
            if collection.snapshot.documents.has_long:
                spare = found.passages[largest(found.scores, _SPARE_PASSAGES)]
                pool = distinct(np.append(pool, spare))
            return self._rescore(pool) if len(pool) else NOTHING, is_last

        return collector.rerank(rescore, wanted)

    def _by_wording(self, scores: Array, wanted: int) -> Scored:
        """Rank for a query of stop words, such as "The Who", by its phrase and its capitals."""
        query = self._query
        if len(query.terms):
            holders = phrases.with_phrase(self._collection, query.sequence)
            scores[holders] += 1
            holders = holders[largest(scores[holders], _TEXTS_READ)]
            if not query.text.islower():
                scores[holders] += phrases.as_typed(self._collection, query.text, holders)
        return self._collector.candidates(scores / (3 + _POOL_LABELS), 0, wanted)

    def _rescore(self, passages: Array) -> Scored:
        collection, evidence = self._collection, self.weigh(passages)
        snapshot, scores = collection.snapshot, evidence.of_words + evidence.latent
        # The passages of a long document resemble each other whatever the question, so feedback
        # would only lift the leader's siblings and bury the one passage that answers.
        strength = np.mean(snapshot.documents.sizes[snapshot.documents.of_passages(passages)] == 1)
        if scores.max() > 0 and strength > 0.1:
            text = collection.without_stop_words(evidence.matches.text)
            in_words, in_space = feedback.likeness_to_best(
                collection, passages, text, evidence.units, scores
            )
            scores = scores + strength * (
                WEIGHTS.word_feedback * (in_words - scores)
                + WEIGHTS.latent_feedback * (in_space - scores)
            )
            around = feedback.neighbours_scores(snapshot.vectors.coarse[passages], scores)
            scores += strength * WEIGHTS.neighbours * (around - scores)
        scores = np.tanh(scores * (_SCALE * self._weighted.known_share))
        # Products round a row differently in different places, which must not part two copies.
        return Scored(passages, scores.round(6).astype(np.float32)).take(evidence.is_enough)

    def weigh(self, passages: Array) -> Evidence:
        collection, query, weights = self._collection, self._query, self._weighted.weights
        matches, units = (
            Matches(self._weighted, passages),
            collection.snapshot.vectors.units(passages),
        )
        counts, in_labels = matches.counts()
        expected = self._expected_counts(passages, units)
        variations = counts, counts + in_labels, counts + _EXPECTED_USE * expected, matches.pairs()
        plain, with_labels, with_expected, in_pairs = (
            passage_saturation(collection, np.array(variations), passages[:, None]) @ weights
        )
        of_words = plain + WEIGHTS.labels * (with_labels - plain) + _structure(matches)
        of_words += WEIGHTS.proximity * matches.proximity() + WEIGHTS.pairs * in_pairs
        of_words[phrases.rows_with_phrase(matches.text, query.sequence)] += WEIGHTS.phrase
        latent = WEIGHTS.latent_counts * (with_expected - plain)
        if matches.title_lengths.any():
            # A title tells more than the text does, but only if there is a text.
            has_text = (1 - matches.title_lengths / np.maximum(matches.text.sizes, 1)) ** 2
            of_words += WEIGHTS.question_words * has_text * self._stop_words_in(matches.titles)
            latent += WEIGHTS.title_cosine * has_text * self._cosines_of(matches.titles, passages)
        if _is_mostly_long(collection):
            documents = collection.snapshot.documents.of_passages(passages)
            of_words += WEIGHTS.document * (self._document_scores[documents] - plain)
            of_words += WEIGHTS.other_passages * self._next_best(documents)
        # A rare word may share its few passages with others by chance, so it needs more evidence.
        frequencies = np.maximum(collection.frequencies[query.terms], 1)
        needed = LEAST_EXPECTED * (self._weighted.idf * (1 + 2 / frequencies)) @ weights
        is_enough = (with_labels > 0) | (with_expected - plain >= needed)
        return Evidence(of_words, latent, is_enough, matches, units)

    def _expected_counts(self, passages: Array, units: Array) -> Array:
        """A variant that is as good as its term, as in `a OR b`, is expected as the term is."""
        weighted, terms = self._weighted, len(self._query.terms)
        chosen = (weighted.boosts >= 1).nonzero()[0][: terms + _EXPECTED_VARIANTS]
        entries = weighted.entries[chosen]
        expected = feedback.expected_counts(self._collection, entries, passages, units)
        for column in range(terms, len(chosen)):
            place = weighted.places[chosen[column]]
            expected[:, place] = np.maximum(expected[:, place], expected[:, column])
        return expected[:, :terms]

    def _stop_words_in(self, titles: Ragged) -> Array | float:
        """Return the share of the query's idf that is stop words in each title: how, why, not."""
        collection, sequence = self._collection, self._query.sequence
        asked = distinct(sequence[sequence >= 0])
        asked = asked[collection.snapshot.vocabulary.is_stop.all()[asked]]
        if not len(asked):
            return 0
        places, is_asked = places_in(asked, titles.values)
        held = np.zeros((len(titles.sizes), len(asked)), np.float32)
        held[titles.owners()[is_asked], places[is_asked]] = 1
        idf = collection.idf(asked)
        shares: Array = held @ (idf / (idf.sum() + self._weighted.idf.sum()))
        return shares

    def _cosines_of(self, titles: Ragged, passages: Array) -> Array:
        """Return the query's cosine with each title that is the sentence atop a short document."""
        snapshot, cosines = self._collection.snapshot, np.zeros(len(passages))
        is_short = snapshot.documents.sizes[snapshot.documents.of_passages(passages)] == 1
        if len(rows := (is_short & (titles.sizes >= _SENTENCE_WORDS)).nonzero()[0]):
            vectors = snapshot.space.fold_in(count(titles.take(rows))).vectors
            cosines[rows] = np.maximum(unit(vectors) @ self._query.vector, 0)
        return cosines

    @cached_property
    def _document_scores(self) -> Array:
        return self._weighted.document_scores()

    def _next_best(self, documents: Array) -> Array:
        """Return the mean BM25 of each document's second and third best passage."""
        numbers = distinct(documents)
        passages = self._collection.passages_of(numbers)
        scores, tops = self._bm25.take(passages.values), []
        for _ in range(3):
            tops.append(np.maximum.reduceat(scores, passages.offsets[:-1]))
            scores *= scores < tops[-1].repeat(passages.sizes)
        means: Array = ((tops[1] + tops[2]) / 2)[numbers.searchsorted(documents)]
        return means


def _structure(matches: Matches) -> Array:
    """Score the segment of each kind that fits best: fit = coverage × precision.

    A name or title earns again for the square of its coverage, since one word of a long question
    is in some title by chance.
    """
    rows, kinds, coverage, precision, introduces = matches.fits()
    fits = coverage * precision * np.where(kinds == Kind.LINE, introduces, 1)
    best = np.zeros((len(Kind) + 1, matches.height))
    np.maximum.at(best, (kinds, rows), fits)
    np.maximum.at(best[-1], rows, fits * coverage * ((kinds == Kind.NAME) | (kinds == Kind.TITLE)))
    weights = np.zeros(len(best))
    weights[[Kind.LINE, Kind.NAME, Kind.TITLE, Kind.HEADING, Kind.PARENT, -1]] = (
        WEIGHTS.definition, WEIGHTS.name, WEIGHTS.title, WEIGHTS.heading, WEIGHTS.heading / 2,
        WEIGHTS.named_exactly,
    )  # fmt: skip
    weights[[Kind.TAG, Kind.FOLDER, Kind.DESCRIPTION]] = (
        WEIGHTS.tag,
        WEIGHTS.folder,
        WEIGHTS.description,
    )
    scores: Array = weights @ best
    return scores


@cached(1)
def _is_mostly_long(collection: Collection) -> bool:
    sizes = collection.snapshot.documents.sizes
    return bool(sizes[sizes > 1].sum() > _LONG_SHARE * collection.size)
