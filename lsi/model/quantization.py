"""Unit vectors as two planes of int8. A scan reads the coarse one; the fine one makes 16 bits."""

import numpy as np

from lsi.linalg.arrays import Array

COARSE_STEPS = 127


def to_planes(units: Array) -> tuple[Array, Array]:
    scaled = units * np.float32(COARSE_STEPS * 256)
    steps = np.rint(scaled, out=scaled).astype(np.int16)
    # The low byte, read as signed, is the remainder to the nearest multiple of 256.
    return ((steps + 128) >> 8).astype(np.int8), steps.astype(np.int8)


def from_planes(coarse: Array, fine: Array) -> Array:
    units = coarse.astype(np.float32)
    units *= 256
    units += fine
    units *= 1 / (COARSE_STEPS * 256)
    return units
