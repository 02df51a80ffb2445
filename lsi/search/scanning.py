"""The one scan: queries against the coarse plane of every passage."""

from functools import cached_property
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
# From this many queries on, a matrix product is quicker. It goes in tiles that fit the cache.
_BATCH, _TILE_ROWS = 4, 2048


class Scanner:
    """Streams the file at first, then keeps the plane in memory."""

    def __init__(self, coarse: Column) -> None:
        self._coarse = coarse
        self._scans = 0

    def cosines(self, queries: Array) -> Array:
        """Estimate the cosines (queries, passages) of some unit vectors."""
        if not queries.any():
            return np.zeros((len(queries), len(self._coarse)), np.float32)
        cosines = np.empty((len(queries), len(self._coarse)), np.float32)
        steps = np.abs(queries).max(axis=1, keepdims=True).clip(1e-9) / COARSE_STEPS
        rounded = np.rint(queries / steps).astype(np.int8)

        def scan(start: int, rows: Array) -> None:
            step = len(rows) if len(queries) < _BATCH else _TILE_ROWS
            for first in range(0, len(rows), step):
                dots = _dots(rounded, rows[first : first + step])
                part = cosines[:, start + first :][:, : dots.shape[1]]
                np.multiply(dots, steps / COARSE_STEPS, out=part, dtype=np.float32)

        self._scans += len(queries)
        if self._scans <= _SCANS_BEFORE_LOADING:
            for number, chunk in enumerate(self._coarse.chunks()):
                scan(number * self._coarse.shape.chunk_rows, chunk)
        else:
            pool, (mine, *theirs) = self._shares
            others = [pool.submit(scan, *share) for share in theirs]
            scan(*mine)
            for other in others:
                other.result()
        return cosines

    @cached_property
    def _shares(self) -> tuple[Any, list[tuple[int, Array]]]:
        from concurrent.futures import ThreadPoolExecutor

        from lsi.linalg.threads import usable_cpus

        plane = self._coarse.all()
        count = min(usable_cpus(), plane.nbytes // _BYTES_FOR_A_THREAD + 1)
        size = len(plane) // count + 1
        shares = [(start, plane[start : start + size]) for start in range(0, len(plane), size)]
        return ThreadPoolExecutor(count), shares


def _dots(queries: Array, rows: Array) -> Array:
    """Both kernels are exact: no sum of int8 products of unit vectors outgrows a float32."""
    if len(queries) < _BATCH:
        return np.asarray(numkong.cdist(queries, rows, metric="dot", out_dtype="float32"))
    return np.asarray(numkong.dots_packed(rows, numkong.dots_pack(queries, dtype="int8"))).T
