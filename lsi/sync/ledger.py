"""Who has which id, and which stored documents a run keeps, replaces or drops."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from xxhash import xxh3_128_hexdigest

from lsi.document import Document
from lsi.linalg.arrays import Array
from lsi.store.catalog import Catalog, Removal
from lsi.store.snapshot import Snapshot

NO_FILE = 0


def digest(id: str) -> str:
    """Removed ids are remembered by hash, since an id can be as private as a text."""
    return xxh3_128_hexdigest(id.encode())


class Ledger:
    """Documents of files that are `released` are dropped unless they are seen again."""

    def __init__(self, old: Snapshot | None, catalog: Catalog) -> None:
        self._old = old
        self._catalog = catalog
        self._removed = {removal.digest for removal in catalog.removed}
        self._copies: Counter[str] = Counter()
        self._claims: dict[str, int] = {}
        self._confirmed: set[int] = set()
        self._dropped: set[int] = set()
        self.files = old.documents.files.all().copy() if old else np.zeros(0, np.int32)
        self.rows = old.documents.rows.all().copy() if old else np.zeros(0, np.int32)
        self.released: set[int] = set()
        self.added = self.updated = 0
        # How many documents of one file wanted an id that another file, or the same, had taken.
        self.clashes: Counter[tuple[int, int]] = Counter()
        self.first_clash = ""

    def admit(self, document: Document, file: int) -> bool:
        """Settle a document's id, in place, and say whether it has to be indexed."""
        id = document.id
        if id in self._claims or self._old:
            id = document.id = self._free_id(id, file)
        self._claims[id] = file
        if self._removed and digest(id) in self._removed:
            if file != NO_FILE:
                return False
            self.pardon(id)
        number = self._number(id) if self._old else None
        if number is None or not self._old:
            self.added += 1
            return True
        if replace(self._old.document(number), row=document.row) == document:
            self._confirmed.add(number)
            self.files[number], self.rows[number] = file, document.row
            return False
        self._dropped.add(number)
        self.updated += 1
        return True

    def remove(self, number: int) -> None:
        """Drop a document, and keep its file from bringing it back."""
        assert self._old
        self._dropped.add(number)
        if file := int(self.files[number]):
            self._catalog.removed.add(Removal(digest(self._old.documents.ids[number]), file))

    def pardon(self, id: str) -> bool:
        """Let a removed id back in. Say whether it had been removed."""
        key = digest(id)
        if key not in self._removed:
            return False
        self._removed.remove(key)
        self._catalog.removed = {entry for entry in self._catalog.removed if entry.digest != key}
        return True

    def holds_any(self, files: Collection[int]) -> bool:
        """Say whether any stored document came from these files."""
        return bool(np.isin(self.files, list(files)).any())

    def gone(self) -> Array:
        """Return the numbers of the stored documents that do not stay."""
        if not self._old:
            return np.zeros(0, int)
        is_gone = np.isin(self.files, list(self.released)) & self._old.documents.alive.all()
        is_gone[list(self._confirmed)] = False
        is_gone[list(self._dropped)] = True
        return np.flatnonzero(is_gone)

    def _number(self, id: str) -> int | None:
        assert self._old
        number = self._old.documents.ids.find(id)
        return number if number is not None and self._old.documents.alive[number] else None

    def _free_id(self, wanted: str, file: int) -> str:
        holder = self._holder(wanted, file)
        if holder is None:
            return wanted
        self.clashes[file, holder] += 1
        self.first_clash = self.first_clash or wanted
        copy = self._copies[wanted] + 2
        while self._holder(f"{wanted}~{copy}", file) is not None:
            copy += 1
        self._copies[wanted] = copy - 1
        return f"{wanted}~{copy}"

    def _holder(self, id: str, file: int) -> int | None:
        """Return the file whose document keeps this id from `file`."""
        if id in self._claims:
            return self._claims[id]
        if not self._old or (number := self._number(id)) is None:
            return None
        holder = int(self.files[number])
        return None if holder == file or holder in self.released else holder
