"""Opening an index to read it."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lsi.errors import IndexFileError
from lsi.settings import APPLICATION_ID
from lsi.store import FORMAT
from lsi.store.memory import MEMORY, Memory
from lsi.store.snapshot import Snapshot
from lsi.uris import sqlite_uri

DEFAULT_PATH = Path("index", "lsi.db")
# How long a reader waits for a commit, and a commit for readers.
BUSY_SECONDS = 120
# Columns do their own caching. A small page cache stays in the processor's, and scans faster.
_CACHED_PAGES = 64


def locate(path: str | os.PathLike[str] | None, look_upward: bool = True) -> Path | Memory:
    """Choose the index: the one given, LSI_INDEX, or the nearest default one."""
    if isinstance(path, Memory):
        return path
    if path := path or os.environ.get("LSI_INDEX"):
        return Memory() if os.fspath(path) == MEMORY else Path(path)
    if look_upward and not DEFAULT_PATH.exists():
        for folder in Path.cwd().parents:
            if (folder / DEFAULT_PATH).is_file():
                return folder / DEFAULT_PATH
    return DEFAULT_PATH


def real_path(path: Path | Memory) -> str:
    return path if isinstance(path, Memory) else os.path.realpath(path)


def connect(path: str, mode: str) -> sqlite3.Connection:
    uri = sqlite_uri(Path(path), mode)
    return sqlite3.connect(
        uri, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


class Reader:
    """Hands out the file's current state, to one thread at a time."""

    def __init__(self, path: Path | Memory) -> None:
        self._name = path
        self.path = real_path(path)
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._identity: object = None
        self._latest: Snapshot | None = None
        self._version: int | None = None  # SQLite's count of changes, when `_latest` was read

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Hold one state steady. It is the same object as last time if nothing has changed."""
        with self._lock:
            if self._latest and self._connection and self._connection.in_transaction:
                yield self._latest
                return
            try:
                try:
                    yield self._begin()
                finally:
                    if self._connection:
                        self._connection.rollback()
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                self.close()
                raise self._explain(error) from error

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self.disconnect()
            self._latest = None

    def disconnect(self) -> None:
        """Close the file, but keep what was loaded, for the next state to take over."""
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = self._identity = self._version = None

    def _begin(self) -> Snapshot:
        try:
            return self._read_state()
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
        # A writer was killed. Letting SQLite undo its work is the only write that a reader makes.
        self.close()
        with closing(connect(self.path, "rw")) as connection:
            connection.execute("PRAGMA application_id")
        return self._read_state()

    def _connect_to_memory(self, memory: Memory) -> sqlite3.Connection:
        if not memory.state:
            raise IndexFileError("Nothing has been indexed in memory. Give some documents.")
        if not self._connection or self._identity != memory.state:
            self.disconnect()
            self._connection, self._identity = memory.connect()
        return self._connection

    def _connect_to_file(self) -> sqlite3.Connection:
        try:
            status = os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            message = f"There is no index at {self._name}. Make one with: lsi index FOLDER"
            raise IndexFileError(message) from None
        # A refit puts a new file in the old one's place.
        if not self._connection or self._identity != (status.st_dev, status.st_ino):
            self.disconnect()
            if not os.path.isfile(self.path):
                raise self._foreign()
            self._connection = connect(self.path, "ro")
            self._connection.execute(f"PRAGMA cache_size = {_CACHED_PAGES}")
            self._identity = status.st_dev, status.st_ino
        return self._connection

    def _read_state(self) -> Snapshot:
        if isinstance(self.path, Memory):
            connection = self._connect_to_memory(self.path)
        else:
            connection = self._connect_to_file()
        connection.execute("BEGIN")
        (version,) = connection.execute("PRAGMA data_version").fetchone()
        if not self._latest or self._version != version:
            latest = self._checked(connection)
            if self._latest:
                latest.columns.inherit(self._latest.columns)
            self._latest, self._version = latest, version
        return self._latest

    def _checked(self, connection: sqlite3.Connection) -> Snapshot:
        application, format, page = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_size")
        )
        if application != APPLICATION_ID:
            raise self._foreign()
        if format > FORMAT:
            raise IndexFileError(
                f"{self._name} was written by a newer version of lsi (format {format}). "
                "Upgrade lsi to open it."
            )
        if not isinstance(self.path, Memory) and os.path.getsize(self.path) % page:
            raise sqlite3.DatabaseError("it is cut off")
        try:
            return Snapshot(connection, self.path)
        except (KeyError, TypeError, ValueError) as error:
            raise sqlite3.DatabaseError(f"missing or garbled: {error}") from error

    def _foreign(self) -> IndexFileError:
        return IndexFileError(
            f"{self._name} is not an lsi index. Choose another file with --index."
        )

    def _explain(self, error: Exception) -> IndexFileError:
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind == sqlite3.SQLITE_NOTADB:
            return self._foreign()
        if kind == sqlite3.SQLITE_BUSY:
            return IndexFileError(f"Another program keeps {self._name} locked. Try again later.")
        if kind in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR):
            return IndexFileError(f"Cannot open {self._name}: {error}. Check its permissions.")
        return IndexFileError(
            f"{self._name} is damaged or cut off ({error}). "
            "Restore a copy, or delete it and run lsi index again."
        )
