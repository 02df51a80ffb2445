"""The two ways to change an index, both all or nothing, and the folder and lock that they need."""

import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from lsi.errors import IndexFileError, UsageError
from lsi.store.chunks import PAGE_BYTES
from lsi.store.memory import MEMORY, Memory
from lsi.store.reader import DEFAULT_PATH, Reader, connect

if TYPE_CHECKING:
    from lsi.store.writer import Writer

_PRIVATE = 0o600
# How long a writer waits for another.
_LOCK_SECONDS = 3600
_SYNC_SECONDS = 0.2
_ERASING = "PRAGMA secure_delete = ON"


def side_path(index: str, purpose: str) -> str:
    """Name a file that a writer keeps beside the index."""
    return f"{index}-lsi-{purpose}"


def files_of(index: str) -> set[str]:
    """Name the index, each file that a writer may keep beside it, and SQLite's logs of them."""
    purposes = "lock", "owner", "draft", "extracts", "ocr"
    paths = index, *(side_path(index, purpose) for purpose in purposes)
    return {path + log for path in paths for log in ("", "-journal", "-wal", "-shm")}


@contextmanager
def folder_for(path: Path | Memory) -> Iterator[None]:
    """Make the index's folder, and leave none behind if no index comes of it."""
    if isinstance(path, Memory):
        yield
        return
    missing = [folder for folder in path.absolute().parents if not folder.exists()]
    is_new = not path.exists()
    with _write_errors(str(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for folder in missing:
                folder.rmdir()
        # An interrupted run leaves the text that it had extracted, which git must not see either.
        if path == DEFAULT_PATH and is_new and any(path.parent.glob("lsi.db*")):
            ignore = path.with_name(".gitignore")
            rules = ignore.read_bytes().splitlines() if ignore.exists() else [b"/.gitignore"]
            if b"/lsi.db*" not in rules:
                ignore.write_bytes(b"\n".join([*rules, b"/lsi.db*", b""]))


@contextmanager
def writer_lock(index: str, note: Callable[[str], object]) -> Iterator[None]:
    """Be the only writer. The operating system frees the lock of a writer that dies."""
    if isinstance(index, Memory):
        with index.writing:
            yield
        return
    path = Path(side_path(index, "lock"))
    lock = FileLock(path, mode=_PRIVATE)
    with _write_errors(index):
        try:
            lock.acquire(timeout=0)
        except Timeout:
            holder = "another process"
            with suppress(OSError, ValueError):
                holder = f"process {int(Path(side_path(index, 'owner')).read_text())}"
            note(f"Waiting for {holder}, which is writing {index}.")
            try:
                lock.acquire(timeout=_LOCK_SECONDS)
            except Timeout:
                raise IndexFileError(f"{holder} still holds {index}. Stop it, or wait.") from None
    try:
        with _write_errors(index):
            _clear_leftovers(index)
            Path(side_path(index, "owner")).write_text(str(os.getpid()))
        yield
    finally:
        _clear_leftovers(index)
        with suppress(OSError):  # Windows removes it on release
            path.unlink()
        lock.release()


def _clear_leftovers(index: str) -> None:
    for purpose in "draft", "draft-journal", "owner":
        Path(side_path(index, purpose)).unlink(missing_ok=True)


def clear_journal(index: str) -> None:
    """Remove a journal with nothing to undo. Call it as the writer, after reading the index."""
    if not isinstance(index, Memory):
        Path(f"{index}-journal").unlink(missing_ok=True)


def create_private(path: str) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, _PRIVATE))


@contextmanager
def _draft_of(index: str) -> Iterator[str]:
    """Name an empty file, which afterwards takes the index's place."""
    draft = side_path(index, "draft")
    create_private(draft)
    with _syncing(draft):
        yield draft
    try:
        if os.path.exists(index) and os.path.getsize(index):
            _copy_access(index, draft)
        _empty_log(index)
        for suffix in "-wal", "-shm":  # SQLite would take them for the new file's
            Path(index + suffix).unlink(missing_ok=True)
        os.replace(draft, index)
    except OSError:
        # Only root can give a file away, and Windows replaces no file that a reader has open.
        with closing(connect(draft, "ro")) as new, closing(connect(index, "rw")) as old:
            new.backup(old)
        _empty_log(index)
    with suppress(OSError):  # not every system can sync a folder
        _sync(os.path.dirname(index), os.O_RDONLY)


def _copy_access(old: str, new: str) -> None:
    """Give a file another's owner, group, mode and access lists."""
    theirs, ours = os.stat(old), os.stat(new)
    if (theirs.st_uid, theirs.st_gid) != (ours.st_uid, ours.st_gid):
        os.chown(new, theirs.st_uid, theirs.st_gid)
    shutil.copystat(old, new)
    os.utime(new)


@contextmanager
def _syncing(path: str) -> Iterator[None]:
    """Send a file to the disk while it grows, which leaves little to wait for at the end."""
    done = Event()

    def keep_syncing() -> None:
        while not done.wait(_SYNC_SECONDS):
            _sync(path, os.O_RDWR)

    with ThreadPoolExecutor(1) as thread:
        syncing = thread.submit(keep_syncing)
        try:
            yield
        finally:
            done.set()
    syncing.result()
    _sync(path, os.O_RDWR)


def _sync(path: str, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _empty_log(index: str) -> None:
    """If another program switched the index to WAL, dropped text stays until a checkpoint."""
    if os.path.exists(f"{index}-wal"):
        with closing(connect(index, "rw")) as connection:
            is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise IndexFileError(
                f"Another program keeps reading {index} in WAL mode, so removed text may still "
                "be in the file. Close that program, and run: lsi index --rebuild"
            )


@contextmanager
def new_database(index: str) -> Iterator[sqlite3.Connection]:
    """Open an empty database, which afterwards takes the index's place."""
    with _write_errors(index):
        if isinstance(index, Memory):
            with index.draft(copy=False) as connection:
                yield connection
        else:
            with _draft_of(index) as draft, closing(connect(draft, "rw")) as connection:
                yield connection


@contextmanager
def new_index(index: str) -> Iterator["Writer"]:
    """Build a whole file aside, and swap it in."""
    from lsi.store.writer import Writer

    with new_database(index) as connection:
        connection.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_ERASING};"
            f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = FULL; BEGIN"
        )
        writer = Writer(connection)
        yield writer
        writer.finish()
        connection.commit()


@contextmanager
def changed_index(index: str) -> Iterator["Writer"]:
    """Change the file in one transaction. Readers wait only while it commits."""
    from lsi.store.writer import Writer

    with (
        _write_errors(index),
        index.draft(copy=True)
        if isinstance(index, Memory)
        else closing(connect(index, "rw")) as connection,
    ):
        connection.executescript(f"{_ERASING}; PRAGMA cache_spill = 65536; BEGIN IMMEDIATE")
        writer = Writer(connection)
        yield writer
        writer.finish()
        connection.commit()
    _empty_log(index)


def save(reader: Reader, path: Path, force: bool) -> None:
    """Copy an index to another name. The copy is written aside and swapped in, like any index."""
    if str(path) == MEMORY or path.is_dir():
        raise UsageError(f"Cannot save to {path}. Name a file.")
    index = os.path.realpath(path)
    with folder_for(path), writer_lock(index, lambda _: None):
        if os.path.exists(index) and not force:
            raise IndexFileError(f"{path} exists. Choose another name, or give force=True.")
        with new_database(index) as copy:
            with reader.snapshot() as snapshot:
                snapshot.connection.backup(copy)
                root = snapshot.root
            reader.disconnect()  # Windows cannot replace an open file
            if root.sure:  # the way to the indexed files is another from the new place
                place = json.dumps(root.stored(index))
                copy.execute("UPDATE meta SET value = ? WHERE key = 'root'", [place])
        clear_journal(index)


@contextmanager
def _write_errors(index: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise IndexFileError(
            f"Cannot write {index}: {cause}. Nothing was changed. "
            "Check the free space and the permissions, or choose another file with --index."
        ) from error
