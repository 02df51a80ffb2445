"""How far an image is from the space of the eigenfaces (Turk and Pentland 1991)."""

import numpy as np

from lsi.linalg.arrays import Array, lengths_of
from lsi.pca.components import PCA, analyse
from lsi.pca.portraits import HEIGHT, WIDTH

_FOLDS = 5
# The limit, as a multiple of a stranger's usual distance. More admits odder faces, and scenery.
_REACH = 1.6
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
    return _REACH * float(np.median(np.concatenate(distances)))
