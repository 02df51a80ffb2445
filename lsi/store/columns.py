"""Arrays that live in the file as chunks, and are read only as far as they are needed."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import count
from typing import Any, Literal

import numpy as np
from xxhash import xxh3_64_intdigest

from lsi.linalg.arrays import Array, Ragged, offsets_of, ranges
from lsi.store.chunks import Shape, checksum
from lsi.store.schema import layouts
from lsi.text.strings import unpack

# The cost of fetching one slice, in bytes of a bulk read. A packed one costs its whole chunk.
# A column is loaded once its slices have cost as much as that: at most twice the best in hindsight.
_SLICE_COST = 2**16
# A column of more bytes than this stays on disk, however often it is sliced.
_MOST_LOADED = 2**28
# Up to this many rows of a packed chunk are put together byte by byte.
_FEW_ROWS = 500
# Up to this many runs of rows, or strings, are copied one by one, which is quicker than in bulk.
_FEW_RUNS, _FEW_STRINGS = 16, 64
# Strings of a greater mean size than this, in bytes, are always copied one by one.
_LONG_STRING = 100

Conversion = Callable[[Array], Array]


class Column:
    """Indexed like a NumPy array, by a row, a slice or an array of rows."""

    def __init__(self, connection: sqlite3.Connection, name: str, shape: Shape) -> None:
        self._connection = connection
        self.name = name
        self.shape = shape
        # An index without words has vectors of no dimensions, whose chunks show no length.
        self._loaded = np.zeros((shape.length, 0), shape.dtype) if shape.width == 0 else None
        # What was loaded, by its conversion, each with the checksums of the chunks that it is from.
        self._kept: dict[Conversion, tuple[Array, list[int]]] = {}
        self._verified: set[int] = set()
        self._last: tuple[int, Array] | None = None
        size = shape.length * shape.row_bytes
        self._credit = size if size <= _MOST_LOADED else float("inf")

    def __len__(self) -> int:
        return self.shape.length

    def __getitem__(self, rows: Any) -> Any:
        if type(rows) is np.ndarray and rows.ndim:
            return self.take(rows)
        if self._loaded is not None:
            return self._loaded[rows]
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            return self.gather(np.array([start]), np.array([max(stop - start, 0)]))
        return self[rows : rows + 1][0]

    def take(self, rows: Array) -> Array:
        """Copy some rows. For wide ones this is twice as quick as indexing."""
        if self._loaded is None:
            return self.gather(rows, np.ones_like(rows))
        return self._loaded.take(rows, axis=0)

    def gather(self, starts: Array, sizes: Array) -> Array:
        """Concatenate some runs of rows, in a new array."""
        if self._loaded is None:
            self._credit -= len(starts) * (
                self.shape.chunk_bytes if self.shape.packed else _SLICE_COST
            )
            if self._credit > 0 or not len(starts):
                order = starts.argsort().tolist()  # so that each chunk is decoded once
                slices = {run: self._slice(int(starts[run]), int(sizes[run])) for run in order}
                data = bytearray().join(slices[run] for run in range(len(order)))
                return np.frombuffer(data, self.shape.dtype).reshape(sizes.sum(), *self.shape.row)
        loaded = self.all()
        if len(starts) > _FEW_RUNS or not len(starts):
            return loaded.take(ranges(starts, sizes), axis=0)
        bounds = zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
        return np.concatenate([loaded[start:stop] for start, stop in bounds])

    def all(self) -> Array:
        """Load the whole column, and keep it."""
        if self._loaded is None:
            self._loaded = self.converted(np.asarray, "C")
        return self._loaded

    def converted(self, convert: Conversion, order: Literal["C", "F"]) -> Array:
        """Load the column through a function of each chunk. Chunks that are kept are not read."""
        query = "SELECT checksum FROM chunks WHERE name = ? ORDER BY number"
        checksums = [number for (number,) in self._connection.execute(query, [self.name])]
        rows, known = self._kept.get(convert, (None, []))
        if rows is None or known != checksums or len(rows) != len(self):
            old, rows = rows, np.empty((len(self), *self.shape.row), self.shape.dtype, order)
            for number in range(len(self._rowids)):
                part = slice(number * self.shape.chunk_rows, (number + 1) * self.shape.chunk_rows)
                if old is not None and known[number : number + 1] == [checksums[number]]:
                    rows[part] = old[part]
                else:
                    rows[part] = convert(self.chunk(number))
            rows.flags.writeable = False
            self._kept[convert] = rows, checksums
        return rows

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    def keeps(self, convert: Conversion) -> bool:
        return convert in self._kept

    def inherit(self, earlier: "Column") -> None:
        """Take over what the same column had loaded before the file was changed."""
        if earlier.shape._replace(length=len(self)) == self.shape:
            self._kept = earlier._kept.copy()
            if self.keeps(np.asarray):
                self._credit = 0

    def chunks(self) -> Iterator[Array]:
        """Stream the column, and keep nothing."""
        return map(self.chunk, range(len(self._rowids)))

    def chunk(self, number: int) -> Array:
        if self.shape.width == 0:
            return self.all()[number * self.shape.chunk_rows :][: self.shape.chunk_rows]
        return self.shape.assemble(self._read(number))

    def _read(self, number: int) -> Array:
        query = "SELECT checksum, data FROM chunks WHERE rowid = ?"
        row = self._connection.execute(query, [self._rowids[number]]).fetchone()
        expected, data = row or (None, None)
        if not isinstance(data, bytes) or checksum(data) != expected:
            raise sqlite3.DatabaseError(f"chunk {number} of {self.name} fails its checksum")
        self._verified.add(number)
        return self.shape.decompress(data)

    def _slice(self, start: int, size: int) -> bytes:
        row_bytes, chunk_rows, parts = self.shape.row_bytes, self.shape.chunk_rows, list[Any]()
        while size > 0:
            number, row = divmod(start, chunk_rows)
            rows = min(size, chunk_rows - row)
            if number in self._verified and not self.shape.packed:
                rowid = self._rowids[number]
                with self._connection.blobopen("chunks", "data", rowid, readonly=True) as blob:
                    parts.append(blob[row * row_bytes : (row + rows) * row_bytes])
            else:
                if not self._last or self._last[0] != number:
                    self._last = number, self._read(number)
                part = self._last[1][row : row + rows]
                parts.append((part if rows < _FEW_ROWS else self.shape.assemble(part)).tobytes())
            start, size = start + rows, size - rows
        return b"".join(parts)

    @cached_property
    def _rowids(self) -> list[int]:
        query = "SELECT rowid FROM chunks WHERE name = ? ORDER BY number"
        rowids = [rowid for (rowid,) in self._connection.execute(query, [self.name])]
        if len(rowids) != -(-len(self) // self.shape.chunk_rows):
            raise sqlite3.DatabaseError(f"{self.name} has the wrong number of chunks")
        return rowids


class MemoryColumn(Column):
    """A column that is not in the file."""

    def __init__(self, rows: Array) -> None:
        self.shape = Shape(rows.dtype.str, rows.shape[1] if rows.ndim > 1 else None, len(rows))
        self._loaded, self._kept = rows, {}

    def converted(self, convert: Conversion, order: Literal["C", "F"]) -> Array:
        return np.asarray(convert(self.all()), order=order)

    def chunks(self) -> Iterator[Array]:
        yield self.all()


class RaggedColumn:
    """Rows of unequal length: a column of values, and one of offsets into it."""

    def __init__(self, values: Column, offsets: Column) -> None:
        self.values = values
        self.offsets = offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def is_loaded(self) -> bool:
        return self.values.is_loaded and self.offsets.is_loaded

    def take(self, rows: Array) -> Ragged:
        if self.is_loaded and len(rows) > _FEW_RUNS:
            return Ragged(self.values.all(), self.offsets.all()).take(rows)
        starts, stops = self.offsets.take(np.concatenate([rows, rows + 1])).reshape(2, -1)
        sizes = stops - starts
        return Ragged(self.values.gather(starts, sizes), offsets_of(sizes))

    def between(self, start: int, stop: int) -> Ragged:
        offsets = self.offsets[start : stop + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])


class Strings(RaggedColumn):
    """UTF-8 strings, each ended by a NUL. An erased one is all spaces.

    `keys` has each string's XXH3-64, if the file keeps those. They are quicker to search.
    """

    # Building a dictionary of the strings takes as long as this many searches.
    _SEARCHES_PER_DICTIONARY = 100

    def __init__(self, values: Column, offsets: Column, keys: Column | None) -> None:
        super().__init__(values, offsets)
        self._keys = keys
        self._searches = 0

    def __getitem__(self, row: int) -> str:
        start, stop = self.offsets[row : row + 2].tolist()
        return str(self.values[start : max(stop - 1, start)], "utf-8", "replace")

    def at(self, rows: Array) -> list[str]:
        if "_strings" in vars(self):
            return list(map(self._strings.__getitem__, rows.tolist()))
        are_long = len(self.values) > _LONG_STRING * len(self)
        if self.is_loaded and (are_long or len(rows) <= _FEW_STRINGS):
            data, offset = self.values.all().data, self.offsets.all().item
            return [str(data[offset(row) : offset(row + 1) - 1], "utf-8") for row in rows.tolist()]
        return unpack(self.take(rows))

    def part(self, start: int, stop: int) -> list[str]:
        return unpack(self.between(start, stop))

    def all(self) -> list[str]:
        return self._strings

    def find(self, text: str) -> int | None:
        """Return the row of a string that the column holds at most once."""
        self._searches += 1
        if self._searches > self._SEARCHES_PER_DICTIONARY:
            return self._rows.get(text)
        wanted = text.encode(errors="replace")
        if self._keys:
            matches = self._keys.all() == xxh3_64_intdigest(wanted)
            return row if matches[row := int(matches.argmax())] else None
        place = self._bytes.find(b"\0%b\0" % wanted)
        return None if place < 0 or "\0" in text else self._bytes.count(b"\0", 0, place)

    @cached_property
    def _bytes(self) -> bytes:
        return b"\0" + self.values.all().data

    @cached_property
    def _strings(self) -> list[str]:
        return self._bytes.decode().split("\0")[1:-1] or [""] * len(self)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self._strings, count()))


class Columns(dict[str, Column]):
    """Every array of the schema, by name. One that the file lacks is read as zeros."""

    def __init__(self, connection: sqlite3.Connection, shapes: Mapping[str, Shape]) -> None:
        super().__init__({name: Column(connection, name, shape) for name, shape in shapes.items()})
        self.missing = {name: layout for name, layout in layouts() if name not in shapes}
        for name, layout in self.missing.items():
            rows = (len(self[layout.unit.value]) if layout.unit else 0) + bool(layout.divides)
            self[name] = MemoryColumn(np.zeros(rows, layout.dtype or "u1"))

    def inherit(self, earlier: "Columns") -> None:
        for name in self.keys() & earlier.keys():
            self[name].inherit(earlier[name])

    def ragged(self, name: str) -> RaggedColumn:
        return RaggedColumn(self[name], self[f"{name}.offsets"])

    def strings(self, name: str) -> Strings:
        keys = None if f"{name}.keys" in self.missing else self.get(f"{name}.keys")
        return Strings(self[name], self[f"{name}.offsets"], keys)


def read_shapes(connection: sqlite3.Connection) -> dict[str, Shape]:
    return {name: Shape(*shape) for name, *shape in connection.execute("SELECT * FROM arrays")}
