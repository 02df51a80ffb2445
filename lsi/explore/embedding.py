"""The page's map: documents on a plane by t-SNE (van der Maaten and Hinton 2008), in clusters.

A projection, as `lsi plot map` draws, keeps variance. This keeps neighbours, which is what someone
who explores relies on. A sample of landmarks is embedded, and any other document goes beside the
landmarks nearest to it, so that neither a filter nor a query ever moves a point.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from lsi.errors import NotFoundError
from lsi.explore import clusters
from lsi.explore.selection import Selection, sample
from lsi.explore.spacing import spread_out
from lsi.linalg.arrays import Array
from lsi.options import Filters
from lsi.store.collection import Collection, cached

# The documents that t-SNE embeds. More keep more neighbours, and delay the first map.
LANDMARKS = 5000
# The weight of a one-hot code of the cluster, appended to each vector. A higher one separates the
# clusters further, and loses more of the neighbours that lie in another cluster.
_CLUSTER_COORDINATE = 0.45
# About how many neighbours t-SNE tries to keep.
_PERPLEXITY = 10
# Copies would coincide, and hide each other, without a little noise.
_NOISE = 1e-3
# A cluster is split if it holds more than the share _LARGE of the documents, and more than
# _FEWEST_TO_SPLIT, and their mean cosine with its centre is below _LOOSE.
_LARGE, _LOOSE, _FEWEST_TO_SPLIT = 0.2, 0.4, 30
_PLACED_AT_ONCE = 1000


class Embedding:
    """The clusters of all the documents, each from its centre outward, and the landmarks."""

    def __init__(self, collection: Collection) -> None:
        everything = Selection.of(collection, Filters())
        vectors = everything.vectors()
        with _one_thread():
            parts = [everything.take(places) for places in _groups(vectors)]
        self.labels = list(map(clusters.label_of, parts))
        self.members = [part.documents for part in parts]
        self.clusters = np.full(len(collection.snapshot.documents), -1)
        for cluster, members in enumerate(self.members):
            self.clusters[members] = cluster
        chosen = sample(len(vectors), LANDMARKS)
        self.landmarks = everything.documents[chosen]
        self._features = self._with_clusters(self.landmarks, vectors[chosen])

    def place(self, documents: Array, vectors: Array) -> Array:
        """Return a point (x, y) in the unit square for each document."""
        nearest = self.landmarks.searchsorted(documents).clip(max=len(self.landmarks) - 1)
        points: Array = self._points[nearest]
        others = np.flatnonzero(self.landmarks[nearest] != documents)
        for start in range(0, len(others), _PLACED_AT_ONCE):
            part = others[start : start + _PLACED_AT_ONCE]
            likeness = self._with_clusters(documents[part], vectors[part]) @ self._features.T
            # Steps of the golden angle spread those that share a landmark around it.
            angles, radii = documents[part] * 2.39996, 0.001 + documents[part] % 7 / 1500
            offsets = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
            points[part] = self._points[likeness.argmax(axis=1)] + offsets
        return points

    def _with_clusters(self, documents: Array, vectors: Array) -> Array:
        own = np.eye(len(self.members), dtype=np.float32)[self.clusters[documents]]
        return np.hstack([vectors, _CLUSTER_COORDINATE * own])

    @cached_property
    def _points(self) -> Array:
        count = len(self._features)
        if count == 1:
            return np.full((1, 2), 0.5)
        noise = np.random.default_rng(0).normal(0, _NOISE, self._features.shape)
        tsne = TSNE(perplexity=min(_PERPLEXITY, count / 3), angle=0.8, max_iter=500, random_state=0)
        with _one_thread():
            points = tsne.fit_transform(self._features + noise.astype(np.float32)).astype(float)
        points = spread_out(points, self.clusters[self.landmarks])
        middle, extent = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
        scaled: Array = 0.5 + (points - middle) / (extent or 1)
        return scaled


def _one_thread() -> Any:
    """OpenMP's threads spin at each of many short steps, ten times slower on a busy machine."""
    return threadpool_limits(1, "openmp")


def _groups(vectors: Array) -> list[Array]:
    """Cluster the documents. Beside tight clusters, as of tickets, all the varied documents can
    fall into one that no label fits. That one is clustered again."""
    groups = []
    for part in clusters.partition(vectors, None):
        is_large = len(part) > max(_LARGE * len(vectors), _FEWEST_TO_SPLIT)
        if is_large and np.linalg.norm(vectors[part].mean(axis=0)) < _LOOSE:
            groups += [part[inner] for inner in clusters.partition(vectors[part], None)]
        else:
            groups.append(part)
    return sorted(groups, key=len, reverse=True)


@cached(1)
def embedding_of(collection: Collection) -> Embedding:
    return Embedding(collection)


def map_points(
    selection: Selection, most: int, ids: tuple[str, ...] | None, group: int | None
) -> Callable[[], dict[str, Any]]:
    """Choose the points to show, and return a function that places them.

    That runs t-SNE and reads no index, so it can be called after the snapshot is released.
    """
    collection = selection.collection
    embedding = embedding_of(collection)
    shown = Selection(collection, _chosen(embedding, selection, most, ids, group))
    names, vectors = shown.named(), shown.vectors()
    sizes = np.bincount(embedding.clusters[selection.documents], minlength=len(embedding.labels))

    def finish() -> dict[str, Any]:
        spots = embedding.place(shown.documents, vectors).round(5).tolist()
        groups = embedding.clusters[shown.documents].tolist()
        return {
            "documents": len(selection.documents),
            "groups": embedding.labels,
            "sizes": sizes.tolist(),
            "points": [
                {**name._asdict(), "x": x, "y": y, "group": group}
                for name, (x, y), group in zip(names, spots, groups, strict=True)
            ],
        }

    return finish


def _chosen(
    embedding: Embedding,
    selection: Selection,
    most: int,
    ids: tuple[str, ...] | None,
    group: int | None,
) -> Array:
    if ids is not None:
        numbers = map(selection.collection.snapshot.find, ids)
        wanted = np.array([number for number in numbers if number is not None], int)
    elif group is None:
        # Landmarks come first, since their places are the truest.
        shuffled = np.random.default_rng(0).permutation(selection.documents)
        wanted = shuffled[np.argsort(~np.isin(shuffled, embedding.landmarks), kind="stable")]
    elif 0 <= group < len(embedding.members):
        wanted = embedding.members[group]
    else:
        raise NotFoundError("The map has no such group. The index may have changed.")
    chosen: Array = wanted[np.isin(wanted, selection.documents)][:most]
    return chosen
