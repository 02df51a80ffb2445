"""Tables and columns, written through sqlite-utils."""

import json
import sqlite3
from itertools import pairwise
from typing import Any

import numpy as np
from sqlite_utils import Database

from lsi.linalg.arrays import Array, Ragged, offsets_of, ranges, run_starts
from lsi.settings import APPLICATION_ID
from lsi.store import FORMAT
from lsi.store.catalog import TABLES, Catalog, storable
from lsi.store.columns import Column, Shape, checksum
from lsi.store.snapshot import Snapshot

STRINGS = "ids", "titles", "fields", "sections", "texts", "words", "stems"
# Vectors are not here: their type and width depend on the fit.
_TYPES = {
    **dict.fromkeys(STRINGS, "u1"),
    **{f"{name}.offsets": "<i8" for name in (*STRINGS, "tokens", "postings", "added_postings")},
    "files": "<i4", "rows": "<i4", "alive": "?", "first_passages": "<i4",
    "starts": "<i4", "lines": "<i4", "tokens": "<i4", "title_lengths": "u1", "lengths": "<u2",
    "vector_lengths": "<f4", "norms": "<f4",
    "word_terms": "<i4", "word_uses": "<u4", "is_stop": "?", "term_rows": "<i4",
    "row_weights": "<f4",
    "postings.passages": "<i4", "postings.counts": "u1",
    "added_postings.passages": "<i4", "added_postings.counts": "u1",
}  # fmt: skip


class Writer:
    """Changes a file inside its caller's transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = Database(connection, execute_plugins=False)
        self._shapes: dict[str, Shape] = {}
        if self._db.table_names():
            rows = self._db.execute("SELECT * FROM arrays")
            self._shapes = {name: Shape(*shape) for name, *shape in rows}
        else:
            self._create()

    def _create(self) -> None:
        db = self._db
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
        db.create_table("meta", {"key": str, "value": str}, pk="key")
        db.create_table("arrays", {"name": str, "dtype": str, "width": int, "length": int})
        chunks = {"name": str, "number": int, "checksum": int, "data": bytes}
        db.create_table("chunks", chunks, pk=("name", "number"))
        for table, row in TABLES.items():
            db.create_table(table, row.__annotations__, pk="id" if "id" in row._fields else None)
        for name, dtype in _TYPES.items():
            self.declare(name, dtype)
            if name.endswith(".offsets") or name == "first_passages":
                self.append(name, np.zeros(1))

    def declare(self, name: str, dtype: str, width: int | None = None) -> None:
        self._shapes[name] = Shape(dtype, width, 0)

    def column(self, name: str) -> Column:
        """Read a column as it stands now."""
        return Column(self._db.conn, name, self._shapes[name])

    def snapshot(self) -> Snapshot:
        """Read the file as it stands now. A column is good until it is next written."""
        self.finish()
        return Snapshot(self._db.conn, "")

    def clear(self, name: str) -> None:
        self._db.table("chunks").delete_where("name = ?", [name])
        self._shapes[name] = self._shapes[name]._replace(length=0)

    def append(self, name: str, rows: Any) -> None:
        shape = self._shapes[name]
        rows = np.ascontiguousarray(rows, shape.dtype)
        if not len(rows):
            return
        number, filled = divmod(shape.length, shape.chunk_rows)
        room = -filled % shape.chunk_rows
        if room:
            self._put(name, number, np.concatenate([self.column(name).chunk(number), rows[:room]]))
            number += 1
        for place, start in enumerate(range(room, len(rows), shape.chunk_rows), number):
            self._put(name, place, rows[start : start + shape.chunk_rows])
        self._shapes[name] = shape._replace(length=shape.length + len(rows))

    def replace(self, name: str, rows: Array) -> None:
        self.clear(name)
        self.append(name, rows)

    def append_ragged(self, name: str, rows: Ragged) -> None:
        self.append(f"{name}.offsets", rows.offsets[1:] + self._shapes[name].length)
        self.append(name, rows.values)

    def append_strings(self, name: str, strings: list[bytes] | list[str]) -> None:
        """No string may hold a NUL."""
        if not strings:
            return
        parts: list[Any] = strings
        is_text = isinstance(parts[0], str)
        data = "\0".join([*parts, ""]).encode() if is_text else b"\0".join([*parts, b""])
        values = np.frombuffer(data, np.uint8)
        offsets = np.r_[0, np.flatnonzero(values == 0) + 1]
        assert len(offsets) == len(strings) + 1, f"a NUL in {name}"
        self.append_ragged(name, Ragged(values, offsets))

    def overwrite(self, name: str, rows: Array, values: Any) -> None:
        """Set some rows, given in rising order, and rewrite only the chunks that hold them."""
        column = self.column(name)
        numbers, places = np.divmod(rows, column.shape.chunk_rows)
        values = np.broadcast_to(values, (len(rows), *column.shape.row))
        for start, stop in pairwise([*run_starts(numbers), len(rows)]):
            chunk = column.chunk(numbers[start]).copy()
            chunk[places[start:stop]] = values[start:stop]
            self._put(name, int(numbers[start]), chunk)

    def erase(self, name: str, rows: Array) -> None:
        """Blank some rows of a ragged column: numbers with zeros, strings with spaces."""
        offsets, is_text = self.column(f"{name}.offsets"), name in STRINGS
        starts = offsets[rows]
        places = ranges(starts, offsets[rows + 1] - starts - is_text)
        self.overwrite(name, places, ord(" ") if is_text else 0)

    def append_passage_counts(self, sizes: list[int]) -> None:
        """Note how many passages each of the next documents has, before their texts come."""
        passages = self._shapes["texts.offsets"].length - 1
        self.append("first_passages", offsets_of(np.array(sizes))[1:] + passages)

    def set_meta(self, **entries: Any) -> None:
        rows = [{"key": key, "value": json.dumps(value)} for key, value in entries.items()]
        self._db.table("meta").insert_all(rows, replace=True)

    def set_catalog(self, catalog: Catalog) -> None:
        """Write the rows that differ."""
        old = Catalog.read(self._db.conn).rows()
        for table, rows in catalog.rows().items():
            names = TABLES[table]._fields
            gone, new = old[table] - rows, rows - old[table]
            if gone and "id" in names:
                delete = f"DELETE FROM {table} WHERE id = ?"
                self._db.conn.executemany(delete, [(row.id,) for row in gone])
            elif gone:
                self._db.table(table).delete_where()
                new = rows
            insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})"
            self._db.conn.executemany(insert, (tuple(map(storable, row)) for row in sorted(new)))

    def finish(self) -> None:
        """Record every column's shape."""
        self._db.table("arrays").delete_where()
        rows = [{"name": name, **shape._asdict()} for name, shape in self._shapes.items()]
        self._db.table("arrays").insert_all(rows)

    def _put(self, name: str, number: int, rows: Array) -> None:
        data = rows.reshape(-1).view(np.uint8).data
        self._db.execute(
            "REPLACE INTO chunks VALUES (?, ?, ?, ?)", [name, number, checksum(data), data]
        )
