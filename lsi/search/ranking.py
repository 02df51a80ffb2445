"""From scores to the best few documents."""

from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, largest, run_starts
from lsi.search.collection import Collection


class Scored(NamedTuple):
    """Some passages, each with a score."""

    passages: Array
    scores: Array

    def take(self, places: Array | slice) -> "Scored":
        return Scored(self.passages[places], self.scores[places])


class Scope(NamedTuple):
    """Which passages may be hits (None for all), and whether a document may have several."""

    collection: Collection
    allowed: Array | None
    by_passage: bool = False

    def groups(self, passages: Array) -> Array:
        """Number the passages so that those which compete for one hit share a number."""
        return passages if self.by_passage else self.collection.snapshot.documents_of(passages)

    def contenders(self, scores: Array, count: int, floor: float, margin: float = 0) -> Array:
        """Given every passage's score, find those within `margin` of the best `count` hits.

        Scores at or below `floor` never count.
        """
        if self.allowed is not None:
            scores = np.where(self.allowed, scores, np.float32(floor))
        # The best of a sample bound the best of all from below, and spare us a full selection.
        stride = 16 if len(scores) > 256 * count else 1
        wanted = count // stride * 2 + 4
        while wanted * stride < len(scores):
            bar = np.partition(scores[::stride], -wanted)[-wanted]
            if bar - margin <= floor:
                break
            passages = (scores >= bar - margin).nonzero()[0]
            leaders = self.best_of_each(Scored(passages, scores[passages])).scores
            if len(leaders) >= count and (cut := np.partition(leaders, -count)[-count]) >= bar:
                found: Array = passages[scores[passages] >= cut - margin]
                return found
            wanted *= 4
        return (scores > floor).nonzero()[0]

    def best_of_each(self, scored: Scored) -> Scored:
        """Keep each document's best passage."""
        if self.by_passage or not self.collection.has_long_documents:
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
        """Like `best`, but ties go by id, so that the order of arrival never shows."""
        scored = self.best(scored, len(scored.scores))
        scored = scored.take(
            slice((-scored.scores).searchsorted(-scored.scores[:count][-1:], "right").sum())
        )
        is_tied = scored.scores[1:] == scored.scores[:-1]
        if is_tied.any():
            snapshot = self.collection.snapshot
            tied = np.flatnonzero(np.r_[is_tied, False] | np.r_[False, is_tied])
            ids = [snapshot.ids[number] for number in snapshot.documents_of(scored.passages[tied])]
            keys = zip(
                (-scored.scores[tied]).tolist(), ids, scored.passages[tied].tolist(), strict=True
            )
            scored.passages[tied] = [passage for _, _, passage in sorted(keys)]
        return scored.take(slice(count))
