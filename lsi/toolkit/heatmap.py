"""A matrix of cosines as a picture."""

import os
from collections.abc import Sequence

import numpy as np

from lsi.figures import caption, figure
from lsi.linalg.arrays import Array

# With more rows or columns than these, their cosines and then their names no longer fit.
_MOST_NUMBERED, _MOST_NAMED = 15, 60
# A picture has no more pixels than this, so larger matrices are averaged down to it.
_MOST_CELLS = 1000
_LABEL = 30


def plot_cosines(
    cosines: Array,
    rows: Sequence[str],
    columns: Sequence[str],
    output: str | os.PathLike[str],
    force: bool = False,
) -> None:
    height, width = cosines.shape
    size = np.clip(0.55 * np.array([width, height]), 1.5, 9) + np.array([3.6, 2.2])
    with figure(output, (size[0], size[1]), force) as drawing:
        axes = drawing.add_subplot()
        image = axes.imshow(
            _averaged(_averaged(cosines).T).T, cmap="RdBu", vmin=-1, vmax=1, aspect="auto",
            extent=(0.5, width + 0.5, height + 0.5, 0.5),
        )  # fmt: skip
        drawing.colorbar(image, label="cosine", ticks=[-1, -0.5, 0, 0.5, 1])
        axes.spines[:].set_visible(False)
        for axis, names in (axes.yaxis, rows), (axes.xaxis, columns):
            if len(names) <= _MOST_NAMED:
                axis.set_ticks(range(1, len(names) + 1), list(map(_label, names)), fontsize=8)
                axis.set_tick_params(length=0)
            else:
                axis.set_label_text(f"{len(names):,} documents, in order")
        if width <= _MOST_NAMED:
            axes.tick_params("x", labelrotation=45, labelrotation_mode="xtick")
        if max(height, width) <= _MOST_NUMBERED:
            for (row, column), cosine in np.ndenumerate(cosines):
                shown, colour = f"{cosine:z.2f}", "white" if abs(cosine) > 0.6 else "black"
                axes.text(
                    column + 1, row + 1, shown, color=colour, ha="center", va="center", size=8
                )


def _label(name: str) -> str:
    """Shorten a path by its first folders, and a text by its end."""
    while len(name) > _LABEL and "/" in name.removeprefix("…/") and name[0] != '"':
        name = "…/" + name.removeprefix("…/").partition("/")[2]
    return caption(name, _LABEL)


def _averaged(matrix: Array) -> Array:
    if len(matrix) <= _MOST_CELLS:
        return matrix
    return np.array([rows.mean(axis=0) for rows in np.array_split(matrix, _MOST_CELLS)])
