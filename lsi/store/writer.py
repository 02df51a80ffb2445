"""Writing tables and columns, inside the caller's transaction."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from sqlite_utils import Database

from lsi.linalg.arrays import Array, Ragged, ranges, run_starts
from lsi.settings import APPLICATION_ID
from lsi.store import FORMAT
from lsi.store.catalog import TABLES, Catalog, storable
from lsi.store.chunks import CHUNK_BYTES, Shape, checksum, padding
from lsi.store.columns import Column, read_shapes
from lsi.store.schema import COLUMNS, STRINGS, layouts
from lsi.store.snapshot import Snapshot
from lsi.text.strings import pack

# Given a chunk of the same size as the old one, SQLite writes only the pages that differ.
_PUT = """INSERT INTO chunks VALUES (:name, :number, :checksum, zeroblob(:padding), :data)
ON CONFLICT DO UPDATE SET checksum = :checksum, padding = zeroblob(:padding), data = :data"""


class Writer:
    """A column or snapshot that it hands out is good until that column is next written."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = Database(connection, execute_plugins=False)
        (self._page_bytes,) = connection.execute("PRAGMA page_size").fetchone()
        self._layouts = dict(layouts())
        # The rows of each array's last chunk, held back while more may come.
        self._tails: dict[str, Array] = {}
        self._shapes: dict[str, Shape] = {}
        if self._db.table_names():
            self._shapes = read_shapes(connection)
        else:
            self._create_tables()
        for name in self._layouts:
            if name not in self._shapes:
                self.clear(name)

    def _create_tables(self) -> None:
        db = self._db
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
        db.create_table("meta", {"key": str, "value": str}, pk="key")
        shape = {"dtype": str, "width": int, "length": int, "chunk_bytes": int, "packed": int}
        db.create_table("arrays", {"name": str, **shape})
        chunks = {"name": str, "number": int, "checksum": int, "padding": bytes, "data": bytes}
        db.create_table("chunks", chunks, pk=("name", "number"))
        for table, row in TABLES.items():
            db.create_table(table, row.__annotations__, pk="id" if "id" in row._fields else None)

    def length(self, name: str) -> int:
        return self._shapes[name].length

    def column(self, name: str) -> Column:
        self._flush(name)
        return Column(self._db.conn, name, self._shapes[name])

    def snapshot(self) -> Snapshot:
        self.finish()
        return Snapshot(self._db.conn, "")

    def clear(self, name: str) -> None:
        """Empty an array. One of offsets keeps its first, which is zero."""
        layout = self._layouts[name]
        self._db.table("chunks").delete_where("name = ?", [name])
        self._tails.pop(name, None)
        size = CHUNK_BYTES // 4 if layout.is_scattered else CHUNK_BYTES
        self._shapes[name] = Shape(layout.dtype or "u1", None, 0, size, layout.packed)
        if layout.divides:
            self.append(name, [0])

    def append(self, name: str, rows: Any, run: Callable[..., Iterable[Any]] = map) -> None:
        """Add rows to a column: strings or bytes without a NUL, a `Ragged`, or an array.

        `run` may share the compression among threads.
        """
        if name in COLUMNS and COLUMNS[name].kind == STRINGS and isinstance(rows, list):
            rows = pack(rows)
        if isinstance(rows, Ragged):
            self.append(f"{name}.offsets", rows.offsets[1:] + self.length(name))
            rows = rows.values
        shape = self._shapes[name]
        if not (self._layouts[name].dtype or shape.length):
            shape = self._shapes[name] = shape._replace(dtype=rows.dtype.str, width=rows.shape[1])
        rows = np.ascontiguousarray(rows, shape.dtype)
        if not len(rows):
            return
        size, length = shape.chunk_rows, shape.length + len(rows)
        first, filled = divmod(shape.length, size)
        parts = np.split(rows, range(size - filled, len(rows) + 1, size))
        if filled:
            tail = self._tails[name] if name in self._tails else self.column(name).chunk(first)
            parts[0] = np.concatenate([tail, parts[0]])
        self._tails[name] = parts.pop().copy()
        for number, data in enumerate(run(shape.encode, parts), first):
            self._put(name, number, data)
        self._shapes[name] = shape._replace(length=length)

    def replace(self, name: str, rows: Any) -> None:
        self.clear(name)
        self.append(name, rows)

    def overwrite(self, name: str, rows: Array, values: Any) -> None:
        """Set some rows of an array, given in rising order, in the chunks that hold them."""
        column = self.column(name)
        numbers, places = np.divmod(rows, column.shape.chunk_rows)
        values = np.broadcast_to(values, (len(rows), *column.shape.row))
        for start, stop in pairwise([*run_starts(numbers), len(rows)]):
            chunk = column.chunk(numbers[start]).copy()
            chunk[places[start:stop]] = values[start:stop]
            self._put(name, int(numbers[start]), column.shape.encode(chunk))

    def increment(self, name: str, rows: Array, amounts: Array) -> Array:
        """Add to some rows of an array, given in rising order. Return their new values."""
        values: Array = self.column(name)[rows] + amounts
        self.overwrite(name, rows, values)
        return values

    def erase(self, name: str, rows: Array) -> None:
        """Blank some rows of a column, given in rising order. Strings turn to spaces."""
        spec, is_text = COLUMNS[name], COLUMNS[name].kind == STRINGS
        if spec.blank is None or not len(rows):
            return
        if spec.kind.is_ragged:
            offsets = self.column(f"{name}.offsets")
            starts = offsets[rows]
            rows = ranges(starts, offsets[rows + 1] - starts - is_text)
        self.overwrite(name, rows[rows < self.length(name)], ord(" ") if is_text else spec.blank)

    def set_meta(self, **entries: Any) -> None:
        rows = [(key, json.dumps(value)) for key, value in entries.items()]
        self._db.conn.executemany("REPLACE INTO meta VALUES (?, ?)", rows)

    def set_catalog(self, catalog: Catalog) -> None:
        """Write the rows that differ.

        These rows lie in b-tree pages, where SQLite may have left copies. So a table that loses a
        string, such as the name of a file, is emptied, which zeroes its pages, and written anew.
        """
        old = Catalog.read(self._db.conn).rows()
        for table, rows in catalog.rows().items():
            names = TABLES[table]._fields
            gone, new = old[table] - rows, rows - old[table]
            if gone and ("id" not in names or _texts_in(gone) - _texts_in(new)):
                self._db.execute(f"DELETE FROM {table}")
                new = rows
            elif gone:
                delete = f"DELETE FROM {table} WHERE id = ?"
                self._db.conn.executemany(delete, [(row.id,) for row in gone])
            insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})"
            self._db.conn.executemany(insert, (tuple(map(storable, row)) for row in sorted(new)))

    def finish(self) -> None:
        """Write what was held back, and record every array's shape."""
        for name in list(self._tails):
            self._flush(name)
        self._db.execute("DELETE FROM arrays")
        rows = [(name, *shape) for name, shape in self._shapes.items()]
        self._db.conn.executemany("INSERT INTO arrays VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _flush(self, name: str) -> None:
        if len(tail := self._tails.pop(name, np.zeros(0))):
            shape = self._shapes[name]
            self._put(name, shape.length // shape.chunk_rows, shape.encode(tail))

    def _put(self, name: str, number: int, data: bytes | memoryview) -> None:
        chunk = {"checksum": checksum(data), "padding": padding(len(data), self._page_bytes)}
        self._db.conn.execute(_PUT, {"name": name, "number": number, "data": data, **chunk})


def _texts_in(rows: set[Any]) -> set[str]:
    return {value for row in rows for value in row if isinstance(value, str)}
