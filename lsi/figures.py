"""What every plot shares: one style, no pyplot, and users' text shown as it was written."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from lsi.errors import UsageError
from lsi.outputs import new_file, one_line

# The palette of Okabe and Ito, which colour-blind readers can tell apart. Yellow is faint: last.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#f0e442")
GREY = "#999999"

_MARKERS = "os^DvP"
# Each format's way to leave out the date, so that the same data gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "font.size": 10,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "lsi",
}


@contextmanager
def figure(
    path: str | os.PathLike[str], size: tuple[float, float] = (8, 5), force: bool = False
) -> Iterator[Figure]:
    """Yield a figure of `size` inches to draw on, then save it as PNG, SVG or PDF.

    Mathtext is off, so give a logarithmic axis a plain formatter, such as "{x:g}".
    """
    suffix = Path(path).suffix.lower()
    if suffix not in _METADATA:
        raise UsageError(f"Cannot draw to {path}. End the name with .png, .svg or .pdf.")
    with new_file(path, force) as draft, mpl.rc_context(_STYLE), warnings.catch_warnings():
        # A script that the font lacks shows as boxes in a PNG. An SVG keeps the text itself.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        drawing = Figure(figsize=size, layout="constrained")
        yield drawing
        drawing.savefig(draft, metadata=_METADATA[suffix])


def caption(text: str, width: int = 30) -> str:
    """Make a user's text fit for a label: one short line, without control characters."""
    line = one_line(text)
    return line if len(line) <= width else f"{line[: width - 1]}…"


def group_style(number: int) -> dict[str, Any]:
    """Return the colour and marker of a group of points. Markers change as colours run out."""
    turn, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "marker": _MARKERS[turn % len(_MARKERS)]}
