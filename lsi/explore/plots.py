"""The spectrum, and the map."""

import os
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lsi.errors import UsageError
from lsi.explore.maps import Layout, Plane, plane
from lsi.figures import COLOURS, GREY, caption, figure, group_style
from lsi.linalg.arrays import Array
from lsi.store.summary import RULES, Info

FilePath = str | os.PathLike[str]

_MOST_NAMED = 600
# Beyond this many points an SVG or a PDF holds them as a picture, or it would never open.
_MOST_DRAWN = 5000
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.6, "pad": 1}


def plot_spectrum(info: Info, path: FilePath, force: bool) -> None:
    values, ranks = np.array(info.singular_values), np.arange(1, info.dims + 1)
    energy = np.cumsum(values**2) * info.energy / ((values**2).sum() or 1)
    with figure(path, (10, 4), force) as drawing:
        drawing.suptitle(f"Rank {info.dims}, {RULES[info.dims_rule]}", x=0.01, ha="left")
        left, right = drawing.subplots(1, 2)
        left.set_title("Singular values")
        right.set_title("Cumulative share of the energy")
        for axes, heights in (left, values), (right, energy):
            axes.plot(ranks, heights, marker="o" if info.dims <= 50 else "", markersize=4)
            axes.axvline(info.dims + 0.5, color=COLOURS[3], linestyle="--", label="the cut")
            axes.set(xlabel="dimension", xlim=(0, None), ylim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        right.yaxis.set_major_formatter(PercentFormatter(1))
        right.legend(loc="upper left")


def plot_map(
    layout: Layout, path: FilePath, dims: int, compare_qr: bool, query: str, force: bool
) -> None:
    if dims not in (2, 3):
        raise UsageError(f"A map cannot have {dims} dimensions. Give 2 or 3.")
    planes = {"SVD": plane(layout, dims)}
    if compare_qr:
        planes["QR"] = plane(layout, dims, True)
    styles = [
        group_style(number) if label else {"color": GREY, "marker": "o"}
        for number, (label, _) in enumerate(layout.groups)
    ]
    with figure(path, (4 + 6.5 * len(planes), 6.5), force) as drawing:
        options = {"projection": "3d"} if dims == 3 else {}
        panels = drawing.subplots(1, len(planes), subplot_kw=options, squeeze=False)[0]
        for axes, (method, projection) in zip(panels, planes.items(), strict=True):
            _scatter(axes, layout, projection, styles, query)
            axes.set_title(f"{method}: {projection.shares.sum():.1%} of the variance")
        keys = [Line2D([], [], linestyle="", **style) for style in styles]
        labels = [
            f"{number}. {caption(label or 'other', 36)} ({len(places):,})"
            for number, (label, places) in enumerate(layout.groups, 1)
        ]
        drawing.legend(keys[:30], labels[:30], loc="outside right upper", fontsize="small")
        if dims == 2:
            drawing.draw_without_rendering()
            for axes, projection in zip(panels, planes.values(), strict=True):
                _annotate(axes, layout, projection(layout.vectors))


def _scatter(axes: Any, layout: Layout, projection: Plane, styles: list[Any], query: str) -> None:
    points = projection(layout.vectors)
    size = np.interp(np.log10(len(points)), [1, 3, 5], [7, 3.5, 1])
    alpha = np.interp(np.log10(len(points)), [2, 5], [0.9, 0.45])
    for (_, places), style in zip(layout.groups, styles, strict=True):
        axes.plot(
            *points[places].T, linestyle="", markersize=size, markeredgewidth=0, alpha=alpha,
            rasterized=len(points) > _MOST_DRAWN, **style,
        )  # fmt: skip
    if layout.query is not None:
        spot = projection(layout.query)
        axes.plot(*spot[:, None], "*", markersize=18, color="#d00000", mec="white", zorder=5)
        axes.text(*spot, f"{caption(query)}\n", weight="bold", ha="center", va="bottom", zorder=6)
    for name, share in zip("xyz", projection.shares, strict=False):
        axes.set(**{f"{name}label": f"{share:.1%}", f"{name}ticklabels": []})


def _annotate(axes: Any, layout: Layout, points: Array) -> None:
    """Name as many points as fit, the central ones first, or in a crowd number the groups."""
    if len(points) <= _MOST_NAMED:
        groups = [places for _, places in layout.groups]
        turns = np.concatenate([np.arange(len(places)) for places in groups])
        order = np.concatenate(groups)[turns.argsort(kind="stable")]
        wanted = list(zip(layout.names(order), points[order], strict=True))
        style: dict[str, Any] = {"fontsize": 8, "xytext": (4, 3)}
    else:
        centres = [np.median(points[places], axis=0) for _, places in layout.groups[:30]]
        wanted = [(str(number), centre) for number, centre in enumerate(centres, 1)]
        style = {"weight": "bold", "ha": "center", "va": "center", "xytext": (0, 0)}
    taken = [text.get_window_extent() for text in axes.texts]
    for name, point in wanted:
        text = axes.annotate(
            caption(name, 24), point, textcoords="offset points", bbox=_BACKING,
            in_layout=False, **style,
        )  # fmt: skip
        if point[0] > np.mean(axes.get_xlim()) and "ha" not in style:
            text.set(ha="right", position=(-4, 3))
        box = text.get_window_extent().padded(2)
        if box.count_overlaps(taken):
            text.remove()
        else:
            taken.append(box)
