"""The text of pages that OCR has read, kept beside the index so that none is read twice."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from lsi.store.caches import SideDatabase
from lsi.store.catalog import digest
from lsi.store.snapshot import Snapshot

# `state` is what the file was in the index when the page was last found to be a part of it.
_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS pages (
        digest TEXT, file BLOB, state TEXT, text TEXT, PRIMARY KEY (digest, file));
    CREATE INDEX IF NOT EXISTS files ON pages (file, state);
"""
_WORD = re.compile(r"\w+")


class Recognised(SideDatabase):
    """A cache: if it is damaged or cannot be written, pages are simply recognised again."""

    def __init__(self, index: str, name_of: Callable[[str], str]) -> None:
        """`name_of` turns a file's path into its name in the catalog."""
        super().__init__(index, "ocr", _SCHEMA)
        self._name_of = name_of

    def recall(self, path: str, key: str) -> str | None:
        with suppress(OSError, sqlite3.Error):
            query = "SELECT text FROM pages WHERE digest = ? LIMIT 1"
            for (text,) in self._open().execute(query, [key]).fetchall():
                self.keep(path, key, text)  # The file may be a copy, or have a new name.
                return str(text)
        return None

    def keep(self, path: str, key: str, text: str) -> None:
        with suppress(OSError, sqlite3.Error):
            row = key, os.fsencode(self._name_of(path)), text
            self._open().execute("INSERT OR IGNORE INTO pages VALUES (?, ?, '', ?)", row)

    def prune(self, snapshot: Snapshot) -> None:
        """Erase each page that has a word which its file's documents no longer have.

        That covers a file or a mail that was removed, a page that was replaced, and text that was
        refused as a secret. It relies on the index alone, so the next run makes up for a crash.
        """
        try:
            is_needed = self._prune(self._open(), snapshot)
        except sqlite3.Error:
            is_needed = False
        if not is_needed:
            self.discard()

    def _prune(self, pages: sqlite3.Connection, snapshot: Snapshot) -> bool:
        files = snapshot.documents.files.all()
        alive = np.flatnonzero(snapshot.documents.alive.all())
        alive = alive[np.argsort(files[alive], kind="stable")]
        owners, catalog, erased = files[alive], snapshot.catalog(), 0
        options = {source.id: source.options for source in catalog.sources.values()}
        pages.execute("BEGIN")
        for name, checked in pages.execute("SELECT DISTINCT file, state FROM pages").fetchall():
            if not (file := catalog.files.get(os.fsdecode(name))):
                erased += pages.execute("DELETE FROM pages WHERE file = ?", [name]).rowcount
                continue
            own = alive[np.searchsorted(owners, file.id) : np.searchsorted(owners, file.id + 1)]
            if checked != (state := digest(f"{file[3:]} {options.get(file.source)} {len(own)}")):
                held = " ".join(snapshot.document(number).text for number in own.tolist())
                words = set(_WORD.findall(held))
                rows = pages.execute("SELECT rowid, text FROM pages WHERE file = ?", [name])
                gone = [[row] for row, text in rows if not _is_held(text, held, words)]
                erased += pages.executemany("DELETE FROM pages WHERE rowid = ?", gone).rowcount
                pages.execute("UPDATE pages SET state = ? WHERE file = ?", [state, name])
        pages.execute("COMMIT")
        if erased > 0:
            pages.execute("VACUUM")  # SQLite can leave a copy of a row's start in a b-tree page.
        return bool(pages.execute("SELECT 1 FROM pages").fetchone())


def _is_held(page: str, text: str, words: set[str]) -> bool:
    """A word that a line end broke is only a part of one in the text."""
    return all(word in words or word in text for word in _WORD.findall(page))
