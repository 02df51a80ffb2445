"""Rows of tokens to rows of counts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse, run_starts


def count(terms: Ragged) -> Sparse:
    """Count each row's terms. Columns come out in order."""
    height, bits = len(terms.offsets) - 1, int(terms.values.max(initial=0)).bit_length()
    # Narrow keys sort twice as fast.
    dtype: Any = np.uint32 if height << bits < 2**32 else np.int64
    keys = (np.arange(height, dtype=dtype) << bits).repeat(terms.sizes)
    keys |= terms.values.astype(dtype)
    keys.sort()
    starts = run_starts(keys)
    counts = np.empty(len(starts), np.int32)
    counts[:-1] = starts[1:] - starts[:-1]
    counts[-1:] = len(keys) - starts[-1:]
    columns = (keys.take(starts) & 2**bits - 1).astype(np.int32)
    return Sparse(counts, columns, starts.searchsorted(terms.offsets))


def count_terms(tokens: Ragged, word_terms: Array) -> Sparse:
    """Count rows of words by their terms, in the 16 bits that shards keep."""
    counts = count(tokens._replace(values=word_terms.take(tokens.values)))
    return counts._replace(values=counts.values.clip(max=2**16 - 1).astype(np.uint16))


def sum_by_term(counts: Sparse, terms: int, function: Callable[[Array], Array] | None) -> Array:
    """Add up a function of each term's counts. Without one, count the term's passages."""
    weights = function(counts.values.astype(float)) if function else None
    return np.bincount(counts.columns, weights, terms).astype(float if function else np.int32)
