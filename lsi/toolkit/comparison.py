"""The cosines of documents and texts, each with each."""

from typing import NamedTuple

import numpy as np

from lsi.build.memory import available
from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.options import Passages, Texts
from lsi.store.collection import Collection
from lsi.text.words import as_texts
from lsi.toolkit import vectors

# The side of a block of cosines that is clipped and mirrored while it is still in the cache.
_TILE = 1000


class Side(NamedTuple):
    """The rows or the columns of a comparison: documents, and then outside texts."""

    ids: Texts
    texts: Passages | None

    @property
    def is_given(self) -> bool:
        return self.ids is not None or self.texts is not None


def compare(collection: Collection, rows: Side, columns: Side, scaling: float) -> Array:
    """Without rows, take all the documents. Without columns, take the rows again."""
    sides = [
        (
            vectors.selected(collection, () if side.is_given and side.ids is None else side.ids),
            [] if side.texts is None else as_texts(side.texts),
        )
        for side in ([rows, columns] if columns.is_given else [rows])
    ]
    sizes = [len(selection.documents) + len(texts) for selection, texts in sides]
    _check_size(sizes[0], sizes[-1])
    found = [
        np.concatenate([
            vectors.of_documents(selection, scaling),
            vectors.of_texts(collection, texts, scaling, strict=True),
        ])
        for selection, texts in sides
    ]  # fmt: skip
    return cosines(found[0], found[-1])


def cosines(rows: Array, columns: Array) -> Array:
    """Multiply unit vectors, and keep rounding from taking a product past 1."""
    products = np.empty((len(rows), len(columns)), np.float32)
    is_symmetric = rows is columns
    for top in range(0, len(rows), _TILE):
        for left in range(top if is_symmetric else 0, len(columns), _TILE):
            down, across = slice(top, top + _TILE), slice(left, left + _TILE)
            tile = np.matmul(rows[down], columns[across].T, out=products[down, across])
            tile.clip(-1, 1, out=tile)
            if is_symmetric and left > top:
                products[across, down] = tile.T
    return products


def _check_size(rows: int, columns: int) -> None:
    needed, free = 4 * rows * columns, available()
    if needed > free:
        raise UsageError(
            f"A matrix of {rows:,} × {columns:,} cosines is too large for memory: it would take "
            f"{needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. Compare fewer at a time, "
            "or list each document's neighbours with lsi similar --all."
        )
