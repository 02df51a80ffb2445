"""The factors of a large index, in about 12 bits an entry.

A unit vector has a coarse plane of int8, which scans read, and a fine plane of half bytes.
"""

import numkong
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
    halves = np.asarray(numkong.astype(matrix, "float16"))
    bits = halves.view(np.uint16)
    bits += 8
    bits &= 0xFFF0
    return halves
