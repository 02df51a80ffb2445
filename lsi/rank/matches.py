"""Where a query's words stand in some passages: in which line or label, and how close together.

A segment is a title, a line of the text or a label. Shapes: p passages, t terms of the query.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, places_in, ranges, run_starts
from lsi.rank.bm25 import WeightedQuery
from lsi.store.collection import idf
from lsi.text.labels import Kind

# Words further apart than this, stop words aside, say nothing about each other.
_WINDOW = 64
# Proximity is judged on this many of a long query's heaviest terms.
_PROXIMITY_TERMS = 24
# A line that is followed by this many words is taken to head them, as a defined term does.
_PROSE_WORDS = 8


class Segments(NamedTuple):
    """Runs of words that together cover the passages and their labels. None is empty."""

    starts: Array
    sizes: Array
    kinds: Array
    rows: Array


class Fits(NamedTuple):
    """How well each segment with a match fits the query.

    `coverage` is the share of the query's weight that it holds, and `precision` the share of its
    own idf that matches. `introduces` is 1 if prose follows it, and near 0 in a list.
    """

    rows: Array
    kinds: Array
    coverage: Array
    precision: Array
    introduces: Array


class Matches:
    """`terms` holds the passages' text, and then their labels."""

    def __init__(self, weighted: WeightedQuery, passages: Array) -> None:
        collection = self._collection = weighted.collection
        stored, vocabulary = collection.snapshot.passages, collection.snapshot.vocabulary
        self._weighted, self.height = weighted, len(passages)
        text, labels = stored.tokens.take(passages), stored.labels.take(passages)
        self.terms = vocabulary.word_terms.all().take(np.append(text.values, labels.values))
        self.text = Ragged(self.terms[: len(text.values)], text.offsets)
        self.title_lengths = stored.title_lengths[passages]
        self.segments = self._segments(
            stored.breaks.take(passages), stored.label_breaks.take(passages), labels.offsets
        )
        self.is_content = ~vocabulary.is_stop.all().take(self.terms)

        # A table finds the matches far sooner than a search among the query's terms would.
        table = np.zeros(len(collection.frequencies), np.int32)
        table[weighted.entries[::-1]] = np.arange(len(weighted.entries), 0, -1)
        found = table.take(self.terms)
        self._positions = found.nonzero()[0]
        self._entries = found[self._positions] - 1
        self._in = self.segments.starts.searchsorted(self._positions, "right") - 1
        self._rows, self._kinds = self.segments.rows[self._in], self.segments.kinds[self._in]
        self._in_text = self._positions < len(text.values)
        # For each entry, the first that has the same term: `wifi` counts for both `wi` and `fi`.
        self._firsts = table[weighted.entries] - 1

    def _segments(self, lines: Ragged, labels: Ragged, label_offsets: Array) -> Segments:
        firsts, rows = self.text.offsets[:-1], np.arange(self.height)
        line_rows, label_rows = lines.owners(), labels.owners()
        starts = np.concatenate([
            firsts,
            firsts + self.title_lengths,
            firsts[line_rows] + (lines.values >> 4),
            label_offsets[label_rows] + (labels.values >> 4) + len(self.text.values),
        ])  # fmt: skip
        rows = np.concatenate([rows, rows, line_rows, label_rows])
        kinds = np.full(len(starts), Kind.LINE, np.int8)
        kinds[: self.height] = Kind.TITLE
        kinds[len(starts) - len(label_rows) :] = labels.values & 15
        # Of segments that start at one place, only the last is not empty.
        is_label = np.arange(len(starts)) >= len(starts) - len(label_rows)
        order = ((2 * starts + is_label) * self.height + rows).argsort(kind="stable")
        starts = starts[order]
        sizes = np.append(starts[1:], len(self.terms)) - starts
        filled = sizes.nonzero()[0]
        return Segments(starts[filled], sizes[filled], kinds[order[filled]], rows[order[filled]])

    def counts(self) -> tuple[Array, Array]:
        """Count the query's terms (p, t) in the text, and in the labels."""
        is_text = self._in_text | (self._kinds == Kind.JOINED)
        return self._tally(is_text), self._tally(~is_text * self._specificity[self._entries])

    def _tally(self, amounts: Array) -> Array:
        weighted, width = self._weighted, len(self._weighted.entries)
        cells = np.bincount(self._rows * width + self._entries, amounts, self.height * width)
        by_entry = cells.reshape(self.height, width)
        if not weighted.has_variants:
            return by_entry
        by_term = np.zeros((len(weighted.weights), self.height))
        np.add.at(by_term, weighted.places, (by_entry[:, self._firsts] * weighted.boosts).T)
        return by_term.T

    @cached_property
    def _specificity(self) -> Array:
        return label_specificity(self._weighted)

    def fits(self) -> Fits:
        weighted, segments, entries = self._weighted, self.segments, self._entries
        idfs = self._collection.idf(self.terms) * self.is_content
        new = run_starts(self._in)
        matched = self._in[new]
        hits = np.add.reduceat(idfs[self._positions] * weighted.boosts[entries], new)
        precision = hits / np.maximum(np.add.reduceat(idfs, segments.starts)[matched], 1e-9)

        width = len(weighted.entries)
        worth = np.bincount(
            self._firsts, weighted.weights[weighted.places] * weighted.boosts, width
        )
        keys = np.sort(self._in * width + entries)
        holders, held = np.divmod(keys[run_starts(keys)], width)
        is_label = segments.starts[holders] >= len(self.text.values)
        amounts = worth[held] * np.where(is_label, np.sqrt(self._specificity)[held], 1)
        coverage = np.minimum(np.add.reduceat(amounts, run_starts(holders)), 1)
        is_next_line = (segments.kinds[1:] == Kind.LINE) & (segments.rows[1:] == segments.rows[:-1])
        following = np.append(segments.sizes[1:] * is_next_line, 0)[matched]
        return Fits(
            segments.rows[matched], segments.kinds[matched], coverage, precision,
            np.minimum(following / _PROSE_WORDS, 1),
        )  # fmt: skip

    @cached_property
    def titles(self) -> Ragged:
        """The terms of the title that each passage starts with, if any."""
        places = ranges(self.text.offsets[:-1], self.title_lengths.astype(int))
        return Ragged(self.terms[places], np.append(0, self.title_lengths.cumsum(dtype=int)))

    @cached_property
    def _in_order(self) -> tuple[Array, Array, Array]:
        """The text's matches: each one's row, term, and place among the words that are no stop
        words. Places in different rows are more than a window apart."""
        count = np.count_nonzero(self._in_text)
        rows, before = self._rows[:count], self.is_content.cumsum(dtype=np.int32)
        places = before[self._positions[:count]] + _WINDOW * (rows.astype(np.int32) + 1)
        return rows, self._weighted.places[self._entries[:count]], places

    def pairs(self) -> Array:
        """Count (p, t) how often each term has a neighbour that it also has in the query."""
        rows, terms, places = self._in_order
        query, width = self._weighted.query, len(self._weighted.weights)
        order, is_asked = places_in(query.terms, query.sequence)
        order = order[is_asked]
        asked = np.sort(np.append(order[:-1] * width + order[1:], -1))
        is_pair = places_in(asked, terms[:-1] * width + terms[1:])[1] & (np.diff(places) == 1)
        amounts = np.zeros(len(terms))
        amounts[:-1] = is_pair
        amounts[1:] += is_pair
        return np.bincount(rows * width + terms, amounts, self.height * width).reshape(-1, width)

    def proximity(self) -> Array:
        """Return the most weight that each passage holds at one spot, fading over a window."""
        (rows, terms, places), weights = self._in_order, self._weighted.weights
        best = np.zeros(self.height)
        if len(rows):
            heaviest = (-weights).argsort(kind="stable")[:_PROXIMITY_TERMS]
            latest = np.maximum.accumulate((terms == heaviest[:, None]) * places, axis=1)
            held = weights[heaviest] @ np.maximum(latest - (places - _WINDOW), 0) / _WINDOW
            starts = run_starts(rows)
            best[rows[starts]] = np.maximum.reduceat(held, starts)
        return best


def label_specificity(weighted: WeightedQuery) -> Array:
    """For each entry, return its idf among labels over that in the text, at most 1.

    The name of the folder that holds everything says nothing, however rare the word is otherwise.
    """
    collection = weighted.collection
    among_labels = idf(
        collection.label_frequencies.take(weighted.entries), collection.live_passages
    )
    return np.minimum(among_labels / collection.idf(weighted.entries), 1)
