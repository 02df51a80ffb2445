"""The SVD of a dense float64 matrix A, accurate down to the rounding of its entries.

Neither route forms AᵀA, which would lose every value below 10⁻⁸ σ₁. A few values of a large matrix
come from Lanczos, checked against A itself. Anything else comes from a QR factorisation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import lapack, svd

from lsi.linalg.arrays import Array, lengths_of
from lsi.linalg.lanczos import DEPTH, basis_size, largest_eigenpairs
from lsi.linalg.svd import gram_times, signs_of, split
from lsi.parallel.shards import Shards
from lsi.parallel.threads import threads

RankRule = Callable[[Array], int]

_EPSILON = float(np.finfo(np.float64).eps)
# Lanczos beats QR while the shorter side is this many times its basis.
_SIDE_PER_BASIS = 4
# One run of Lanczos is trusted with eigenvalues down to this share of its largest.
_TRUSTED = 1e-6
_QR_BLOCK = 64


@dataclass(frozen=True)
class Decomposition:
    """A ≈ scores · vectorsᵀ. The scores are UΣ (rows, k) and the vectors are V (columns, k).

    `spectrum` holds every singular value that was found, which may be more than k.
    """

    scores: Array
    vectors: Array
    spectrum: Array

    @property
    def values(self) -> Array:
        return self.spectrum[: self.vectors.shape[1]]


def dense_svd(matrix: Array, rank: int | RankRule, tolerance: float = 1e-8) -> Decomposition:
    """Keep `rank` components, or as many as a rule picks from all the singular values.

    Values that are numerically zero are dropped, and each vector's largest entry is positive.
    An iteration is accepted once every residual ‖Av − σu‖ is within `tolerance` of its σ.
    """
    if callable(rank):
        return _by_qr(matrix, rank)
    depth = DEPTH
    while basis_size(rank, depth) * _SIDE_PER_BASIS <= min(matrix.shape):
        if found := _by_lanczos(matrix, rank, depth, tolerance):
            return found
        depth *= 2
    return _by_qr(matrix, lambda _: rank)


def _by_qr(matrix: Array, rule: RankRule) -> Decomposition:
    """Take the SVD of the triangle R (Chan 1982), and expand only the vectors that are kept."""
    tall = matrix.shape[0] >= matrix.shape[1]
    side = min(matrix.shape)
    # geqrt factors its panels recursively, which on a thin matrix is far quicker than geqrf.
    reflectors, blocks, _ = lapack.dgeqrt(min(_QR_BLOCK, side), matrix if tall else matrix.T)
    left, values, right = svd(np.triu(reflectors[:side]), check_finite=False)
    spectrum = values[values > _noise(matrix, values)]
    rank = min(rule(spectrum), len(spectrum)) if len(spectrum) else 0
    if tall or not rank:
        vectors = right[:rank].T if rank else np.zeros((matrix.shape[1], 0))
    else:
        padded = np.zeros((matrix.shape[1], rank), order="F")
        padded[:side] = left[:, :rank]
        vectors, _ = lapack.dgemqrt(reflectors, blocks, padded, overwrite_c=True)
    return _finish(matrix, vectors, spectrum)


def _by_lanczos(matrix: Array, rank: int, depth: float, tolerance: float) -> Decomposition | None:
    """Find the right subspace, then take the SVD of A within it. Return None if unconverged."""
    left, _ = np.linalg.qr(matrix @ _right_subspace(matrix, rank, depth))
    vectors, values, rotation = svd(matrix.T @ left, full_matrices=False)
    noise = _noise(matrix, values)
    residuals = lengths_of((matrix @ vectors - left @ rotation.T * values).T)
    if (residuals > tolerance * values + noise).any():
        return None
    clear = values > noise
    return _finish(matrix, vectors[:, clear], values[clear])


def _right_subspace(matrix: Array, rank: int, depth: float) -> Array:
    """Lanczos sees σ², so small values drown. Each run deflates what the earlier ones found."""
    found = np.zeros((matrix.shape[1], 0))
    floor = 0.0
    with threads() as pool:
        shards = split(matrix, pool)
        while (wanted := rank - found.shape[1]) > 0:
            operator = partial(_deflated_gram_times, shards, found)
            squares, vectors, _ = largest_eigenpairs(
                operator, len(found), wanted, np.float64, pool, depth
            )
            floor = floor or squares[0] * _EPSILON**2
            if squares[0] <= floor:
                break
            trusted = vectors[:, squares > squares[0] * _TRUSTED]
            found, _ = np.linalg.qr(np.hstack([found, trusted]))
    return found


def _deflated_gram_times(shards: Shards[Array], found: Array, block: Array) -> Array:
    product = shards.total(gram_times, block - found @ (found.T @ block))
    product -= found @ (found.T @ product)
    return product


def _noise(matrix: Array, values: Array) -> float:
    """Return the size of the singular values that rounding alone gives rise to."""
    return float(values.max(initial=0) * _EPSILON * 4 * np.sqrt(max(matrix.shape)))


def _finish(matrix: Array, vectors: Array, spectrum: Array) -> Decomposition:
    vectors = vectors * signs_of(vectors)
    return Decomposition(matrix @ vectors, vectors, spectrum)
