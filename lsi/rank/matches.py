"""Where a query's words stand in some passages: in which line or label, and how close together.

A segment is a title, a line of the text or a label. Shapes: p passages, t terms of the query.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, places_in, run_starts
from lsi.rank.bm25 import WeightedQuery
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
    own idf that matches. `introduces` is near 0 for a line in a list, and 1 for a line that prose
    follows and for any other segment.
    """

    rows: Array
    kinds: Array
    coverage: Array
    precision: Array
    introduces: Array


class Matches:
    """`terms` holds the passages' text, and then their labels."""

    def __init__(self, weighted: WeightedQuery, passages: Array) -> None:
        collection = weighted.collection
        stored, vocabulary = collection.snapshot.passages, collection.snapshot.vocabulary
        self._weighted, self.height = weighted, len(passages)
        text, labels = stored.tokens.take(passages), stored.labels.take(passages)
        words = np.concatenate([text.values, labels.values])
        self.terms = vocabulary.word_terms.all().take(words).astype(np.intp)
        self.text = Ragged(self.terms[: len(text.values)], text.offsets)
        self.title_lengths = stored.title_lengths[passages]
        self.segments = self._segments(
            stored.breaks.take(passages), stored.label_breaks.take(passages), labels.offsets
        )
        self._idfs = collection.content_idfs.take(self.terms)
        self.is_content = self._idfs > 0

        # A table finds the matches far sooner than a search among the query's terms would.
        table = np.zeros(len(collection.frequencies), np.min_scalar_type(len(weighted.entries)))
        table[weighted.entries[::-1]] = np.arange(len(weighted.entries), 0, -1)
        found = table.take(self.terms)
        self._positions = (found > 0).nonzero()[0]
        self._entries = found[self._positions].astype(int) - 1
        self._in = self.segments.starts.searchsorted(self._positions, "right") - 1
        self._rows, self._kinds = self.segments.rows[self._in], self.segments.kinds[self._in]
        self._in_text = self._positions < len(text.values)
        # For each entry, the first that has the same term: `wifi` counts for both `wi` and `fi`.
        self._firsts = table[weighted.entries].astype(int) - 1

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
        kinds = np.full(len(starts), Kind.LINE.value)
        kinds[: self.height] = Kind.TITLE.value
        kinds[len(starts) - len(label_rows) :] = labels.values & 15
        # Of segments that start at one place, only the last is not empty.
        is_label = np.arange(len(starts)) >= len(starts) - len(label_rows)
        order = ((2 * starts + is_label) * self.height + rows).argsort(kind="stable")
        starts = starts[order]
        sizes = np.concatenate([starts[1:], [len(self.terms)]]) - starts
        filled = sizes.nonzero()[0]
        return Segments(starts[filled], sizes[filled], kinds[order[filled]], rows[order[filled]])

    def counts(self) -> tuple[Array, Array]:
        """Count the query's terms (p, t) in the text, and in the labels."""
        is_text = self._in_text | (self._kinds == Kind.JOINED.value)
        return self._tally(is_text), self._tally(
            ~is_text * self._weighted.specificity[self._entries]
        )

    def _tally(self, amounts: Array) -> Array:
        weighted, width = self._weighted, len(self._weighted.entries)
        cells = np.bincount(self._rows * width + self._entries, amounts, self.height * width)
        by_entry = cells.reshape(self.height, width)
        if not weighted.has_variants:
            return by_entry
        by_term = np.zeros((len(weighted.weights), self.height))
        np.add.at(by_term, weighted.places, (by_entry[:, self._firsts] * weighted.boosts).T)
        return by_term.T

    def fits(self) -> Fits:
        weighted, segments, entries, idfs = self._weighted, self.segments, self._entries, self._idfs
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
        amounts = worth[held] * np.where(is_label, np.sqrt(weighted.specificity)[held], 1)
        coverage = np.minimum(np.add.reduceat(amounts, run_starts(holders)), 1)
        is_line = segments.kinds == Kind.LINE.value
        following = np.zeros(len(is_line))
        following[:-1] = segments.sizes[1:] * (
            is_line[1:] & (segments.rows[1:] == segments.rows[:-1])
        )
        return Fits(
            segments.rows[matched], segments.kinds[matched], coverage, precision,
            np.where(is_line, np.minimum(following / _PROSE_WORDS, 1), 1)[matched],
        )  # fmt: skip

    @cached_property
    def titles(self) -> Ragged:
        """The terms of the title that each passage starts with, if any."""
        places, offsets = Ragged.of_ranges(self.text.offsets[:-1], self.title_lengths)
        return Ragged(self.terms.take(places), offsets)

    @property
    def content(self) -> Ragged:
        """The text without its stop words."""
        return self.text.where(self.is_content[: len(self.text.values)])

    @cached_property
    def _in_order(self) -> tuple[Array, Array, Array]:
        """The text's matches: each one's row, term, and place among the words that are no stop
        words. Places in different rows are more than a window apart."""
        count = np.count_nonzero(self._in_text)
        rows, content = self._rows[:count], self.is_content.nonzero()[0]
        places = content.searchsorted(self._positions[:count], "right") + _WINDOW * (rows + 1)
        places = places.astype(np.int32)
        return rows, self._weighted.places[self._entries[:count]], places

    def pairs(self) -> Array:
        """Count (p, t) how often each term has a neighbour that it also has in the query."""
        rows, terms, places = self._in_order
        query, width = self._weighted.query, len(self._weighted.weights)
        order, is_asked = places_in(query.terms, query.sequence)
        order = order[is_asked]
        asked = np.concatenate([[-1], order[:-1] * width + order[1:]])
        asked.sort()
        is_pair = places_in(asked, terms[:-1] * width + terms[1:])[1]
        is_pair &= places[1:] - places[:-1] == 1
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
