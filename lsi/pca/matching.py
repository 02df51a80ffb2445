"""Distances from faces to known people, in the weights of the eigenfaces.

`known` is (photographs, 2, components): the weights of each photograph and of its mirror image.
`owners` numbers the person in each photograph, from 0.
"""

from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from lsi.linalg.arrays import Array

Metric = Literal["l1", "l2"]
Match = Literal["nearest", "mean"]

_ORDERS = {"l1": 1, "l2": 2}
# The limit, as a share of the usual distance to the nearest other person. More names more of the
# known faces, and more strangers too.
_REACH = 0.75


def to_people(weights: Array, known: Array, owners: Array, metric: Metric, match: Match) -> Array:
    """Return the distance (faces, people) to each person's nearest photograph, or to their mean."""
    groups = (known[owners == person] for person in range(owners.max() + 1))
    return np.column_stack([_to_person(weights, group, metric, match) for group in groups])


def held_out(known: Array, owners: Array, metric: Metric, match: Match) -> Array:
    """Like `to_people` for the known photographs, each one left out of its own person's."""
    distances = to_people(known[:, 0], known, owners, metric, match)
    for place, person in enumerate(owners):
        others = known[(owners == person) & (np.arange(len(owners)) != place)]
        distances[place, person] = (
            _to_person(known[place, :1], others, metric, match)[0] if len(others) else np.inf
        )
    return distances


def person_limit(known: Array, owners: Array, metric: Metric, match: Match) -> float:
    """Calibrate the distance beyond which a face is nobody known."""
    distances = to_people(known[:, 0], known, owners, metric, match)
    distances[np.arange(len(owners)), owners] = np.inf
    return _REACH * float(np.median(distances.min(axis=1)))


def _to_person(weights: Array, photographs: Array, metric: Metric, match: Match) -> Array:
    references = photographs.mean(axis=0) if match == "mean" else np.concatenate(photographs)
    nearest: Array = cdist(weights, references, "minkowski", p=_ORDERS[metric]).min(axis=1)
    return nearest
