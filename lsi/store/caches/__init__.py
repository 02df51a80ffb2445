"""The writer's caches, which spare it slow parsers and OCR. Each is a database beside the index."""

import os
import sqlite3
from pathlib import Path

from lsi.store.memory import MEMORY, Memory
from lsi.store.reader import connect
from lsi.store.transactions import create_private, side_path


class SideDatabase:
    """A private file beside the index or, if that has no file, in memory."""

    def __init__(self, index: str, purpose: str, schema: str) -> None:
        self._path = None if isinstance(index, Memory) else side_path(index, purpose)
        self._schema = schema
        self._connection: sqlite3.Connection | None = None

    def exists(self) -> bool:
        return self._path is not None and os.path.exists(self._path)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def discard(self) -> None:
        self.close()
        for path in (self._path, f"{self._path}-journal") if self._path else ():
            Path(path).unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection:
        if not self._connection:
            if self._path:
                create_private(self._path)
                self._connection = connect(self._path, "rw")
            else:
                self._connection = sqlite3.connect(MEMORY, check_same_thread=False)
            self._connection.executescript(self._schema)
        return self._connection
