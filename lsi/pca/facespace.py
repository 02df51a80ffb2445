"""Distances from an image to face space, and within it to known people (Turk and Pentland 1991).

`known` is (photographs, 2, components): the weights of each photograph and of its mirror image.
`owners` numbers the person in each photograph, from 0.
"""

from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from lsi.linalg.arrays import Array, lengths_of
from lsi.pca.components import PCA, analyse
from lsi.pca.portraits import HEIGHT, WIDTH

Metric = Literal["l1", "l2"]
Match = Literal["nearest", "mean"]

_ORDERS = {"l1": 1, "l2": 2}
# The farthest that a match may lie, as a share of the usual distance to the nearest other person.
# More names more of the known faces, and more strangers too.
_PERSON_LIMIT = 0.75
_FOLDS = 5
# The farthest that a face may lie from face space, as a multiple of a stranger's usual distance.
# More admits odder faces, and scenery.
_FACE_LIMIT = 1.6
# An orthonormal basis for the light on a blank wall: a level, and a slope each way.
_LIGHTING, _ = np.linalg.qr(np.array([(1, y, x) for y, x in np.ndindex(HEIGHT, WIDTH)]))


def with_mirrors(portraits: Array) -> Array:
    """Return each portrait and then its mirror image, as rows of pixels.

    Faces are nearly symmetric, so a mirror image stands in for a head turned the other way.
    """
    return np.stack([portraits, portraits[..., ::-1]], axis=1).reshape(-1, HEIGHT * WIDTH)


def face_distances(space: PCA, rows: Array) -> Array:
    """Return each image's distance from the nearest plausible face, over its own contrast.

    Eigenfaces with large enough weights draw any smooth picture, so the weights are first pulled
    in to the usual spread. Dividing by the contrast keeps a faint image from passing.
    """
    weights = space.project(rows)
    spread = lengths_of(weights / space.sdv) / np.sqrt(space.components)
    plausible = space.reconstruct(weights / np.maximum(spread, 1)[:, None])
    contrast = lengths_of(rows - rows @ _LIGHTING @ _LIGHTING.T)
    ratios: Array = lengths_of(rows - plausible) / np.maximum(contrast, 1)
    return ratios


def face_limit(portraits: Array, owners: Array, components: float | str) -> float:
    """Calibrate the distance from face space, on people whom the space has not seen."""
    folds = owners % _FOLDS
    distances = []
    for fold in np.unique(folds):
        space = analyse(with_mirrors(portraits[folds != fold]), components).model
        distances.append(face_distances(space, with_mirrors(portraits[folds == fold])))
    return _FACE_LIMIT * float(np.median(np.concatenate(distances)))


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
    return _PERSON_LIMIT * float(np.median(distances.min(axis=1)))


def _to_person(weights: Array, photographs: Array, metric: Metric, match: Match) -> Array:
    references = photographs.mean(axis=0) if match == "mean" else np.concatenate(photographs)
    nearest: Array = cdist(weights, references, "minkowski", p=_ORDERS[metric]).min(axis=1)
    return nearest
