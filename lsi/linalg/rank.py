"""Rules for how many singular values to keep."""

import numpy as np

from lsi.linalg.arrays import Array

# The search for a share of the energy stops at this rank.
MOST_FOR_ENERGY = 1000


def rank_at_gap(singular_values: Array, decades: float) -> int | None:
    """Count the values before the first drop by more than `decades` powers of ten."""
    drops = singular_values[:-1] * 10.0**-decades > singular_values[1:]
    return int(drops.argmax()) + 1 if drops.any() else None


def rank_at_energy(singular_values: Array, energy: float, share: float) -> int | None:
    """Count the values whose squares first add up to `share` of the energy ‖A‖²."""
    # The slack lets a share that is met exactly count as met, in spite of rounding.
    enough = np.cumsum(singular_values**2) >= share * energy * (1 - 1e-6)
    return int(enough.argmax()) + 1 if enough.any() else None


def rank_for_size(passages: int) -> int:
    """Choose a rank from a collection's size: low enough to merge synonyms, and to stay quick.

    Beyond a few thousand passages more dimensions always rank better, so cost sets the limit:
    384 while that is cheap, falling to 256 at 18,000 passages.
    """
    affordable = min(max(384 * 12_000 // max(passages, 1), 256), 384)
    return min(max(passages // 6, 16), affordable)
