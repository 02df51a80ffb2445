"""Block Lanczos with full reorthogonalisation (Golub and Underwood 1977)."""

from collections.abc import Callable
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from lsi.linalg.arrays import Array
from lsi.parallel.threads import Threads, one_blas_thread

# Vectors in a block. With the same basis size, narrow blocks reach a Krylov polynomial of higher
# degree, and wide ones multiply faster.
BLOCK = 32
# Basis vectors for each value wanted. On prose, 3 puts the last singular value within 1%.
DEPTH = 3.0
# The basis is cut into panels by size, not by thread, so that any number of threads agree.
_PANEL_ROWS = 3072
_FEWEST_SPARE_BLOCKS = 8


class Eigenpairs(NamedTuple):
    """Values λ (k,), vectors X (length, k), and the residuals MX − Xλ of the operator M."""

    values: Array
    vectors: Array
    residuals: Array


def basis_size(rank: int, depth: float = DEPTH) -> int:
    """Count the vectors that finding `rank` eigenvalues takes."""
    return BLOCK * int(np.ceil(depth * max(rank / BLOCK, _FEWEST_SPARE_BLOCKS / 2)))


class _Basis:
    """Orthonormal columns that grow a block at a time."""

    def __init__(self, length: int, capacity: int, dtype: Any, threads: Threads) -> None:
        self._vectors = np.empty((capacity, length), dtype)
        self._panels = [slice(row, row + _PANEL_ROWS) for row in range(0, length, _PANEL_ROWS)]
        self._threads = threads
        self.size = 0

    def append(self, block: Array) -> None:
        self._vectors[self.size : self.size + BLOCK] = block.T
        self.size += BLOCK

    def combine(self, coefficients: Array) -> Array:
        """Return QC."""
        parts = self._by_panel(lambda rows: self._vectors[:, rows].T @ coefficients)
        return np.concatenate(parts)

    def project_out(self, block: Array, latest: int) -> Array:
        """Remove from a block, in place, its part in the latest columns. Return that part, QᵀX."""
        vectors = self._vectors[max(self.size - latest, 0) : self.size]
        part: Array = reduce(iadd, self._by_panel(lambda rows: vectors[:, rows] @ block[rows]))

        def subtract(rows: slice) -> None:
            block[rows] -= (part.T @ vectors[:, rows]).T  # BLAS is slower at QC than at CᵀQᵀ

        self._by_panel(subtract)
        return part

    def _by_panel(self, function: Callable[[slice], Any]) -> list[Any]:
        return list(self._threads.map(function, self._panels))


def _orthonormal(block: Array, floor: float) -> tuple[Array, bool]:
    """Orthonormalise the directions whose length is above `floor`; say if that was accurate.

    An eigendecomposition of the Gram matrix survives a block of low rank. Cholesky QR does not.
    """
    squares, directions = np.linalg.eigh((block.T @ block).astype(np.float64))
    alive = squares > max(floor**2, squares[-1] * np.finfo(block.dtype).eps * 10)
    whitening = directions[:, alive] / np.sqrt(squares[alive])
    accurate = bool(alive.all() and squares[0] > squares[-1] / 1000)
    return block @ whitening.astype(block.dtype), accurate


def _next_block(residual: Array, basis: _Basis, scale: float, random: np.random.Generator) -> Array:
    """Turn a residual into a full block that is orthogonal to the basis."""
    noise = scale * float(np.finfo(residual.dtype).eps) * 100
    block, accurate = _orthonormal(residual, noise)
    while not accurate:
        # Random vectors refill a deficient block, or a value repeated over BLOCK times is missed.
        fresh = random.standard_normal((len(block), BLOCK - block.shape[1]), dtype=block.dtype)
        block = np.hstack([block, fresh / len(block) ** 0.5])
        for _ in range(2):
            basis.project_out(block, basis.size)
        block, accurate = _orthonormal(block, 1e-3)
    return block


def _eigh(upper: Array) -> tuple[Array, Array]:
    """NumPy would work in float64 whatever it is given, which takes twice as long."""
    from scipy.linalg import eigh

    with one_blas_thread():  # SciPy's BLAS may have been loaded only now
        values, vectors = eigh(upper, lower=False, driver="evd")
    return values, vectors


def largest_eigenpairs(
    operator: Callable[[Array], Array],
    length: int,
    rank: int,
    dtype: Any,
    threads: Threads,
    depth: float = DEPTH,
) -> Eigenpairs:
    """Return the largest eigenvalues and their vectors, of a symmetric operator.

    `length` must exceed `basis_size(rank, depth)` by a few blocks.
    """
    capacity = basis_size(rank, depth)
    random = np.random.default_rng(0)
    basis = _Basis(length, capacity, dtype, threads)
    projected = np.zeros((capacity, capacity), dtype)
    block, _ = _orthonormal(random.standard_normal((length, BLOCK), dtype=dtype), 0)
    while True:
        basis.append(block)
        residual = operator(block)
        column = projected[: basis.size, basis.size - BLOCK : basis.size]
        # The three-term recurrence removes what is large; the full pass, what rounding left.
        column[-2 * BLOCK :] = basis.project_out(residual, 2 * BLOCK)
        if basis.size == capacity:
            break
        column += basis.project_out(residual, basis.size)
        block = _next_block(residual, basis, float(projected.diagonal().max()), random)
    values, vectors = _eigh(projected)
    best = vectors[:, ::-1][:, :rank].copy()
    return Eigenpairs(values[::-1][:rank], basis.combine(best), residual @ best[-BLOCK:])
