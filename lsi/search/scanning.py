"""The one scan: a query against the coarse plane of every passage."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numkong
import numpy as np

from lsi.linalg.arrays import Array
from lsi.linalg.threads import usable_cpus
from lsi.model.quantization import COARSE_STEPS
from lsi.store.columns import Column

# A scanned cosine is off by 0.003 or so (one standard deviation). This covers a pair of errors.
MARGIN = 0.016
# Waking a thread takes as long as scanning this many bytes.
_BYTES_FOR_A_THREAD = 2**21
# Packing takes as long as this many scans from the file.
_SCANS_BEFORE_PACKING = 3


class Scanner:
    """Streams the file at first, then keeps the plane in memory, packed for the processor."""

    def __init__(self, coarse: Column) -> None:
        self._coarse = coarse
        self._scans = 0
        self._packed: list[Any] = []
        self._pool: ThreadPoolExecutor | None = None

    def cosines(self, queries: Array) -> Array:
        """Estimate the cosines (queries, passages) of some unit vectors."""
        if not queries.any():
            return np.zeros((len(queries), len(self._coarse)), np.float32)
        steps = np.abs(queries).max(axis=1, keepdims=True).clip(1e-9) / COARSE_STEPS
        rounded = np.rint(queries / steps).astype(np.int8)
        self._scans += len(queries)
        if self._scans <= _SCANS_BEFORE_PACKING:
            packed = numkong.dots_pack(rounded, dtype="int8")
            parts = [np.asarray(numkong.dots_packed(c, packed)).T for c in self._coarse.chunks()]
        else:
            parts = self._from_memory(rounded)
        cosines = np.concatenate(parts, axis=1, dtype=np.float32)
        cosines *= steps / COARSE_STEPS
        return cosines

    def _from_memory(self, rounded: Array) -> list[Array]:
        if not self._packed:
            plane = self._coarse.all()
            shares = min(usable_cpus(), plane.nbytes // _BYTES_FOR_A_THREAD + 1)
            self._packed = [
                numkong.dots_pack(p, dtype="int8") for p in np.array_split(plane, shares)
            ]
            self._pool = ThreadPoolExecutor(shares)
        assert self._pool
        others = [self._pool.submit(numkong.dots_packed, rounded, p) for p in self._packed[1:]]
        first = numkong.dots_packed(rounded, self._packed[0])
        return [np.asarray(first), *(np.asarray(other.result()) for other in others)]
