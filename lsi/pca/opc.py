"""Optimal component selection (Ramirez-Lopez et al. 2013), as in the R package resemble.

The best count of components is the one under which each row's nearest neighbour is most like it
in some side information, the target.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array

MOST_COMPONENTS = 40
# A k-d tree beats comparing all pairs only in a few dimensions.
_TREE_DIMENSIONS = 7


@dataclass(frozen=True, eq=False)
class Curve:
    """How well neighbours agree on the target, with 1, 2, 3 and more components."""

    measure: Literal["rmsd", "kappa"]
    values: Array

    @property
    def best(self) -> int:
        """The lowest count among those that do best."""
        return int(self.values.argmin() if self.measure == "rmsd" else self.values.argmax()) + 1


def neighbour_curve(scores: Array, target: Array) -> Curve:
    """Compare numbers by their root mean square difference, and categories by Cohen's kappa."""
    numeric = np.issubdtype(target.dtype, np.number)
    if target.shape != scores.shape[:1] or (numeric and not np.isfinite(target).all()):
        raise UsageError(f"The target needs one value for each of the {len(scores):,} rows.")
    if (target == target[0]).all():
        raise UsageError("The target is the same in every row. Choose one that varies.")
    standardised = scores / scores.std(axis=0)
    neighbours = [_nearest(standardised[:, : count + 1]) for count in range(scores.shape[1])]
    if numeric:
        differences = target.astype(np.float64)[neighbours] - target
        return Curve("rmsd", np.sqrt(np.mean(differences**2, axis=1)))
    _, categories = np.unique(target, return_inverse=True)
    return Curve("kappa", np.array([_kappa(categories, categories[rows]) for rows in neighbours]))


def _nearest(points: Array) -> Array:
    """Return the nearest other point to each."""
    from sklearn.neighbors import NearestNeighbors

    algorithm = "kd_tree" if points.shape[1] <= _TREE_DIMENSIONS else "brute"
    finder = NearestNeighbors(n_neighbors=1, algorithm=algorithm).fit(points)
    nearest: Array = finder.kneighbors(return_distance=False)[:, 0]
    return nearest


def _kappa(own: Array, neighbours: Array) -> float:
    # scikit-learn's builds a table of categories by categories, which an id column would make huge.
    by_chance = np.bincount(own)[neighbours].mean() / len(own)
    return float(((own == neighbours).mean() - by_chance) / (1 - by_chance))
