"""Costly rescoring of a few candidates, in such a way that asking for more reorders nothing."""

from collections.abc import Callable
from itertools import count

import numpy as np

from lsi.linalg.arrays import Array, distinct, largest
from lsi.rank.collector import Contenders, Scope, Scored

# The first pool of documents, and how many hits it decides. Each later pool is four times larger.
POOL, HITS = 100, 25
# A long document may have its answer in another passage than the one that looked best.
_SPARE_PASSAGES = 32


def rerank(
    scope: Scope, contenders: Contenders, rescore: Callable[[Array], Scored], wanted: int
) -> Scored:
    """Return at least `wanted` hits, if there are so many.

    `rescore` may drop passages. Once it leaves too few of a pool, a larger pool is not tried.
    """
    found = Scored(np.zeros(0, int), np.zeros(0, np.float32))
    for tier in count():
        size = POOL * 4**tier
        quota = size * 5 // 8 if tier else HITS
        pool, is_last = _pool(scope, contenders(size), size)
        if not len(pool):
            break
        scored = rescore(pool)
        if tier:
            scored = _after(scope, found, scored)
        elif wanted <= quota:
            return scored
        scored = scope.ranked(scored, len(pool) if is_last else quota - len(found.scores))
        found = found.plus(scored)
        if is_last or not quota <= len(found.scores) < wanted:
            break
    return found


def _pool(scope: Scope, scored: Scored, size: int) -> tuple[Array, bool]:
    """Return the best passage of the best documents, and whether that is all of them."""
    pool = scope.best(scored, size).passages
    is_last = len(pool) < size
    if scope.collection.has_long_documents:
        pool = distinct(np.append(pool, scored.passages[largest(scored.scores, _SPARE_PASSAGES)]))
    return pool, is_last


def _after(scope: Scope, earlier: Scored, scored: Scored) -> Scored:
    """Drop what is listed already, and keep the rest below it."""
    scored = scored.take(~np.isin(scope.groups(scored.passages), scope.groups(earlier.passages)))
    ceiling, top = earlier.scores[-1] * np.float32(0.9999), scored.scores.max(initial=0)
    return scored._replace(scores=scored.scores * (ceiling / top)) if top > ceiling else scored
