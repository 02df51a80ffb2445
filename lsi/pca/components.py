"""Principal components: centre the rows X, then X − mean ≈ UΣVᵀ, with no covariance matrix."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lsi.errors import SourceError, UsageError
from lsi.linalg.arrays import Array, lengths_of
from lsi.linalg.dense import RankRule, dense_svd
from lsi.linalg.rank import rank_at_energy, rank_at_gap
from lsi.pca.files import Saved
from lsi.pca.opc import MOST_COMPONENTS, Curve, neighbour_curve
from lsi.pca.tables import Table
from lsi.settings import Settings

SHARE = 0.9
GAP = Settings.gap
# Plots draw this many components, even if fewer are kept.
_PLOTTED = 3


@dataclass(frozen=True, eq=False)
class PCA(Saved):
    """A fitted model. `axes` is V (columns, k), where k may exceed the `components` kept."""

    KIND = "an lsi PCA model"
    SIGNATURE = b"LSIp"

    components: int
    columns: list[str]
    center: Array
    scale: Array | None
    axes: Array
    spectrum: Array  # Every singular value that was computed.
    energy: float  # ‖X − mean‖², which is the sum of all σ².
    rows: int

    @property
    def loadings(self) -> Array:
        return self.axes[:, : self.components]

    @property
    def singular_values(self) -> Array:
        return self.spectrum[: self.components]

    @property
    def sdv(self) -> Array:
        """The standard deviation of each component's scores, σ/√(n − 1)."""
        deviations: Array = self.singular_values / np.sqrt(self.rows - 1)
        return deviations

    @property
    def shares(self) -> Array:
        """The share of the variance for each value of the spectrum."""
        shares: Array = self.spectrum**2 / self.energy
        return shares

    @property
    def explained(self) -> Array:
        return self.shares[: self.components]

    @property
    def cumulative(self) -> Array:
        return self.explained.cumsum().clip(max=1)

    def project(self, data: Table | ArrayLike, components: int | None = None) -> Array:
        """Return the scores of rows. A table's columns are matched by name."""
        rows = _matrix(data.select(self.columns) if isinstance(data, Table) else data)
        if rows.shape[1] != len(self.center):
            raise UsageError(f"The model takes rows of {len(self.center)}, not {rows.shape[1]}.")
        centred = rows - self.center if self.scale is None else (rows - self.center) / self.scale
        scores: Array = centred @ self.axes[:, : components or self.components]
        return scores

    def reconstruct(self, scores: ArrayLike) -> Array:
        """Turn scores back into rows, in the original units."""
        centred = np.asarray(scores) @ self.loadings.T
        rows: Array = self.center + (centred if self.scale is None else centred * self.scale)
        return rows


@dataclass(frozen=True, eq=False)
class Analysis:
    """A model, the scores UΣ of the rows that it was fitted to, and the curve of `opc`."""

    model: PCA
    scores: Array
    curve: Curve | None = None


def analyse(
    data: Table | ArrayLike,
    components: float | str = SHARE,
    *,
    scale: bool = False,
    gap: float = GAP,
    target: ArrayLike | None = None,
) -> Analysis:
    """Fit a table, or an array (rows, columns).

    `components` is the most to keep, a share of the variance, "gap" to stop where σ drops by
    `gap` powers of ten, or "opc" to suit a `target` of one number or category for each row.
    """
    wanted = _parse(components)
    if (wanted == "opc") != (target is not None):
        raise UsageError("--components opc and --target go together. Give both or neither.")
    if not gap > 0:
        raise UsageError(f"--gap counts powers of ten and must be above 0, not {gap:g}.")
    rows = _matrix(data.numbers if isinstance(data, Table) else data)
    centred, center, deviations = _standardise(rows, scale)
    energy = float(np.vdot(centred, centred))

    def count(values: Array) -> int:
        if wanted == "gap":
            return rank_at_gap(values, gap) or len(values)
        if isinstance(wanted, float):
            return (wanted < 1 and rank_at_energy(values, energy, wanted)) or len(values)
        return MOST_COMPONENTS if isinstance(wanted, str) else wanted

    # Centring takes away one dimension, and leaves only rounding in its place.
    most = len(rows) - 1
    rank: int | RankRule = (
        min(max(wanted, _PLOTTED), most)
        if isinstance(wanted, int)
        else lambda values: min(max(count(values), _PLOTTED), most)
    )
    found = dense_svd(centred, rank)
    spectrum = found.spectrum[:most]
    kept = min(count(spectrum), len(spectrum))
    curve = None if target is None else neighbour_curve(found.scores, np.asarray(target))
    kept = curve.best if curve else kept
    axes = found.vectors[:, : max(kept, _PLOTTED)]
    names = getattr(data, "columns", (f"column {place + 1}" for place in range(len(axes))))
    model = PCA(kept, list(map(str, names)), center, deviations, axes, spectrum, energy, len(rows))
    return Analysis(model, found.scores[:, :kept], curve)


def _parse(components: float | str) -> int | float | str:
    """Read a count, a share or a rule's name. The count 1 is not the share 1.0."""
    text = str(components)
    if text in ("gap", "opc"):
        return text
    if text.isdecimal() and int(text) > 0:
        return int(text)
    with suppress(ValueError):
        if 0 < float(text) <= 1:
            return float(text)
    raise UsageError(f"--components is a count, a share such as 0.9, gap or opc, not {text!r}.")


def _matrix(data: ArrayLike) -> Array:
    try:
        rows = np.atleast_2d(np.asarray(data, np.float64))
    except (TypeError, ValueError) as error:
        raise UsageError(f"Give rows of numbers only, all of one length: {error}.") from error
    if rows.ndim > 2 or not rows.size:
        raise UsageError(f"Give an array of rows by columns, not one of shape {rows.shape}.")
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise SourceError(f"The entry [{row}, {column}] is {rows[row, column]}. Fill it in.")
    return rows


def _standardise(rows: Array, scale: bool) -> tuple[Array, Array, Array | None]:
    """Return the centred rows, the means, and the standard deviations if they were divided out."""
    # Measuring from the first row makes a constant column exactly zero, however its mean rounds.
    centred = rows - rows[0]
    if not centred.any():
        raise SourceError("Nothing varies. PCA needs at least two rows that differ.")
    offset = centred.mean(axis=0)
    centred -= offset
    deviations = lengths_of(centred.T) / np.sqrt(len(rows) - 1)
    if not 0 < deviations.max() < np.inf:
        raise SourceError("The numbers are too large or too small to square. Change their unit.")
    if not scale:
        return centred, rows[0] + offset, None
    deviations[deviations == 0] = 1
    centred /= deviations
    return centred, rows[0] + offset, deviations
