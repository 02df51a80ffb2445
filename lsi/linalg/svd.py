"""The truncated SVD of a matrix A whose columns are held in shards.

A shard is Aₛᵀ, sparse or dense: a row for each passage, a column for each term. Every route finds
orthonormal right vectors V and ends with the SVD of AV, so no route forms more than it needs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lsi.linalg.arrays import Array, largest
from lsi.linalg.lanczos import BLOCK, DEPTH, Eigenpairs, basis_size, largest_eigenpairs
from lsi.parallel.shards import LocalShards, Shards
from lsi.parallel.threads import Threads

Matrix = Any  # a NumPy array or a SciPy CSR array

# LAPACK is quicker than Lanczos on a side shorter than this.
_LAPACK_SIDE = 1100
# In a large matrix, Lanczos runs only on the rows of most energy, and one product with AAᵀ then
# brings in the others. Their number grows with the rank, and with the entries of a column, because
# the rare terms of one long passage together can make a large singular value.
_FEW_COLUMNS, _HEAVY_PER_VALUE, _HEAVY_PER_ENTRY = 16_384, 24, 180
# The result is accepted if σₖ² is at least this many times the energy of any row left out. It would
# take that many parallel light rows to make a singular value that was missed.
_LIGHT_ROW_MARGIN = 8
# Columns of U in one product. Narrow slices keep the temporaries in the cache.
_SLICE = 64
# Entries in a shard of `split`. Smaller shards share out more evenly, and have more to add up.
_SHARD_ENTRIES = 400_000


@dataclass(frozen=True)
class Factors:
    """U (terms, k) and σ (k,), largest first. V is defined as AᵀUΣ⁻¹."""

    vectors: Array
    values: Array


@dataclass(frozen=True)
class _Solver:
    rank: int
    threads: Threads
    depth: float
    step: Callable[[], object]

    def eigenpairs(self, shards: Shards[Matrix], side: int, dtype: Any) -> Eigenpairs:
        """Return the top eigenpairs of AAᵀ that stand clear of rounding noise."""
        if side <= max(_LAPACK_SIDE, basis_size(self.rank, self.depth) + 4 * BLOCK):
            values, vectors = np.linalg.eigh(shards.total(_gram))
            values, vectors = values[::-1][: self.rank], vectors[:, ::-1][:, : self.rank]
            residuals = np.zeros_like(vectors)
        else:

            def operator(block: Array) -> Array:
                self.step()
                return shards.total(gram_times, block)

            values, vectors, residuals = largest_eigenpairs(
                operator, side, self.rank, dtype, self.threads, self.depth
            )
            # Squaring puts float32's noise at 5·10⁻⁴ σ₁, right where the gap rule looks.
            if dtype == np.float32 and values[-1] < values[0] * 1e-5:
                return self.eigenpairs(shards, side, np.float64)
        clear = values > values[0] * 1e-13
        if values[clear].min(initial=np.inf) > values[0] * 1e-5:
            vectors = vectors.astype(dtype, copy=False)
        kept = slice(clear.sum())
        return Eigenpairs(values[kept], vectors[:, kept], residuals[:, kept])

    def by_columns(self, shards: Shards[Matrix], dtype: Any) -> Array:
        """Return AV for an A with few columns, by working on AᵀA."""
        blocks = list(shards.map(lambda shard: shard))
        is_sparse = sparse.issparse(blocks[0])
        matrix = sparse.vstack(blocks).T.tocsr() if is_sparse else np.vstack(blocks).T
        rows = split(matrix, self.threads)
        right = np.ascontiguousarray(self.eigenpairs(rows, matrix.shape[1], dtype).vectors)
        return np.concatenate(list(rows.map(lambda shard: shard @ right)))

    def by_rows(self, shards: Shards[Matrix], side: int, dtype: Any) -> Array:
        """Return AV for an A with many columns, by working on AAᵀ."""
        values, left, _ = self.eigenpairs(shards, side, dtype)
        left /= np.sqrt(values).astype(left.dtype)
        return _in_slices(shards, gram_times, left, left)

    def by_heavy_rows(self, shards: Shards[Matrix], side: int, dtype: Any, count: int) -> Array:
        """Like `by_rows`, but iterate on the heaviest rows alone where that is safe."""
        energy = shards.total(_row_energy)
        heavy, light = map(np.sort, np.split(largest(energy, side), [count]))
        halves = shards.derive(_halves, heavy, light)
        values, left, residuals = self.eigenpairs(halves.derive(itemgetter(0)), count, dtype)
        if len(values) < self.rank or values[-1] < _LIGHT_ROW_MARGIN * energy[heavy].min():
            return self.by_rows(shards, side, dtype)
        sigma = np.sqrt(values).astype(left.dtype)
        image = np.empty((side, len(values)), left.dtype)
        image[heavy] = left * sigma + residuals / sigma
        return _in_slices(halves, _light_times, left / sigma, image, light)


def truncated_svd(
    shards: Shards[Matrix],
    rank: int,
    threads: Threads,
    depth: float = DEPTH,
    step: Callable[[], object] = lambda: None,
) -> Factors:
    """Return up to `rank` singular values and left vectors of A, in A's precision.

    Values that are numerically zero are dropped. The seed is fixed, and each vector's largest
    entry is positive. A greater `depth` buys accuracy. `step` is called for each block product.
    """
    layouts = list(shards.map(_layout))
    _, rows, _, dtype = layouts[0]
    columns, entries = sum(x.columns for x in layouts), sum(x.entries for x in layouts)
    heavy = max(_HEAVY_PER_VALUE * rank, _HEAVY_PER_ENTRY * entries // max(columns, 1))
    solver = _Solver(min(rank, rows, columns), threads, depth, step)
    if entries and columns > _FEW_COLUMNS and rows > 2 * heavy:
        image = solver.by_heavy_rows(shards, rows, dtype, heavy)
    elif columns < rows:
        image = solver.by_columns(shards, dtype)
    else:
        image = solver.by_rows(shards, rows, dtype)
    return _factor(image, dtype, threads)


def split(matrix: Matrix, threads: Threads) -> Shards[Matrix]:
    """Cut Aᵀ into shards of about equal work."""
    height, width = matrix.shape
    entries = matrix.nnz if sparse.issparse(matrix) else matrix.size // 16
    # Each shard's product is as big as a block, so a shard must hold far more than that.
    count = min(max(entries // max(_SHARD_ENTRIES, 16 * width), 2), max(height, 1))
    if sparse.issparse(matrix):
        cuts = matrix.indptr.searchsorted(np.linspace(0, entries, count + 1)[1:-1])
    else:
        cuts = np.linspace(0, height, count + 1)[1:-1].astype(int)
    bounds = zip([0, *cuts], [*cuts, height], strict=True)
    return LocalShards((matrix[start:stop] for start, stop in bounds), threads)


def signs_of(vectors: Array) -> Array:
    """Return the sign that makes each column's largest entry positive."""
    # The tolerance keeps rounding from choosing between two peaks of equal size.
    is_upright = vectors.max(axis=0) >= vectors.min(axis=0) * -0.9999
    return np.where(is_upright, 1, -1).astype(vectors.dtype)


def _in_slices(
    shards: Shards[Any], product: Callable[..., Array], left: Array, out: Array, rows: Any = ...
) -> Array:
    """Add up a product with UΣ⁻¹ into some rows of `out`. That is AV, with V = AᵀUΣ⁻¹."""
    for start in range(0, left.shape[1], _SLICE):
        part = slice(start, start + _SLICE)
        out[rows, part] = shards.total(product, np.ascontiguousarray(left[:, part]))
    return out


def _factor(image: Array, dtype: Any, threads: Threads) -> Factors:
    """Turn AV into U, in place. Its columns are nearly orthogonal, so its Gram matrix will do."""
    if not image.size:
        return Factors(image.astype(dtype), np.zeros(0))
    panels = LocalShards(np.array_split(image, len(image) // 4096 + 1), threads)
    squares, rotation = np.linalg.eigh(panels.total(lambda p: (p.T @ p).astype(np.float64)))
    # Rounding the entries of a matrix of low rank gives it singular values of about this size.
    keep = np.flatnonzero(squares > squares[-1] * max(100 * np.finfo(dtype).eps, 3e-7) ** 2)[::-1]
    values = np.sqrt(squares[keep])
    rotation = (rotation[:, keep] / values).astype(image.dtype)

    def rotate(panel: Array) -> Array:
        """Also return each column's extremes, which settle its sign."""
        rotated = panel[:, : len(keep)]
        rotated[:] = panel @ rotation
        return np.stack([rotated.min(axis=0), rotated.max(axis=0)])

    signs = signs_of(np.concatenate(list(panels.map(rotate))))
    vectors = image[:, : len(keep)].astype(dtype, copy=False)
    vectors *= signs
    return Factors(vectors, values)


class _Layout(NamedTuple):
    """A shard's part of A. A dense shard counts no entries."""

    columns: int
    rows: int
    entries: int
    dtype: Any


def _layout(shard: Matrix) -> _Layout:
    return _Layout(shard.shape[0], shard.shape[1], getattr(shard, "nnz", 0), shard.dtype)


def gram_times(shard: Matrix, block: Array) -> Array:
    product: Array = shard.T @ (shard @ block)
    return product


def _gram(shard: Matrix) -> Array:
    shard = shard.astype(np.float64, copy=False)
    product = shard.T @ shard
    return np.asarray(product.toarray() if sparse.issparse(product) else product)


def _row_energy(shard: Matrix) -> Array:
    return np.bincount(shard.indices, shard.data**2, shard.shape[1]).astype(np.float64)


def _halves(shard: Matrix, heavy: Array, light: Array) -> tuple[Matrix, Matrix]:
    return shard[:, heavy], shard[:, light]


def _light_times(halves: tuple[Matrix, Matrix], block: Array) -> Array:
    product: Array = halves[1].T @ (halves[0] @ block)
    return product
