"""Numbers for strings, in order of first appearance."""

from collections.abc import Iterable, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from lsi.linalg.arrays import Array, Ragged, first_equal, numbered
from lsi.text.strings import StringList, pack


def keys_of(strings: Sequence[str]) -> Array:
    """Hash to 64 bits. Ten million words have 3 chances in a million that any two collide."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


def distinct_words(words: list[str]) -> tuple[Array, Ragged, Array]:
    """Number the words of one batch. Also return each number's word, packed, and its key."""
    keys = keys_of(words)
    numbers, examples = numbered(first_equal(keys))
    return numbers, pack(words).take(examples), keys.take(examples)


class Numbering:
    """Looks strings up by sorted keys, which workers compute. A large dict would miss the cache.

    Strings come packed, and those that were not `known` are added to `new`.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        keys = keys_of(list(known))
        self._numbers = keys.argsort().astype(np.int32)
        self._keys = keys[self._numbers]
        self.known = len(keys)
        self.new = StringList()

    def __len__(self) -> int:
        return len(self._keys)

    def __call__(self, strings: Ragged, keys: Array) -> Array:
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
        self.new.extend(strings.take(arrivals))
        self._keys = np.insert(self._keys, places[is_new], distinct[is_new])
        self._numbers = np.insert(self._numbers, places[is_new], numbers[is_new])
        return numbers.take(owners)

    def keys(self) -> Array:
        """Return the key of each number."""
        keys = np.empty_like(self._keys)
        keys[self._numbers] = self._keys
        return keys
