"""The one scan: queries against the coarse plane of every passage."""

from functools import cached_property, partial
from typing import Any

import numkong
import numpy as np

from lsi.linalg.arrays import Array
from lsi.model.quantization import COARSE_STEPS
from lsi.store.columns import Column

# A scanned cosine is off by 0.003 or so (one standard deviation). This covers a pair of errors.
MARGIN = 0.016
# Waking a thread takes as long as scanning this many bytes.
_BYTES_FOR_A_THREAD = 2**22
# Loading the plane takes as long as this many scans from the file.
_SCANS_BEFORE_LOADING = 2
# From this many queries on, it pays to pack the plane for the kernel that takes several at once.
_BATCH = 16


class Scanner:
    """Streams the file at first, then keeps the plane in memory."""

    def __init__(self, coarse: Column) -> None:
        self._coarse = coarse
        self._scans = 0

    def cosines(self, queries: Array) -> Array:
        """Estimate the cosines (queries, passages) of some unit vectors."""
        if not queries.any():
            return np.zeros((len(queries), len(self._coarse)), np.float32)
        steps = np.abs(queries).max(axis=1, keepdims=True).clip(1e-9) / COARSE_STEPS
        scan = partial(_dots, np.rint(queries / steps).astype(np.int8))
        self._scans += 1
        if self._scans <= _SCANS_BEFORE_LOADING:
            parts = list(map(scan, self._coarse.chunks()))
        else:
            pool, (mine, *theirs) = self._shares
            others = [pool.submit(scan, share) for share in theirs]
            parts = [scan(mine), *(other.result() for other in others)]
        cosines = np.concatenate(parts, axis=1, dtype=np.float32)
        cosines *= steps / COARSE_STEPS
        return cosines

    @cached_property
    def _shares(self) -> tuple[Any, list[Array]]:
        from concurrent.futures import ThreadPoolExecutor

        from lsi.linalg.threads import usable_cpus

        plane = self._coarse.all()
        count = min(usable_cpus(), plane.nbytes // _BYTES_FOR_A_THREAD + 1)
        return ThreadPoolExecutor(count), np.array_split(plane, count)


def _dots(queries: Array, rows: Array) -> Array:
    """Both kernels are exact: no sum of int8 products of unit vectors outgrows a float32."""
    if len(queries) < _BATCH:
        return np.asarray(numkong.cdist(queries, rows, metric="dot", out_dtype="float32"))
    return np.asarray(numkong.dots_packed(queries, numkong.dots_pack(rows, dtype="int8")))
