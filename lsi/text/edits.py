"""Find the strings within a few edits of a typed one.

An edit adds, drops or replaces a letter, or swaps two neighbours: optimal string alignment.
"""

from collections.abc import Iterable

import numpy as np
from editdistpy import damerau_osa

from lsi.linalg.arrays import Array


def within_edits(typed: str, strings: Iterable[str], edits: int) -> list[tuple[int, int]]:
    """List the distance and the place of each string within some edits, nearest first."""
    shortest, longest = len(typed) - edits, len(typed) + edits
    return sorted(
        (distance, place)
        for place, string in enumerate(strings)
        if shortest <= len(string) <= longest and (distance := _distance(typed, string, edits)) >= 0
    )


def _distance(first: str, second: str, edits: int) -> int:
    """Return -1 for more than `edits`."""
    try:
        return damerau_osa.distance(first, second, edits)
    except UnicodeEncodeError:
        # editdistpy refuses lone surrogates. Renaming the letters keeps the distance.
        names = {ord(letter): name for name, letter in enumerate(set(first + second))}
        return damerau_osa.distance(first.translate(names), second.translate(names), edits)


class LetterSets:
    """The length of each string and a bit mask of its letters, to rule most out at once."""

    def __init__(self, strings: list[str]) -> None:
        self.lengths = np.fromiter(map(len, strings), np.int32, len(strings))
        # Each ends in a NUL, since reduceat cannot reduce an empty run.
        text = "\0".join([*strings, ""]).encode("utf-32-le", "surrogatepass")
        bits = np.uint32(1) << (np.frombuffer(text, "<u4") & 31)
        sizes = self.lengths + 1
        self.masks = np.bitwise_or.reduceat(bits, sizes.cumsum() - sizes)

    def candidates(self, typed: str, edits: int) -> Array:
        """Return the places of the strings that may be within some edits, shortest first.

        An edit brings in at most one new letter, and takes away at most one.
        """
        [mask] = LetterSets([typed]).masks
        added, lost = np.bitwise_count(self.masks & ~mask), np.bitwise_count(mask & ~self.masks)
        least_edits = np.maximum(np.maximum(added, lost), abs(self.lengths - len(typed)))
        places = np.flatnonzero(least_edits <= edits)
        return places[self.lengths[places].argsort(kind="stable")]
