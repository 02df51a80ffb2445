"""Sheets of pictures: a face model, and one image at several ranks."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from lsi.figures import figure
from lsi.pca.compression import Compressed
from lsi.pca.faces import Eigenfaces
from lsi.pca.files import FileName
from lsi.pca.images import Picture
from lsi.pca.plots import count_components

_EIGENFACES = 15
_FACES_ACROSS = 8
_PANEL_INCHES = 5
_PANEL_PIXELS = 1200


def plot_faces(
    model: Eigenfaces,
    path: FileName,
    accuracy: Mapping[str, Mapping[int, float]] | None = None,
    force: bool = False,
) -> None:
    """Draw the mean face, the first eigenfaces and any named curves of `Eigenfaces.accuracy`."""
    eigenfaces = model.eigenfaces[:_EIGENFACES]
    rows = math.ceil((len(eigenfaces) + 1) / _FACES_ACROSS)
    heights = [1.8] * rows + [3.5] * bool(accuracy)
    with figure(path, (10, sum(heights)), force) as drawing:
        grid = drawing.add_gridspec(len(heights), 1, height_ratios=heights)
        faces = drawing.add_subfigure(grid[:rows]).subplots(rows, _FACES_ACROSS).ravel()
        for axes in faces:
            axes.set_axis_off()
        faces[0].imshow(model.mean_face, cmap="gray", interpolation="bicubic")
        faces[0].set_title("Mean face")
        for place, (axes, face) in enumerate(zip(faces[1:], eigenfaces, strict=False)):
            axes.imshow(face, cmap="gray", interpolation="bicubic")
            axes.set_title(f"{place + 1}: {model.space.explained[place]:.1%}")
        if accuracy:
            _curves(drawing.add_subfigure(grid[rows]).subplots(), accuracy)


def plot_ranks(
    versions: Sequence[Compressed], path: FileName, original: Picture | None, force: bool = False
) -> None:
    """Draw approximations side by side, after the original if there is one."""
    count = len(versions) + bool(original)
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    shape = np.array([versions[0].right.shape[1], versions[0].left.shape[1]])
    width, height = np.maximum(shape / shape.max() * _PANEL_INCHES, (3.5, 1))
    with figure(path, (across * width, down * (height + 0.4)), force) as drawing:
        panels = (drawing.add_subplot(down, across, place + 1) for place in range(count))
        if original:
            _show(next(panels), original, "Original")
        for axes, version in zip(panels, versions, strict=True):
            share = version.numbers_stored / version.numbers_original
            title = f"Rank {version.rank}: {share:.1%} stored, {version.relative_error:.1%} error"
            _show(axes, version.restore(), title)


def _curves(axes: Axes, accuracy: Mapping[str, Mapping[int, float]]) -> None:
    for name, curve in accuracy.items():
        axes.plot(list(curve), list(curve.values()), ".-", label=name)
    axes.set(ylabel="Named rightly", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)
    count_components(axes)
    axes.legend(loc="lower right")


def _show(axes: Axes, picture: Picture, title: str) -> None:
    image = picture.to_pillow()
    image.thumbnail((_PANEL_PIXELS, _PANEL_PIXELS))
    axes.imshow(np.asarray(image.convert("RGBA")))
    axes.set_title(title)
    axes.set_axis_off()
