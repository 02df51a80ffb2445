"""For each term, the passages that hold it and how often.

Postings come in three levels, so that an edit writes little: those of the fit; those added since,
which are rewritten now and then; and the newest few, which a reader derives from their tokens.
"""

from typing import NamedTuple, Self

import numpy as np

from lsi.linalg.arrays import Array, Sparse, offsets_of
from lsi.store.columns import Column, Columns, MemoryColumn

MOST_COUNTED = 255
# What an entry has in place of its passage, once that is erased.
ERASED = -1


def sort_keys(counts: Sparse) -> Array:
    """Pack each entry as term << 40 | passage << 8 | count, which sorts it into its postings."""
    keys = counts.columns.astype(np.int64) << 40
    keys |= counts.rows.owners() << 8
    keys |= np.minimum(counts.values, MOST_COUNTED)
    return keys


def unpack(keys: Array) -> tuple[Array, Array]:
    """Return the passages and the counts of some sort keys, which this uses up."""
    counts = keys.astype(np.uint8)
    keys >>= 8
    return keys.astype(np.int32), counts


class Level(NamedTuple):
    """Term t has the entries `offsets[t]` to `offsets[t + 1]`. Newer terms lie past the offsets.

    `erased` counts each term's erased entries. It is empty until there is one.
    """

    offsets: Column
    passages: Column
    counts: Column
    erased: Column

    @classmethod
    def stored(cls, columns: Columns, name: str) -> Self:
        return cls(*(columns[f"{name}.{part}"] for part in cls._fields))

    @classmethod
    def inverted(cls, counts: Sparse, first_passage: int) -> Self:
        passages, times = unpack(np.sort(sort_keys(counts)))
        offsets = offsets_of(np.bincount(counts.columns))
        return cls(*map(MemoryColumn, [offsets, passages + first_passage, times, np.zeros(0)]))


class Postings:
    def __init__(self, levels: list[Level], terms: int) -> None:
        self._levels = [level for level in levels if len(level.passages)]
        self._has_erased = any(len(level.erased) for level in levels)
        self._terms = terms

    def frequencies(self) -> Array:
        """Count the passages that hold each term."""
        total = np.zeros(self._terms, np.int32)
        for level in self._levels:
            offsets = level.offsets.all()
            total[: len(offsets) - 1] += offsets[1:] - offsets[:-1]
            total[: len(level.erased)] -= level.erased.all().astype(np.int32, copy=False)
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
        found = (
            np.array(places, int).repeat(sizes),
            np.concatenate(passages),
            np.concatenate(counts),
        )
        if self._has_erased and not (live := found[1] != ERASED).all():
            return found[0][live], found[1][live], found[2][live]
        return found
