"""Unit vectors in 12 bits: a coarse plane of int8 that scans read, and a fine one of half bytes."""

import numpy as np

from lsi.linalg.arrays import Array, unit

COARSE_STEPS = 127
_STEPS = COARSE_STEPS * 16


def fine_width(dims: int) -> int:
    return (dims + 1) // 2


def to_planes(units: Array) -> tuple[Array, Array]:
    """The high halves of the fine bytes serve the first dimensions, the low halves the rest."""
    scaled = units * np.float32(_STEPS)
    steps = np.rint(scaled, out=scaled).astype(np.int16)
    # The low four bits, read as signed, are the remainder to the nearest multiple of 16.
    high, low = np.split(steps.astype(np.int8), [fine_width(units.shape[1])], axis=1)
    fine = high * np.int8(16)
    fine[:, : low.shape[1]] |= low & 15
    return ((steps + 8) >> 4).astype(np.int8), fine


def from_planes(coarse: Array, fine: Array) -> Array:
    remainders = np.concatenate([fine, fine * np.int8(16)], axis=-1) >> 4
    steps = coarse * np.int16(16)
    steps += remainders[..., : coarse.shape[-1]]
    return unit(steps.astype(np.float32))
