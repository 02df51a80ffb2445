"""Groups of documents on one subject, by k-means on their vectors."""

import warnings
from typing import NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.explore.labels import distinctiveness, strongest_words
from lsi.explore.selection import Named, Selection, sample
from lsi.linalg.arrays import Array, largest, unit

# The dimensions that k-means sees. Later ones tell single documents apart, and blur the groups.
_DIMS = 48
# The numbers of clusters that are tried.
_COUNTS = 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24
# Take the fewest clusters whose silhouette reaches this share of the best. Higher gives more.
_NEAR_ENOUGH = 0.9
# A clustering whose largest group has more than this share of the documents is a last resort.
_LOPSIDED = 2 / 3
# Sample sizes for the silhouette, for k-means and for a label. Larger ones are steadier and slower.
_JUDGED, _FITTED, _LABELLED = 2000, 30_000, 2000
_WORDS, _LABEL_WORDS, _CENTRAL = 10, 4, 3
MAP_LABEL_WORDS = 3


class Cluster(NamedTuple):
    """`ids` run from the centre outward. `label` joins the first of the distinctive `words`."""

    label: str
    size: int
    words: tuple[str, ...]
    central: tuple[Named, ...]
    ids: tuple[str, ...]


def clusters(selection: Selection, count: int | None) -> list[Cluster]:
    """Return the clusters, largest first."""
    found = []
    for places in partition(selection.vectors(_leading(count)), count):
        members = selection.take(places)
        words = words_of(members)
        label, central = ", ".join(words[:_LABEL_WORDS]), members.take(slice(_CENTRAL)).named()
        found.append(Cluster(label, len(places), words, central, members.ids()))
    return found


def strengths_of(members: Selection) -> Array:
    return distinctiveness(members.collection, members.excerpts(_LABELLED))


def words_of(members: Selection) -> tuple[str, ...]:
    return strongest_words(members.collection, strengths_of(members), _WORDS)


def label_of(members: Selection) -> str:
    """Name a group on a map, which has less room than a list."""
    return ", ".join(words_of(members)[:MAP_LABEL_WORDS])


def partition(vectors: Array, count: int | None, counts: tuple[int, ...] = _COUNTS) -> list[Array]:
    """Split rows into `count` groups, or into the best of `counts`. Each runs from its centre."""
    if count is not None and not 1 <= count <= len(vectors):
        raise UsageError(
            f"Cannot make {count:,} clusters of {len(vectors):,} documents. "
            f"Give a --count from 1 to {len(vectors):,}."
        )
    points = unit(vectors[:, _leading(count)])
    count = count or _best_count(points[sample(len(points), _JUDGED)], counts)
    labels = _k_means(points, count, starts=8)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    groups = [g[largest(points[g] @ points[g].mean(axis=0), len(g))] for g in groups]
    return sorted(groups, key=lambda group: (-len(group), group.min()))


def _leading(count: int | None) -> slice:
    return slice(max(_DIMS, 2 * (count or 0)))


def _k_means(points: Array, count: int, starts: int) -> Array:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    if count == 1 or not points.any():
        return np.zeros(len(points), int)
    # Without the mean, which all documents share, the vague ones form no cluster of their own.
    points = unit(points - points.mean(axis=0))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # raised by copies
        means = KMeans(count, n_init=starts if count < 100 else 1, random_state=0)
        means.fit(points[sample(len(points), max(_FITTED, 10 * count))])
    # Assign by cosine: a loose cluster's centroid is short, and so near to every outlier.
    labels: Array = (points @ unit(means.cluster_centers_).T).argmax(axis=1)
    return labels


def _best_count(points: Array, counts: tuple[int, ...]) -> int:
    from sklearn.metrics import silhouette_score

    distances = np.maximum(1 - points @ points.T, 0)
    np.fill_diagonal(distances, 0)
    silhouettes, lopsided = {1: 0.0}, set()
    # A group should have several members, and more of them in a larger collection.
    most = min(len(points) ** 0.5 + 1, len(points) - 1)
    for count in (count for count in counts if count <= most):
        labels = _k_means(points, count, starts=3)
        if len(set(labels)) > 1:
            silhouettes[count] = silhouette_score(distances, labels, metric="precomputed")
            if np.bincount(labels).max() > _LOPSIDED * len(labels):
                lopsided.add(count)
    least = _NEAR_ENOUGH * max(silhouettes.values())
    near = [count for count, silhouette in silhouettes.items() if silhouette >= least]
    return min(near, key=lambda count: (count in lopsided, count))
