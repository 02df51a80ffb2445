"""Top-k selection: from scored passages to the best few documents."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, distinct, kth_largest, largest, run_starts
from lsi.options import Options
from lsi.store.collection import Collection

# The size of the first pool that is reranked, and the number of hits that it decides.
# A larger pool finds more, and takes longer.
POOL, POOL_HITS = 100, 25


class Scored(NamedTuple):
    """Some passages, each with a score."""

    passages: Array
    scores: Array

    def take(self, places: Array | slice) -> "Scored":
        return Scored(self.passages[places], self.scores[places])

    def plus(self, other: "Scored") -> "Scored":
        return Scored(*map(np.concatenate, zip(self, other, strict=True)))


NOTHING = Scored(np.zeros(0, int), np.zeros(0, np.float32))


class Collector(NamedTuple):
    """Selects among the `allowed` passages (None for all): one hit for each document, or with
    `by_passage` one for each passage."""

    collection: Collection
    allowed: Array | None
    by_passage: bool = False

    @property
    def is_grouping(self) -> bool:
        """Whether several passages may compete for one hit."""
        return self.collection.snapshot.documents.has_long and not self.by_passage

    def groups(self, passages: Array) -> Array:
        """Number the passages so that those which compete for one hit share a number."""
        documents = self.collection.snapshot.documents
        return passages if self.by_passage else documents.of_passages(passages)

    def candidates(self, scores: Array, floor: float, count: int, margin: float = 0) -> Scored:
        """Given every passage's score, keep those above `floor` and within `margin` of the best
        `count` hits."""
        # A quantile of a sample gives a threshold, which is far cheaper than a full partition.
        stride = min(len(scores) // (count * 8 + 2048) + 1, max(count // 32, 32))
        sample = scores[::stride]
        # Most scores may be at the floor, and so many ties would make a partition slow.
        is_eligible = sample > floor
        if self.allowed is not None:
            is_eligible &= self.allowed[::stride]
        sample = sample[is_eligible]
        wanted = count * 3 // (2 * stride) + 4
        while wanted < len(sample):
            threshold = kth_largest(sample, wanted)
            if threshold - margin <= floor:
                break
            found = self._marked(scores, scores >= threshold - margin)
            if (last := self.kth_score(found, count)) >= threshold:
                return found.take(found.scores >= last - margin)
            wanted *= 4
        return self._marked(scores, scores > floor)

    def _marked(self, scores: Array, marks: Array) -> Scored:
        if self.allowed is not None:
            marks &= self.allowed
        passages = marks.nonzero()[0]
        return Scored(passages, scores.take(passages))

    def kth_score(self, scored: Scored, k: int) -> float:
        """Return the score of hit number `k`, or minus infinity if there are too few."""
        scores = self.best_of_each(scored).scores
        return float(kth_largest(scores, k)) if len(scores) >= k else -np.inf

    def best_of_each(self, scored: Scored) -> Scored:
        """Keep each document's best passage."""
        if not self.is_grouping:
            return scored
        groups = self.groups(scored.passages)
        if (groups[1:] > groups[:-1]).all():
            return scored
        order = np.lexsort((scored.passages, -scored.scores, groups))
        return scored.take(order[run_starts(groups[order])])

    def best(self, scored: Scored, count: int) -> Scored:
        """Return the best hits in order, the earliest passage first in a tie."""
        scored = self.best_of_each(scored)
        return scored.take(largest(scored.scores, count))

    def ranked(self, scored: Scored, count: int) -> Scored:
        """Like `best`, but ties go by id, so that the order of indexing never shows."""
        scored = self.best(scored, len(scored.scores))
        if len(scored.scores) > count:
            scored = scored.take(scored.scores >= scored.scores[count - 1])
        is_tied = scored.scores[1:] == scored.scores[:-1]
        if is_tied.any():
            documents = self.collection.snapshot.documents
            firsts = is_tied.nonzero()[0]
            tied = distinct(np.concatenate([firsts, firsts + 1]))
            passages, scores = scored.take(tied)
            ids = documents.ids.at(documents.of_passages(passages))
            keys = sorted(zip((-scores).tolist(), ids, passages.tolist(), strict=True))
            scored.passages[tied] = [passage for _, _, passage in keys]
        return scored.take(slice(count))

    def top(self, scored: Scored, options: Options) -> Scored:
        """Keep the best `n` that reach `min_score`, in order."""
        if options.min_score is not None:
            scored = scored.take(scored.scores >= options.min_score)
        return self.ranked(scored, options.n)

    def rerank(self, rescore: Callable[[int], tuple[Scored, bool]], wanted: int) -> Scored:
        """Collect `wanted` hits from growing pools, so that asking for more reorders nothing.

        `rescore(size)` scores a pool of that size, and says whether the candidates ran out. Each
        pool is four times the last and decides only the hits that follow the last one's. If
        `rescore` drops so many that a pool cannot fill its quota, no larger one is tried.
        """
        found = NOTHING
        for tier in count():
            size = POOL * 4**tier
            quota = size * 5 // 8 if tier else POOL_HITS
            scored, is_last = rescore(size)
            if tier:
                scored = self.below(found, scored)
            elif wanted <= quota:
                return scored
            room = len(scored.scores) if is_last else quota - len(found.scores)
            found = found.plus(self.ranked(scored, room))
            if is_last or not quota <= len(found.scores) < wanted:
                break
        return found

    def below(self, earlier: Scored, scored: Scored) -> Scored:
        """Drop the hits that are listed already, and scale the rest to follow them."""
        scored = scored.take(~np.isin(self.groups(scored.passages), self.groups(earlier.passages)))
        ceiling, top = earlier.scores[-1] * np.float32(0.9999), scored.scores.max(initial=0)
        return scored._replace(scores=scored.scores * (ceiling / top)) if top > ceiling else scored
