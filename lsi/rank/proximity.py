"""Where a query's words stand in some passages: together, in order, in the title."""

from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, places_in, run_starts
from lsi.query.terms import Query

# Words further apart than this, stop words aside, say nothing about each other.
_REACH = 64
# Nearness is judged on this many of a long query's terms.
_HEAVIEST = 24


class Matches(NamedTuple):
    """Each occurrence of a query term in `text`: its position, its row, and which term it is."""

    text: Ragged
    positions: Array
    rows: Array
    terms: Array
    shape: tuple[int, int]

    @classmethod
    def of(cls, text: Ragged, terms: Array) -> "Matches":
        """`terms` are in rising order."""
        places, is_asked = places_in(terms, text.values)
        positions = is_asked.nonzero()[0]
        rows = text.offsets.searchsorted(positions, "right") - 1
        return cls(text, positions, rows, places[positions], (len(text.offsets) - 1, len(terms)))

    def tally(self, weights: Array | None = None) -> Array:
        """Count the matches, or add up their weights, by passage and query term."""
        height, width = self.shape
        return np.bincount(self.rows * width + self.terms, weights, height * width).reshape(
            self.shape
        )

    def in_pairs(self, query: Query) -> Array:
        """Count how often each term has a neighbour that it also has in the query."""
        width = self.shape[1]
        order, is_asked = places_in(query.terms, query.sequence)
        order = order[is_asked]
        asked = np.sort(np.append(order[:-1] * width + order[1:], -1))
        pairs = self.terms[:-1] * width + self.terms[1:]
        _, is_pair = places_in(asked, pairs)
        is_pair &= self.positions[1:] + self.rows[1:] == self.positions[:-1] + self.rows[:-1] + 1
        weights = np.zeros(len(self.terms))
        weights[:-1] = is_pair
        weights[1:] += is_pair
        return self.tally(weights)

    def nearness(self, weights: Array) -> Array:
        """Return the most weight that each passage holds at one spot, fading with distance."""
        best = np.zeros(self.shape[0])
        if len(self.rows):
            heaviest = (-weights).argsort(kind="stable")[:_HEAVIEST]
            spots = (self.positions + _REACH * (self.rows + 1)).astype(np.int32)
            latest = np.maximum.accumulate((self.terms == heaviest[:, None]) * spots, axis=1)
            held = weights[heaviest] @ np.maximum(latest - (spots - _REACH), 0) / _REACH
            starts = run_starts(self.rows)
            best[self.rows[starts]] = np.maximum.reduceat(held, starts)
        return best

    def title_fit(self, title_lengths: Array, weights: Array, idf: Array) -> Array:
        """Multiply the share of the query that a title holds by the share of it that matches.

        `idf` has an entry for each word of the text.
        """
        starts = self.text.offsets[:-1]
        in_title = self.positions < (starts + title_lengths)[self.rows]
        if not in_title.any():
            return np.zeros(self.shape[0])
        running = np.append(0, idf.cumsum(dtype=float))
        whole = running[starts + title_lengths] - running[starts]
        matched = self.tally(in_title * idf[self.positions])
        fit: Array = ((matched > 0) @ weights) * matched.sum(axis=1) / np.maximum(whole, 1e-9)
        return fit
