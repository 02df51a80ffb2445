"""Numbers for strings, in order of first appearance."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from lsi.linalg.arrays import Array


def keys_of(strings: Sequence[str]) -> Array:
    """Hash to 64 bits. Ten million words have 3 chances in a million that any two collide."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


class Numbering:
    """Looks strings up by sorted keys, which workers compute. A large dict would miss the cache.

    Strings that were not `known` are added to `new`: a list, or anything that extends like one.
    """

    def __init__(self, known: Iterable[str] = (), new: Any = None) -> None:
        keys = keys_of(list(known))
        self._numbers = keys.argsort().astype(np.int32)
        self._keys = keys[self._numbers]
        self.known = len(keys)
        self.new: Any = [] if new is None else new

    def __len__(self) -> int:
        return len(self._keys)

    def __call__(self, strings: Sequence[str], keys: Array) -> Array:
        distinct, owners = np.unique(keys, return_inverse=True)
        first = np.empty(len(distinct), int)
        first[owners[::-1]] = np.arange(len(keys))[::-1]
        places = self._keys.searchsorted(distinct)
        numbers, is_new = np.zeros(len(distinct), np.int32), np.ones(len(distinct), bool)
        if len(self):
            numbers = self._numbers.take(places, mode="clip")
            is_new = self._keys.take(places, mode="clip") != distinct
        arrivals = np.sort(first[is_new])
        numbers[owners[arrivals]] = np.arange(len(self), len(self) + len(arrivals))
        self.new.extend(map(strings.__getitem__, arrivals.tolist()))
        self._keys = np.insert(self._keys, places[is_new], distinct[is_new])
        self._numbers = np.insert(self._numbers, places[is_new], numbers[is_new])
        return numbers.take(owners)

    def keys(self) -> Array:
        """Return the key of each number."""
        keys = np.empty_like(self._keys)
        keys[self._numbers] = self._keys
        return keys
