"""Text from slow parsers, kept beside the index until the run that needs it has finished."""

import json
import sqlite3
from contextlib import suppress
from itertools import starmap
from typing import TypeVar

from lsi.document import Cause, Document, Section, Skipped
from lsi.store.caches import SideDatabase

T = TypeVar("T")
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS extracts (key TEXT PRIMARY KEY, documents TEXT);
"""


class Extracts(SideDatabase):
    """A cache: if it is damaged or cannot be written, files are simply read again."""

    def __init__(self, index: str) -> None:
        super().__init__(index, "extracts", _SCHEMA)

    def has(self, key: str) -> bool:
        query = "SELECT 1 FROM extracts WHERE key = ?"
        with suppress(OSError, sqlite3.Error):
            return self.exists() and bool(self._open().execute(query, [key]).fetchone())
        return False

    def get(self, key: str) -> list[Document | Skipped]:
        [(stored,)] = self._open().execute("SELECT documents FROM extracts WHERE key = ?", [key])
        rows, parts = json.loads(stored)
        documents = [
            Document(id, text, title, fields, tuple(starmap(Section, sections)), row)
            for id, text, title, fields, sections, row in rows
        ]
        return [*documents, *(Skipped(path, reason, Cause.PART) for path, reason, _ in parts)]

    def put(self, key: str, items: list[T]) -> list[T]:
        """Keep what a file gave if it was read to its end with no remark, and hand it back."""
        documents = [item for item in items if isinstance(item, Document)]
        parts = [item for item in items if isinstance(item, Skipped) and item.cause is Cause.PART]
        if len(documents) + len(parts) == len(items):
            rows = [[d.id, d.text, d.title, d.fields, d.sections, d.row] for d in documents]
            with suppress(OSError, sqlite3.Error):
                stored = json.dumps([rows, parts])
                self._open().execute("REPLACE INTO extracts VALUES (?, ?)", [key, stored])
        return items
