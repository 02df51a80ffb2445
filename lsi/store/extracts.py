"""Text from slow parsers, kept beside the index until the run that needs it has finished."""

import json
import os
import sqlite3
from contextlib import suppress
from itertools import starmap
from pathlib import Path

from lsi.document import Document, Section
from lsi.store.reader import connect
from lsi.store.transactions import create_private, side_path


class Extracts:
    """A cache: if it is damaged or cannot be written, files are simply read again."""

    def __init__(self, index: str) -> None:
        self._path = side_path(index, "extracts")
        self._connection: sqlite3.Connection | None = None

    def has(self, key: str) -> bool:
        with suppress(OSError, sqlite3.Error):
            return os.path.exists(self._path) and bool(
                self._open().execute("SELECT 1 FROM extracts WHERE key = ?", [key]).fetchone()
            )
        return False

    def get(self, key: str) -> list[Document]:
        [(stored,)] = self._open().execute("SELECT documents FROM extracts WHERE key = ?", [key])
        return [
            Document(id, text, title, fields, tuple(starmap(Section, sections)), row)
            for id, text, title, fields, sections, row in json.loads(stored)
        ]

    def put(self, key: str, documents: list[Document]) -> None:
        rows = [[d.id, d.text, d.title, d.fields, d.sections, d.row] for d in documents]
        with suppress(OSError, sqlite3.Error):
            self._open().execute("REPLACE INTO extracts VALUES (?, ?)", [key, json.dumps(rows)])

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def discard(self) -> None:
        self.close()
        for path in self._path, f"{self._path}-journal":
            Path(path).unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection:
        if not self._connection:
            create_private(self._path)
            self._connection = connect(self._path, "rw")
            self._connection.executescript(
                "PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS extracts (key TEXT PRIMARY KEY, documents TEXT)"
            )
        return self._connection
