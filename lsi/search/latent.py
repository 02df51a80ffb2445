"""The latent ranker: cos(q̂Σᴾ, vⱼΣᴾ), and nothing else."""

import numpy as np

from lsi.linalg.arrays import Array, unit
from lsi.search.collection import Collection
from lsi.search.ranking import Scope, Scored
from lsi.search.scanning import MARGIN

BELOW_ANY_COSINE = -2.0
_ROWS_AT_ONCE = 8192


def compare(collection: Collection, vector: Array, rows: Array, scaling: float = 1) -> Array:
    """Return the cosines of a unit vector q̂Σ with unit rows of VΣ, both rescaled to Σᴾ."""
    if scaling != 1:
        rows, vector = (unit(collection.snapshot.space.rescale(x, scaling)) for x in (rows, vector))
    # Unlike BLAS, einsum rounds a row in the same way wherever it stands, so ties stay ties.
    found: Array = np.minimum(np.einsum("ij,j->i", rows, vector), 1)
    return found


def cosines(collection: Collection, vector: Array, passages: Array, scaling: float = 1) -> Array:
    """Return the exact cosines of some passages."""
    found = np.empty(len(passages), np.float32)
    for start in range(0, len(passages), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows = collection.snapshot.unit_vectors(passages[part])
        found[part] = compare(collection, vector, rows, scaling)
    return found


def rank(scope: Scope, vector: Array, scanned: Array, count: int, scaling: float = 1) -> Scored:
    """Rescore what the scan found. The scan is for P = 1, so any other scaling rescores all."""
    if not vector.any():
        passages = np.zeros(0, int)
    else:
        wanted = count if scaling == 1 else len(scanned)
        passages = scope.contenders(scanned, wanted, BELOW_ANY_COSINE, MARGIN)
    return Scored(passages, cosines(scope.collection, vector, passages, scaling))
