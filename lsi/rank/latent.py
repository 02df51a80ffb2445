"""The latent ranker: cos(q̂Σᴾ, vⱼΣᴾ), and nothing else."""

from collections.abc import Callable

import numpy as np

from lsi.linalg.arrays import Array, largest, unit
from lsi.rank.collector import Contenders, Scope, Scored
from lsi.store.collection import Collection
from lsi.vectors.scan import MARGIN

# Hands out the unit vectors that stand for some passages, if not their own.
Read = Callable[[Array], Array] | None

_BELOW_ANY_COSINE = -2.0
_ROWS_AT_ONCE = 8192
# A sketch shortlists one passage in so many, and no fewer than this. Longer lists miss less.
_SHORTLISTED, _SHORTEST_LIST = 128, 1024
# A sketch is trusted if it put so many of the best in the upper half of its list.
_CHECKED = 10


def cosines(
    collection: Collection, vector: Array, passages: Array, scaling: float = 1, read: Read = None
) -> Array:
    """Return the exact cosines of some passages with a unit vector q̂Σ."""
    snapshot = collection.snapshot
    found = np.empty(len(passages), np.float32)
    for start in range(0, len(passages), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows, query = (read or snapshot.vectors.units)(passages[part]), vector
        if scaling != 1:
            rows, query = (unit(snapshot.space.rescale(side, scaling)) for side in (rows, query))
        # Unlike BLAS, einsum rounds a row in the same way wherever it stands, so ties stay ties.
        np.einsum("ij,j->i", rows, query, out=found[part])
    return np.minimum(found, 1, out=found)


def nearest(scope: Scope, vector: Array, estimates: Array, count: int, spare: int = 32) -> Scored:
    """Find the passages that may be the best `count` hits, with cosines to within MARGIN.

    If the estimates are a sketch, it shortlists at least `spare` passages for each hit.
    """
    scanner, size = scope.collection.scanner, len(estimates)
    if scanner.sketches:
        length = max(size // _SHORTLISTED, _SHORTEST_LIST, count * spare)
        while length < size // 4:
            listed = scope._replace(by_passage=True).contenders(
                estimates, _BELOW_ANY_COSINE, length
            )
            found = listed._replace(scores=scanner.cosines(vector[None], listed.passages)[0])
            if len(listed.scores) < length or _is_long_enough(scope, listed, found, count):
                return found.take(found.scores >= scope.least_of_best(found, count) - MARGIN)
            length *= 4
        [estimates] = scanner.cosines(vector[None])
    return scope.contenders(estimates, _BELOW_ANY_COSINE, count, MARGIN)


def _is_long_enough(scope: Scope, sketched: Scored, found: Scored, count: int) -> bool:
    """Refuse a shortlist that a few long documents fill, or that nearly missed its best."""
    least = sketched.scores[largest(found.scores, _CHECKED)].min()
    is_led = 2 * np.count_nonzero(sketched.scores > least) < len(sketched.scores)
    return bool(is_led) and len(scope.best_of_each(found).scores) >= 4 * count


def rank(
    scope: Scope,
    vector: Array,
    contenders: Contenders,
    count: int,
    scaling: float = 1,
    read: Read = None,
) -> Scored:
    """Rescore what the scan found. The scan is for P = 1, so any other scaling rescores all."""
    passages = np.zeros(0, int)
    if vector.any():
        passages = contenders(count if scaling == 1 else scope.collection.size).passages
    return Scored(passages, cosines(scope.collection, vector, passages, scaling, read))
