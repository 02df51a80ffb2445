"""How many of a point's ten true neighbours stay among its ten nearest on a map.

Run `maps.py DATA`. Neighbours are sought among the points shown, which are at most 5,000.
"""

import tarfile
import time

import numpy as np
from common import HERE, newsgroups, row, table, wikipedia, workplace
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import lsi
from lsi.explore.selection import Selection


def neighbours(points):
    return NearestNeighbors(n_neighbors=10).fit(points).kneighbors()[1]


def measure(name, index):
    start = time.perf_counter()
    points = index.map_points()["points"]
    seconds = time.perf_counter() - start
    with index.collection() as collection:
        numbers = np.array([collection.snapshot.find(point["id"]) for point in points])
        vectors = Selection(collection, numbers).vectors()
    true, groups = neighbours(vectors), np.array([point["group"] for point in points])
    cells = []
    for plane in PCA(2).fit_transform(vectors), [(point["x"], point["y"]) for point in points]:
        near = neighbours(plane)
        kept = (near[:, :, None] == true[:, None]).sum() / len(near)
        cells += f"{kept:.1f}", f"{(groups[near] == groups[:, None]).mean():.0%}"
    row(name, f"{len(index):,}", *cells, f"{seconds:.1f} s")


if __name__ == "__main__":
    with workplace() as data:
        with tarfile.open(data / "folders/vault/files.tar.xz") as archive:
            archive.extractall("vault", filter="data")
        header = "projection", "in its group", "the page", "in its group", "laid out in"
        table("True neighbours kept, of ten", "collection", "documents", *header)
        sources = HERE.parent / "corpora/articles", "vault", newsgroups(data), wikipedia(data)
        for name, source in zip(("sample", "vault", "news", "wiki"), sources, strict=True):
            with lsi.Index.build(source, f"{name}.db") as index:
                measure(name, index)
