"""Rows of tokens to rows of counts."""

import numpy as np

from lsi.linalg.arrays import Ragged, Sparse, run_starts


def count(terms: Ragged) -> Sparse:
    """Count each row's terms. Columns come out in order."""
    row_keys = np.arange(len(terms.offsets), dtype=np.int64) << 32
    keys = row_keys[:-1].repeat(terms.sizes)
    keys |= terms.values
    keys.sort()
    starts = run_starts(keys)
    counts = np.empty(len(starts), np.int32)
    counts[:-1] = starts[1:] - starts[:-1]
    counts[-1:] = len(keys) - starts[-1:]
    return Sparse(counts, keys.take(starts).astype(np.int32), starts.searchsorted(terms.offsets))
