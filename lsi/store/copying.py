"""Saving an index under another name."""

import json
import os
from pathlib import Path

from lsi.errors import IndexFileError, UsageError
from lsi.store import transactions
from lsi.store.memory import MEMORY
from lsi.store.reader import Reader


def save(reader: Reader, path: Path, force: bool) -> None:
    """The copy is written aside and swapped in, like any new index."""
    if str(path) == MEMORY or path.is_dir():
        raise UsageError(f"Cannot save to {path}. Name a file.")
    index = os.path.realpath(path)
    with transactions.folder_for(path), transactions.writer_lock(index, lambda _: None):
        if os.path.exists(index) and not force:
            raise IndexFileError(f"{path} exists. Choose another name, or give force=True.")
        with transactions.new_database(index) as copy:
            with reader.snapshot() as snapshot:
                snapshot.connection.backup(copy)
                root = snapshot.root
            reader.disconnect()  # Windows cannot replace an open file
            if root.sure:  # the way to the indexed files is another from the new place
                place = json.dumps(root.stored(index))
                copy.execute("UPDATE meta SET value = ? WHERE key = 'root'", [place])
        transactions.clear_journal(index)
