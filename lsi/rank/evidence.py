"""What a passage earns by itself in the default ranker: a weighted sum of kinds of evidence.

    BM25 of the text, with its labels and its expected counts added to the real ones
    + how well its name, title, heading or a defining line fits the query
    + the proximity, pairs and phrase of the query's words
    + in long documents, BM25 of the whole and of the next best passages

docs/ranking.md says what each adds. Shapes: p passages, t terms of the query.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, distinct, places_in, unit
from lsi.query import phrases
from lsi.query.terms import Query
from lsi.rank import feedback
from lsi.rank.bm25 import WeightedQuery, passage_saturation
from lsi.rank.matches import Matches
from lsi.store.collection import Collection, cached
from lsi.text.counts import count
from lsi.text.labels import Kind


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

# One expected use of a word counts as this many real ones.
_EXPECTED_USE = 1.5
# The most variants whose uses are expected too. Each costs a row of U.
_EXPECTED_VARIANTS = 8
# A passage without a query word is a hit if its expected counts alone earn this much of BM25's
# maximum for each unit of idf. Lower finds more synonyms, and pads more.
_LEAST_EXPECTED = 0.02
# A title of this many words is taken for a sentence. Fewer say little of a subject.
_SENTENCE_WORDS = 4
# Whole documents are scored too, once this share of the passages lies in documents of several.
_LONG_SHARE = 0.1
_IS_NAME = np.array([kind in (Kind.NAME, Kind.TITLE) for kind in Kind])


class Evidence(NamedTuple):
    """What each of some passages earns by itself, by the query's words and by the factors."""

    of_words: Array
    latent: Array
    is_enough: Array
    matches: Matches
    units: Array


class Scorer:
    """Weighs passages for one query."""

    def __init__(self, collection: Collection, query: Query) -> None:
        self._collection, self._query = collection, query
        self.weighted = WeightedQuery(collection, query)

    def plain_scores(self) -> Array:
        """Return every passage's BM25, in an array that the caller may change."""
        if _is_mostly_long(self._collection):  # then `weigh` needs them too
            return self._bm25.copy()
        return self.weighted.passage_scores()

    def weigh(self, passages: Array) -> Evidence:
        collection, query, weights = self._collection, self._query, self.weighted.weights
        matches = Matches(self.weighted, passages)
        units = collection.snapshot.vectors.units(passages)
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
            if _has_sentences_for_titles(collection):
                cosines = self._cosines_of(matches.titles, passages)
                latent += WEIGHTS.title_cosine * has_text * cosines
        if _is_mostly_long(collection):
            documents = collection.snapshot.documents.of_passages(passages)
            of_words += WEIGHTS.document * (self._document_scores[documents] - plain)
            of_words += WEIGHTS.other_passages * self._next_best(documents)
        # A rare word may share its few passages with others by chance, so it needs more evidence.
        frequencies = np.maximum(collection.frequencies[query.terms], 1)
        needed = _LEAST_EXPECTED * (self.weighted.idf * (1 + 2 / frequencies)) @ weights
        is_enough = (with_labels > 0) | (with_expected - plain >= needed)
        return Evidence(of_words, latent, is_enough, matches, units)

    def _expected_counts(self, passages: Array, units: Array) -> Array:
        """A variant that is as good as its term, as in `a OR b`, is expected as the term is."""
        weighted, terms = self.weighted, len(self._query.terms)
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
        shares: Array = held @ (idf / (idf.sum() + self.weighted.idf.sum()))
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
    def _bm25(self) -> Array:
        return self.weighted.passage_scores()

    @cached_property
    def _document_scores(self) -> Array:
        return self.weighted.document_scores()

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
    fits, weights = coverage * precision * introduces, _by_kind(WEIGHTS)
    best, named = np.zeros((len(weights), matches.height)), np.zeros(matches.height)
    np.maximum.at(best.ravel(), kinds * matches.height + rows, fits)
    np.maximum.at(named, rows, fits * coverage * _IS_NAME[kinds])
    scores: Array = weights @ best + WEIGHTS.named_exactly * named
    return scores


@cache
def _by_kind(weights: Weights) -> Array:
    by_kind = {
        Kind.LINE: weights.definition,
        Kind.NAME: weights.name,
        Kind.FOLDER: weights.folder,
        Kind.TITLE: weights.title,
        Kind.TAG: weights.tag,
        Kind.DESCRIPTION: weights.description,
        Kind.HEADING: weights.heading,
        Kind.PARENT: weights.heading / 2,
    }
    return np.array([by_kind.get(kind, 0) for kind in Kind])


@cached(1)
def _is_mostly_long(collection: Collection) -> bool:
    sizes = collection.snapshot.documents.sizes
    return bool(sizes[sizes > 1].sum() > _LONG_SHARE * collection.size)


@cached(1)
def _has_sentences_for_titles(collection: Collection) -> bool:
    """Whether most titles are sentences, as those of questions, mails and papers are."""
    lengths = collection.snapshot.passages.title_lengths.all()
    return bool(2 * np.count_nonzero(lengths >= _SENTENCE_WORDS) > np.count_nonzero(lengths))
