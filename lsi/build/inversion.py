"""Counts by passage to postings by term."""

import numpy as np

from lsi.linalg.arrays import Array, Sparse, offsets_of
from lsi.parallel.shards import Shards
from lsi.store.postings import Level, sort_keys, unpack
from lsi.store.writer import Writer
from lsi.text.counts import sum_by_term

# A posting takes 8 bytes to sort, and 5 more on its way to the file.
_POSTING_BYTES = 16
# Sorting fewer postings at once takes more passes over the counts. More would only take memory.
_FEWEST_POSTINGS, _MOST_PASSES = 6 * 2**20, 8
# A sort key has room for this many terms.
_MOST_TERMS = 2**23


def write_postings(
    writer: Writer, level: str, counts: Shards[Sparse], first: int, memory: int
) -> None:
    """Replace a level with the postings of passages from `first` on, a range of terms at once."""
    frequencies = counts.total(sum_by_term, writer.length("is_stop"), None)
    for part in Level._fields:
        writer.clear(f"{level}.{part}")
    offsets = offsets_of(np.trim_zeros(frequencies, "b"))
    writer.append(f"{level}.offsets", offsets[1:])
    at_once = max(min(offsets[-1] // _MOST_PASSES, memory // _POSTING_BYTES), _FEWEST_POSTINGS)
    start = 0
    while start < len(offsets) - 1:
        stop = max(int(offsets.searchsorted(offsets[start] + at_once, "right")) - 1, start + 1)
        stop = min(stop, start + _MOST_TERMS)
        keys, filled, passage = np.empty(offsets[stop] - offsets[start], np.int64), 0, first
        for part_keys, rows in counts.map(_keys_between, start, stop):
            np.add(part_keys, passage << 8, out=keys[filled : filled + len(part_keys)])
            filled, passage = filled + len(part_keys), passage + rows
        keys.sort()
        passages, times = unpack(keys)
        del keys
        writer.append(f"{level}.passages", passages)
        writer.append(f"{level}.counts", times)
        start = stop


def _keys_between(counts: Sparse, start: int, stop: int) -> tuple[Array, int]:
    """Return a shard's sort keys for a range of terms, and its number of passages."""
    part = counts.where((counts.columns >= start) & (counts.columns < stop))
    return sort_keys(part._replace(columns=part.columns - start)), len(counts.offsets) - 1
