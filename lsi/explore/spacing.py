"""Make an embedding legible.

The areas and gaps that t-SNE leaves mean little: near copies shrink to a dot far from the rest.
Here each group gets an area in proportion to its size, and each point room to be seen. The unit of
length is the distance between neighbours in a tight packing.
"""

import numpy as np

from lsi.linalg.arrays import Array

# A group of n points has the radius _ROOM √n. At 0.53 it would be a lattice, with no shape to see.
_ROOM = 1.1
# The gap between groups, as a share of the radius that all the points would have as one.
_GAP, _LEAST_GAP = 0.08, 3.5
# Points beyond this quantile of a group's radii are drawn in toward its rim.
_RIM = 0.85


def spread_out(points: Array, labels: Array) -> Array:
    """Move points (n, 2) in labelled groups, keeping the groups' shapes and bearings."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    centres = np.array([np.median(points[group], axis=0) for group in groups])
    radii = _ROOM * np.sqrt(list(map(len, groups)))
    spread = np.empty_like(points)
    places = _packed(centres, radii + max(_GAP * np.linalg.norm(radii), _LEAST_GAP) / 2)
    for group, centre, radius, place in zip(groups, centres, radii, places, strict=True):
        spread[group] = place + radius * _in_unit_disc(points[group] - centre)
    return _without_overlaps(spread)


def _in_unit_disc(offsets: Array) -> Array:
    lengths = np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-9)
    scaled = lengths / np.quantile(lengths, _RIM)
    inside: Array = offsets / lengths * scaled / (1 + scaled**4) ** 0.25
    return inside


def _packed(centres: Array, radii: Array) -> Array:
    """Draw discs toward their middle, while pushing apart those that overlap."""
    centres = centres - centres.mean(axis=0)
    centres *= 2 * np.linalg.norm(radii) / (np.abs(centres).max() or 1)
    for pull in np.linspace(0.03, 0, 300):
        offsets = centres[:, None] - centres
        distances = np.linalg.norm(offsets, axis=2).clip(1e-9)
        overlaps = (radii[:, None] + radii - distances).clip(0)
        pushes = (offsets * (overlaps / distances / 2)[..., None]).sum(axis=1)
        centres = (1 - pull) * centres + pushes
    return np.asarray(centres)


def _without_overlaps(points: Array) -> Array:
    """Push each point from its nearest neighbours, where they are closer than 1."""
    from scipy.spatial import KDTree

    points = points + np.random.default_rng(0).normal(0, 1e-3, points.shape)
    for _ in range(60):
        distances, nearest = KDTree(points).query(points, range(2, min(len(points), 7) + 1))
        pushes = (1 - distances).clip(0) / distances / 3
        points = points + ((points[:, None] - points[nearest]) * pushes[..., None]).sum(axis=1)
    return points
