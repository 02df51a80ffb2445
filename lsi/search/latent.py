"""The latent ranker: cos(q̂Σᴾ, vⱼΣᴾ), and nothing else."""

from collections.abc import Callable

import numpy as np

from lsi.linalg.arrays import Array, unit
from lsi.search.collection import Collection
from lsi.search.ranking import Scope, Scored
from lsi.search.scanning import MARGIN

# Hands out the unit vectors that stand for some passages, if not their own.
Read = Callable[[Array], Array] | None

_BELOW_ANY_COSINE = -2.0
_ROWS_AT_ONCE = 8192


def cosines(
    collection: Collection, vector: Array, passages: Array, scaling: float = 1, read: Read = None
) -> Array:
    """Return the exact cosines of some passages with a unit vector q̂Σ."""
    snapshot = collection.snapshot
    found = np.empty(len(passages), np.float32)
    for start in range(0, len(passages), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows, query = (read or snapshot.unit_vectors)(passages[part]), vector
        if scaling != 1:
            rows, query = (unit(snapshot.space.rescale(side, scaling)) for side in (rows, query))
        # Unlike BLAS, einsum rounds a row in the same way wherever it stands, so ties stay ties.
        np.einsum("ij,j->i", rows, query, out=found[part])
    return np.minimum(found, 1, out=found)


def rank(
    scope: Scope, vector: Array, scanned: Array, count: int, scaling: float = 1, read: Read = None
) -> Scored:
    """Rescore what the scan found. The scan is for P = 1, so any other scaling rescores all."""
    if not vector.any():
        passages = np.zeros(0, int)
    else:
        wanted = count if scaling == 1 else len(scanned)
        passages = scope.contenders(scanned, wanted, _BELOW_ANY_COSINE, MARGIN)
    return Scored(passages, cosines(scope.collection, vector, passages, scaling, read))
