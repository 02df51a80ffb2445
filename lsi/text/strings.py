"""Many strings in one buffer: UTF-8, each ended by a NUL. A `str` would take 60 bytes more."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from lsi.linalg.arrays import Array, Ragged

_ROWS_AT_ONCE = 16_384


def pack(strings: list[Any]) -> Ragged:
    """Join strings, or their UTF-8, into rows of bytes."""
    is_text = strings and isinstance(strings[0], str)
    rows = _rows("\0".join([*strings, ""]).encode() if is_text else b"\0".join([*strings, b""]))
    assert len(rows.offsets) == len(strings) + 1, "a string holds a NUL"
    return rows


def unpack(rows: Ragged) -> list[str]:
    """Undo `pack`. Rows that lack even their NUL, as in a column of zeros, are empty strings."""
    return str(rows.values.data, "utf-8").split("\0")[:-1] or [""] * (len(rows.offsets) - 1)


def _rows(data: bytes | bytearray) -> Ragged:
    values = np.frombuffer(data, np.uint8)
    return Ragged(values, np.r_[0, np.flatnonzero(values == 0) + 1])


class StringList:
    """A list that is first extended, and then read."""

    def __init__(self) -> None:
        self._data = bytearray()

    def extend(self, strings: Ragged) -> None:
        self._data += strings.values.data

    @cached_property
    def rows(self) -> Ragged:
        return _rows(self._data)

    def __len__(self) -> int:
        return len(self.rows.offsets) - 1

    def __iter__(self) -> Iterator[str]:
        return iter(unpack(self.rows))

    def parts(self, places: Array) -> Iterator[Ragged]:
        """Yield the strings at some places, a few thousand at a time."""
        cuts = range(_ROWS_AT_ONCE, len(places), _ROWS_AT_ONCE)
        return map(self.rows.take, np.split(places, cuts))
