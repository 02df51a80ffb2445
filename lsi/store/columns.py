"""Arrays that live in the file as chunks, and are read only as far as they are needed."""

import sqlite3
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lsi.linalg.arrays import Array, Ragged, offsets_of, ranges

# An update rewrites whole chunks, and a scan pays a little for each.
CHUNK_BYTES = 2**18
# Fetching one slice takes as long as reading this many bytes in bulk. A column is loaded once its
# slices have cost as much as loading it, which is never more than twice the best choice.
_SLICE_COST = 2**16
# A larger column stays on disk however often it is sliced.
_MOST_LOADED = 2**28
# So few runs of rows are quicker to copy one by one than to number.
_FEW_RUNS = 16


class Shape(NamedTuple):
    """A column's NumPy type, entries in a row (None for a flat array) and number of rows."""

    dtype: str
    width: int | None
    length: int

    @property
    def row(self) -> tuple[int, ...]:
        return () if self.width is None else (self.width,)

    @property
    def row_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * (self.width or 1)

    @property
    def chunk_rows(self) -> int:
        return CHUNK_BYTES // self.row_bytes

    def parse(self, data: bytes | bytearray) -> Array:
        return np.frombuffer(data, self.dtype).reshape(-1, *self.row)


def checksum(data: Any) -> int:
    """Hash a chunk into SQLite's signed integer."""
    return xxh3_64_intdigest(data) >> 1


class Column:
    """Indexed like a NumPy array, by a row, a slice or an array of rows."""

    def __init__(self, connection: sqlite3.Connection, name: str, shape: Shape) -> None:
        self._connection = connection
        self.name = name
        self.shape = shape
        self._loaded: Array | None = None
        self._verified: set[int] = set()
        size = shape.length * shape.row_bytes
        self._credit = size if size <= _MOST_LOADED else float("inf")

    def __len__(self) -> int:
        return self.shape.length

    def __getitem__(self, rows: Any) -> Any:
        if self._loaded is not None:
            return self._loaded[rows]
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            return self.gather(np.array([start]), np.array([stop - start]))
        if np.ndim(rows) == 0:
            return self[rows : rows + 1][0]
        return self.take(rows)

    def take(self, rows: Array) -> Array:
        """Copy some rows. For wide ones this is twice as quick as indexing."""
        if self._loaded is None:
            return self.gather(rows, np.ones_like(rows))
        return self._loaded.take(rows, axis=0)

    def gather(self, starts: Array, sizes: Array) -> Array:
        """Concatenate some runs of rows, in a new array."""
        if self._loaded is None:
            self._credit -= len(starts) * _SLICE_COST
            if self._credit > 0:
                slices = map(self._slice, starts.tolist(), sizes.tolist())
                return self.shape.parse(bytearray().join(slices))
        loaded = self.all()
        if len(starts) > _FEW_RUNS or not len(starts):
            return loaded.take(ranges(starts, sizes), axis=0)
        bounds = zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
        return np.concatenate([loaded[start:stop] for start, stop in bounds])

    def all(self) -> Array:
        """Load the whole column, and keep it."""
        if self._loaded is None:
            loaded = np.empty((len(self), *self.shape.row), self.shape.dtype)
            for start, chunk in zip(count(0, self.shape.chunk_rows), self.chunks()):
                loaded[start : start + len(chunk)] = chunk
            loaded.flags.writeable = False
            self._loaded = loaded
        return self._loaded

    def chunks(self) -> Iterator[Array]:
        """Stream the column, and keep nothing."""
        return map(self.chunk, range(len(self._rowids)))

    def chunk(self, number: int) -> Array:
        query = "SELECT checksum, data FROM chunks WHERE rowid = ?"
        row = self._connection.execute(query, [self._rowids[number]]).fetchone()
        expected, data = row or (None, None)
        if not isinstance(data, bytes) or checksum(data) != expected:
            raise sqlite3.DatabaseError(f"chunk {number} of {self.name} fails its checksum")
        self._verified.add(number)
        return self.shape.parse(data)

    def _slice(self, start: int, size: int) -> bytes:
        row_bytes, parts = self.shape.row_bytes, list[Any]()
        while size > 0:
            number, row = divmod(start, self.shape.chunk_rows)
            rows = min(size, self.shape.chunk_rows - row)
            if number in self._verified:
                rowid = self._rowids[number]
                with self._connection.blobopen("chunks", "data", rowid, readonly=True) as blob:
                    parts.append(blob[row * row_bytes : (row + rows) * row_bytes])
            else:
                parts.append(self.chunk(number)[row : row + rows].tobytes())
            start, size = start + rows, size - rows
        return b"".join(parts)

    @cached_property
    def _rowids(self) -> list[int]:
        query = "SELECT rowid FROM chunks WHERE name = ? ORDER BY number"
        rowids = [rowid for (rowid,) in self._connection.execute(query, [self.name])]
        if len(rowids) != -(-len(self) // self.shape.chunk_rows):
            raise sqlite3.DatabaseError(f"{self.name} has the wrong number of chunks")
        return rowids


class RaggedColumn:
    """Rows of unequal length: a column of values, and one of offsets into it."""

    def __init__(self, values: Column, offsets: Column) -> None:
        self.values = values
        self.offsets = offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Array) -> Ragged:
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        return Ragged(self.values.gather(starts, sizes), offsets_of(sizes))

    def between(self, start: int, stop: int) -> Ragged:
        offsets = self.offsets[start : stop + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])


class Strings(RaggedColumn):
    """UTF-8 strings, each ended by a NUL. An erased one is all spaces."""

    # Searching the bytes this often takes as long as building a dictionary.
    _SEARCHES = 100

    def __getitem__(self, row: int) -> str:
        start, stop = self.offsets[row : row + 2].tolist()
        return str(self.values[start : stop - 1], "utf-8", "replace")

    def at(self, rows: Array) -> list[str]:
        return _split(self.take(rows).values)

    def part(self, start: int, stop: int) -> list[str]:
        return _split(self.between(start, stop).values)

    def all(self) -> list[str]:
        return self._strings

    def find(self, text: str) -> int | None:
        """Return the row of a string that the column holds at most once."""
        self._SEARCHES -= 1
        if self._SEARCHES < 0:
            return self._rows.get(text)
        place = self._bytes.find(b"\0%b\0" % text.encode(errors="replace"))
        return None if place < 0 or "\0" in text else self._bytes.count(b"\0", 0, place)

    @cached_property
    def _bytes(self) -> bytes:
        return b"".join([b"\0", *(chunk.data for chunk in self.values.chunks())])

    @cached_property
    def _strings(self) -> list[str]:
        return self._bytes.decode().split("\0")[1:-1]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self._strings, count()))


def _split(strings: Array) -> list[str]:
    return strings.tobytes().decode().split("\0")[:-1]
