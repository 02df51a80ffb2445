"""From scores to the best few documents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, largest, run_starts
from lsi.store.collection import Collection


class Scored(NamedTuple):
    """Some passages, each with a score."""

    passages: Array
    scores: Array

    def take(self, places: Array | slice) -> "Scored":
        return Scored(self.passages[places], self.scores[places])

    def plus(self, other: "Scored") -> "Scored":
        return Scored(*map(np.concatenate, zip(self, other, strict=True)))


# Given a number of hits, finds the passages that may be among so many, with rough scores.
Contenders = Callable[[int], Scored]


class Scope(NamedTuple):
    """Which passages may be hits (None for all), and whether a document may have several."""

    collection: Collection
    allowed: Array | None
    by_passage: bool = False

    def groups(self, passages: Array) -> Array:
        """Number the passages so that those which compete for one hit share a number."""
        return (
            passages
            if self.by_passage
            else self.collection.snapshot.documents.of_passages(passages)
        )

    def contenders(self, scores: Array, floor: float, count: int, margin: float = 0) -> Scored:
        """Given every passage's score, find those within `margin` of the best `count` hits.

        Scores at or below `floor` never count.
        """
        # The best of a sample bound the best of all from below, and spare us a full selection.
        stride = min(len(scores) // (count * 8 + 2048) + 1, max(count // 32, 32))
        sample = scores[::stride]
        if self.allowed is not None:
            sample = sample[self.allowed[::stride]]
        wanted = count * 3 // (2 * stride) + 4
        while wanted < len(sample):
            bar = np.partition(sample, -wanted)[-wanted]
            if bar - margin <= floor:
                break
            found = self._marked(scores, scores >= bar - margin)
            if (cut := self.least_of_best(found, count)) >= bar:
                return found.take(found.scores >= cut - margin)
            wanted *= 4
        return self._marked(scores, scores > floor)

    def _marked(self, scores: Array, marks: Array) -> Scored:
        if self.allowed is not None:
            marks &= self.allowed
        passages = marks.nonzero()[0]
        return Scored(passages, scores.take(passages))

    def least_of_best(self, scored: Scored, count: int) -> float:
        """Return the score of hit number `count`, or minus infinity if there are too few."""
        leaders = self.best_of_each(scored).scores
        return np.partition(leaders, -count).item(-count) if len(leaders) >= count else -np.inf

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
            ids = [
                snapshot.documents.ids[number]
                for number in snapshot.documents.of_passages(scored.passages[tied])
            ]
            keys = zip(
                (-scored.scores[tied]).tolist(), ids, scored.passages[tied].tolist(), strict=True
            )
            scored.passages[tied] = [passage for _, _, passage in sorted(keys)]
        return scored.take(slice(count))
