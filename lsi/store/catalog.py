"""What an index knows about where its documents came from."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, starmap
from typing import Any, NamedTuple

from xxhash import xxh3_128_hexdigest

from lsi.store.roots import file_id

# The file of documents that came from a pipe or from a program, and the source of that file.
NO_FILE = NO_SOURCE = 0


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

    @property
    def modified(self) -> str:
        """The file's time in ISO form, on the local clock."""
        return datetime.fromtimestamp(min(max(self.mtime_ns // 10**9, 0), 2**34)).isoformat()


class Skip(NamedTuple):
    """Something left out: by the reader of `file`, or by the walk of `source` if `file` is 0.

    `cause` is a value of `Cause`. Format 1 has none.
    """

    source: int
    file: int
    path: str
    reason: str
    cause: str = ""


class Removal(NamedTuple):
    """Something that the user removed, in digests, since a name can be as private as a text.

    `place` stands for a file or folder. With a `record`, only that id in the file was removed.
    `text` recognises the record, or the file, under another id or name.
    """

    place: str
    record: str = ""
    text: str = ""
    source: int = NO_SOURCE


TABLES: dict[str, Any] = {
    "sources": Source,
    "files": KnownFile,
    "skipped": Skip,
    "removed": Removal,
}


@dataclass(frozen=True)
class Catalog:
    """Paths are relative to the index's root, as ids are."""

    sources: Mapping[str, Source] = field(default_factory=dict)
    files: Mapping[str, KnownFile] = field(default_factory=dict)
    skipped: frozenset[Skip] = frozenset()
    removed: frozenset[Removal] = frozenset()

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> "Catalog":
        files = read_rows(connection, "files")
        removed: Any = read_rows(connection, "removed")
        if connection.execute("PRAGMA user_version").fetchone() == (1,):
            removed = _removals_of_format_1(removed, files)
        return cls(
            {source.path: source for source in read_rows(connection, "sources")},
            {file.path: file for file in files},
            frozenset(read_rows(connection, "skipped")),
            frozenset(removed),
        )

    def rows(self) -> dict[str, set[Any]]:
        """Return the rows of each table."""
        parts: list[Any] = [self.sources.values(), self.files.values(), self.skipped, self.removed]
        return {table: set(rows) for table, rows in zip(TABLES, parts, strict=True)}


def _removals_of_format_1(rows: Collection[Any], files: Collection[KnownFile]) -> Iterator[Removal]:
    """Format 1 has the digest of a document's id, and the number that its file once had."""
    places = {file.id: digest(file.path) for file in files} if rows else {}
    known = set(places.values())
    for id, file, *_ in rows:
        if id in known or file not in places:  # a whole file's id is its path
            yield Removal(id)
        if id not in known:
            yield Removal(places.get(file, ""), id)


def read_rows(connection: sqlite3.Connection, table: str, id: int | None = None) -> list[Any]:
    where = "?1 IS NULL" if id is None else "id = ?1"
    rows, kind = connection.execute(f"SELECT * FROM {table} WHERE {where}", [id]), TABLES[table]
    found = rows.fetchall()
    if bytes in set(map(type, chain.from_iterable(found))):
        found = [tuple(map(_loaded, row)) for row in found]
    return list(starmap(kind, found))


def storable(value: Any) -> Any:
    """A file name that is not valid Unicode is stored as its bytes."""
    return os.fsencode(value) if isinstance(value, str) and not value.isprintable() else value


def _loaded(value: Any) -> Any:
    return os.fsdecode(value) if isinstance(value, bytes) else value


def read_meta(connection: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in connection.execute("SELECT * FROM meta")}


def digest(name: str) -> str:
    return xxh3_128_hexdigest(file_id(name).encode())


def stamp(path: str) -> tuple[int, int]:
    """Return a file's size and time. A database in WAL mode commits to a log, which counts too."""
    status = os.stat(path)
    size, mtime_ns = status.st_size, status.st_mtime_ns
    with suppress(OSError):
        if (log := os.stat(f"{path}-wal")).st_size:
            return size + log.st_size, max(mtime_ns, log.st_mtime_ns)
    return size, mtime_ns
