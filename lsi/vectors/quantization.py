"""The factors of a large index, in about 12 bits an entry.

A unit vector has a coarse plane of int8, which scans read, and a fine plane of half bytes.
"""

from functools import cache

import numpy as np

from lsi.linalg.arrays import Array, unit

COARSE_STEPS = 127
_STEPS = COARSE_STEPS * 16


def to_coarse(units: Array) -> Array:
    """Alone, this plane moves a cosine by 0.002 or so."""
    coarse: Array = np.rint(units * COARSE_STEPS).astype(np.int8)
    return coarse


def to_planes(units: Array) -> tuple[Array, Array]:
    """The high halves of the fine bytes serve the first dimensions, the low halves the rest."""
    scaled = units * np.float32(_STEPS)
    steps = np.rint(scaled, out=scaled).astype(np.int16)
    # The low four bits, read as signed, are the remainder to the nearest multiple of 16.
    high, low = np.split(steps.astype(np.int8), [(units.shape[1] + 1) // 2], axis=1)
    fine = high * np.int8(16)
    fine[:, : low.shape[1]] |= low & 15
    return ((steps + 8) >> 4).astype(np.int8), fine


def from_planes(coarse: Array, fine: Array) -> Array:
    remainders = np.concatenate([fine, fine * np.int8(16)], axis=-1) >> 4
    steps = coarse * np.int16(16)
    steps += remainders[..., : coarse.shape[-1]]
    return unit(steps.astype(np.float32))


def rounded(matrix: Array) -> Array:
    """Round to float16 with 7 significant bits, which compresses. Entries move by under 0.8%."""
    halves: Array = _rounded_halves().take(np.asarray(matrix, np.float32).view(np.uint32) >> 16)
    return halves


@cache
def _rounded_halves() -> Array:
    """The result for each upper half of a float32. NumPy's own conversion is ten times slower."""
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        halves = (np.arange(2**16, dtype=np.uint32) << 16).view(np.float32).astype(np.float16)
    bits = halves.view(np.uint16)
    bits += 8
    bits &= 0xFFF0
    return halves
