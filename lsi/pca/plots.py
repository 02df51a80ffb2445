"""Plots of principal components."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.optimize import isotonic_regression

from lsi.errors import UsageError
from lsi.figures import COLOURS, GREY, caption, figure, group_style
from lsi.linalg.arrays import Array, lengths_of
from lsi.pca.components import PCA
from lsi.pca.files import FileName
from lsi.pca.opc import Curve
from lsi.pca.tables import Table

# Beyond these counts a plot gets too crowded to read.
_GROUPS = 16
_ARROWS = 20
_LINES = 5
_SCREE_BARS = 20
# More points than this go into an SVG or a PDF as one bitmap.
_VECTOR_POINTS = 5000
_ARROW: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.003}
_ALIGN = {-1: "right", 1: "left"}


def plot_scree(model: PCA, path: FileName, force: bool = False) -> None:
    """Draw each component's share of the variance, and the running total."""
    shares = model.shares[: max(_SCREE_BARS, model.components * 5 // 4)]
    counts, kept = np.arange(1, len(shares) + 1), model.components
    with figure(path, force=force) as drawing:
        axes = drawing.subplots()
        axes.bar(counts[:kept], shares[:kept], label="kept")
        if kept < len(shares):
            axes.bar(counts[kept:], shares[kept:], color=GREY, label="left out")
        axes.plot(counts, shares.cumsum(), ".-", color=COLOURS[1], label="cumulative")
        axes.set(ylabel="Share of the variance", ylim=(0, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        count_components(axes)
        drawing.legend(loc="outside upper right", ncols=3)


def plot_scores(
    model: PCA,
    data: Table | Array,
    path: FileName,
    labels: Sequence[str] | None = None,
    title: str = "",
    dimensions: int = 2,
    force: bool = False,
) -> None:
    """Draw rows on the first two or three components, coloured by their labels."""
    points = model.project(data, dimensions)
    if points.shape[1] < dimensions:
        raise UsageError(
            f"A plot in {dimensions} dimensions needs as many components, and the data has "
            f"{points.shape[1]}. Leave this plot out."
        )
    with figure(path, (8, 6), force) as drawing:
        axes: Any = drawing.add_subplot(projection="3d" if dimensions == 3 else None)
        for place, axis in enumerate("xyz"[:dimensions]):
            axes.set(**{f"{axis}label": _axis_name(model, place)})
        if dimensions == 3:
            axes.set_box_aspect(None, zoom=0.88)  # Or the third label falls off the page.
            axes.locator_params(nbins=5)
        _scatter(axes, points, labels, caption(title))


def plot_loadings(model: PCA, path: FileName, force: bool = False) -> None:
    """Draw a few columns as arrows on two components, or many, such as a spectrum, as curves."""
    names = list(map(caption, model.columns))
    with figure(path, (10, 5.5), force) as drawing:
        axes = drawing.subplots()
        if len(names) <= _ARROWS and model.axes.shape[1] > 1:
            _arrows(axes, model.axes[:, :2], names)
            axes.set(xlabel=_axis_name(model, 0), ylabel=_axis_name(model, 1))
            return
        axes.axhline(0, color=GREY, linewidth=0.5)
        for place, loadings in enumerate(model.loadings.T[:_LINES]):
            axes.plot(loadings, label=_axis_name(model, place))
        ticks = np.unique(np.linspace(0, len(names) - 1, 12).astype(int))
        axes.set_xticks(ticks, [names[tick] for tick in ticks], rotation=45, ha="right")
        axes.set(ylabel="Loading")
        drawing.legend(loc="outside right upper")


def plot_opc(curve: Curve, path: FileName, force: bool = False) -> None:
    """Draw how well neighbours agree on the target, against the count of components."""
    measure = "Root mean square difference" if curve.measure == "rmsd" else "Kappa"
    with figure(path, force=force) as drawing:
        axes = drawing.subplots()
        axes.plot(np.arange(1, len(curve.values) + 1), curve.values, ".-")
        axes.axvline(curve.best, color=COLOURS[1], linestyle=":", label=f"best: {curve.best}")
        axes.set(ylabel=f"{measure} between nearest neighbours")
        count_components(axes)
        axes.legend()


def count_components(axes: Axes) -> None:
    """Make the horizontal axis one of whole components."""
    axes.set_xlabel("Components")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _axis_name(model: PCA, place: int) -> str:
    return f"PC{place + 1} ({model.shares[place]:.1%})"


def _scatter(axes: Any, points: Array, labels: Sequence[str] | None, title: str) -> None:
    many = len(points) > _VECTOR_POINTS
    style: dict[str, Any] = {"s": 4 if many else 22, "alpha": 0.8, "lw": 0, "rasterized": many}
    if labels is None:
        axes.scatter(*points.T, **style)
        return
    sizes = Counter(labels)
    if len(sizes) > _GROUPS and (quantities := _quantities(labels)) is not None:
        dots = axes.scatter(*points.T, c=quantities, plotnonfinite=True, **style)
        dots.set_cmap(dots.get_cmap().with_extremes(bad=GREY))
        axes.figure.colorbar(dots, label=title)
        return
    texts = np.array(labels)
    groups = sorted(label for label, _ in sizes.most_common(_GROUPS))
    handles = [
        axes.scatter(*points[texts == label].T, **style, **group_style(number))
        for number, label in enumerate(groups)
    ]
    names = [caption(label) or "(blank)" for label in groups]
    if len(sizes) > _GROUPS:
        others = points[~np.isin(texts, groups)]
        handles.append(axes.scatter(*others.T, color=GREY, zorder=0, **style))
        names.append(f"{len(sizes) - _GROUPS:,} others")
    axes.figure.legend(handles, names, title=title, loc="outside right upper", markerscale=1 + many)


def _quantities(labels: Sequence[str]) -> Array | None:
    with suppress(ValueError):
        return np.array([float(label or "nan") for label in labels])
    return None


def _arrows(axes: Axes, tips: Array, names: Sequence[str]) -> None:
    """Draw an arrow for each column. Names are stacked at the sides, so that none overlap."""
    reach = lengths_of(tips).max() * 1.1
    axes.plot([-reach, reach, np.nan, 0, 0], [0, 0, np.nan, -reach, reach], GREY, linewidth=0.5)
    axes.quiver(*np.zeros_like(tips.T), *tips.T, color=COLOURS[0], **_ARROW)
    gap = 2 * reach / (_ARROWS + 4)
    for side, members in (-1, tips[:, 0] < 0), (1, tips[:, 0] >= 0):
        places = members.nonzero()[0][tips[members, 1].argsort()]
        steps = gap * np.arange(len(places))
        heights = isotonic_regression(tips[places, 1] - steps).x + steps
        for place, height in zip(places, heights, strict=True):
            axes.plot([tips[place, 0], side * reach], [tips[place, 1], height], ":", color=GREY)
            axes.text(side * reach, height, f" {names[place]} ", va="center", ha=_ALIGN[side])
    margin = reach * (1.2 + max(map(len, names)) / 20)
    axes.set(xlim=(-margin, margin), aspect="equal")
