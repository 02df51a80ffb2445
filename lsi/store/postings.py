"""For each term, the passages that hold it and how often."""

from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array
from lsi.store.columns import Column

# Postings come in two levels, so that an update rewrites only those added since the fit.
FITTED, ADDED = "postings", "added_postings"
MOST_COUNTED = 255


class Level(NamedTuple):
    """Term t has entries `offsets[t]` to `offsets[t + 1]`. Newer terms lie past the offsets."""

    offsets: Column
    passages: Column
    counts: Column


class Postings:
    def __init__(self, levels: list[Level], terms: int) -> None:
        self._levels = [level for level in levels if len(level.passages)]
        self._terms = terms

    def frequencies(self) -> Array:
        """Count the passages that hold each term."""
        total = np.zeros(self._terms, np.int32)
        for level in self._levels:
            offsets = level.offsets.all()
            total[: len(offsets) - 1] += offsets[1:] - offsets[:-1]
        return total

    def of(self, terms: Array) -> tuple[Array, Array, Array]:
        """Return the entries of some terms: each one's place in `terms`, passage and count."""
        places, sizes = [], []
        passages, counts = [np.zeros(0, np.int32)], [np.zeros(0, np.uint8)]
        for level in self._levels:
            offsets = level.offsets.all()
            for place, term in enumerate(terms.tolist()):
                if term < len(offsets) - 1:
                    start, stop = offsets[term : term + 2].tolist()
                    places.append(place)
                    sizes.append(stop - start)
                    passages.append(level.passages[start:stop])
                    counts.append(level.counts[start:stop])
        return np.array(places, int).repeat(sizes), np.concatenate(passages), np.concatenate(counts)
