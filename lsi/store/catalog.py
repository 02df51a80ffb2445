"""What an index knows about where its documents came from."""

import json
import os
import sqlite3
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Source(NamedTuple):
    """A file or folder that the user named, and the options to read it with, as JSON."""

    id: int
    path: str
    options: str


class KnownFile(NamedTuple):
    """A file as it was when last read, and the version of the readers that read it."""

    id: int
    source: int
    path: str
    size: int
    mtime_ns: int
    reader: int


class Skip(NamedTuple):
    """Something left out: by the reader of `file`, or by the walk of `source` if `file` is 0."""

    source: int
    file: int
    path: str
    reason: str


class Removal(NamedTuple):
    """The hash of an id that the user removed, and the file that held it."""

    digest: str
    file: int


TABLES: dict[str, Any] = {
    "sources": Source,
    "files": KnownFile,
    "skipped": Skip,
    "removed": Removal,
}


@dataclass
class Catalog:
    """Paths are relative to the index's root, as ids are. Documents without a file have file 0."""

    sources: dict[str, Source] = field(default_factory=dict)
    files: dict[str, KnownFile] = field(default_factory=dict)
    skipped: set[Skip] = field(default_factory=set)
    removed: set[Removal] = field(default_factory=set)

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> "Catalog":
        return cls(
            {source.path: source for source in read_rows(connection, "sources")},
            {file.path: file for file in read_rows(connection, "files")},
            set(read_rows(connection, "skipped")),
            set(read_rows(connection, "removed")),
        )

    def rows(self) -> dict[str, set[Any]]:
        """Return the rows of each table."""
        parts: list[Any] = [self.sources.values(), self.files.values(), self.skipped, self.removed]
        return {table: set(rows) for table, rows in zip(TABLES, parts, strict=True)}


def read_rows(connection: sqlite3.Connection, table: str, id: int | None = None) -> list[Any]:
    query = f"SELECT * FROM {table} WHERE " + ("?1 IS NULL" if id is None else "id = ?1")
    rows = connection.execute(query, [id])
    return [TABLES[table]._make(map(_loaded, row)) for row in rows]


def storable(value: Any) -> Any:
    """A file name that is not valid Unicode is stored as its bytes."""
    return os.fsencode(value) if isinstance(value, str) and not value.isprintable() else value


def _loaded(value: Any) -> Any:
    return os.fsdecode(value) if isinstance(value, bytes) else value


def read_meta(connection: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in connection.execute("SELECT * FROM meta")}
