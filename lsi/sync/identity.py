"""Who has which id, and which stored documents a run keeps, replaces or drops."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsi.build.changes import Origin
from lsi.document import Document
from lsi.linalg.arrays import Array
from lsi.store.snapshot import Snapshot


class Stored(NamedTuple):
    number: int
    origin: Origin
    content: int


def _content(document: Document) -> int:
    return hash((document.text, document.title, document.sections, repr(document.fields)))


class Identities:
    """Gives each arriving document its id, and compares it with the one that is stored.

    A file is `pending` until it is read, and keeps its ids meanwhile. It is `lost` if the catalog
    no longer lists it. A file that was read or lost is `released`: its stored documents are
    dropped unless they arrive again.
    """

    def __init__(
        self, old: Snapshot | None, lost: Collection[int], pending: Collection[int]
    ) -> None:
        self._old = old
        self.has_stored = old is not None
        self.lost, self.released, self.pending = lost, set(lost), set(pending)
        self._changing = [*lost, *pending]
        self._claims: dict[str, int] = {}
        self._copies: Counter[str] = Counter()
        self._unchanged: list[int] = []
        self.replaced: list[int] = []
        self.moved: dict[int, Origin] = {}
        self.added = 0
        # How many documents of one file wanted an id that another file, or the same, had taken.
        self.clashes: Counter[tuple[int, int]] = Counter()
        self.first_clash = ""

    def must_wait(self, id: str, file: int) -> bool:
        """Whether an id is in a file yet to be read, from which its record may have moved."""
        holder = self._holder(id, file) if self._old else None
        return holder != file and holder in self.pending

    def claim(self, wanted: str, file: int) -> str:
        """Take an id, or if that is taken, the first free one with a suffix."""
        id = wanted
        if (self._old or id in self._claims) and (holder := self._holder(id, file)) is not None:
            self.clashes[file, holder] += 1
            self.first_clash = self.first_clash or wanted
            while self._holder(id, file) is not None:
                self._copies[wanted] += 1
                id = f"{wanted}~{self._copies[wanted] + 1}"
        self._claims[id] = file
        return id

    def is_new(self, document: Document, file: int) -> bool:
        """Note a document that has claimed its id, and say whether it has to be indexed."""
        stored = self._stored(document.id) if self._old else None
        if stored is None:
            self.added += 1
            return True
        if stored.content != _content(document):
            self.replaced.append(stored.number)
            return True
        self._unchanged.append(stored.number)
        if stored.origin != (file, document.row):
            self.moved[stored.number] = Origin(file, document.row)
        return False

    def gone(self, removed: Collection[int]) -> Array:
        """Return the numbers of the stored documents that do not stay."""
        if not self._old:
            return np.zeros(0, int)
        is_gone = np.zeros(len(self._old.documents), bool)
        is_gone[self._of_files(self.released)] = True
        is_gone[self._unchanged] = False
        is_gone[[*self.replaced, *removed]] = True
        return np.flatnonzero(is_gone)

    def holders(self, files: Collection[int]) -> set[int]:
        """Return those of some files that have stored documents."""
        if not (self._old and files):
            return set()
        return set(self._old.documents.files.all()[self._of_files(files)].tolist())

    def changing(self) -> Iterator[tuple[int, int, Document]]:
        """Yield the number, file and content of each stored document that may change or go."""
        return self.of_file(*self._changing)

    def of_file(self, *wanted: int) -> Iterator[tuple[int, int, Document]]:
        """Yield the number, file and content of each stored document of some files."""
        if not self._old:
            return
        numbers = self._of_files(wanted)
        for run in np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1):
            if len(run):
                documents = self._old.read_documents(int(run[0]), int(run[-1]) + 1)
                files = self._old.documents.files.all()[run]
                yield from zip(run.tolist(), files.tolist(), documents, strict=True)

    @cached_property
    def _known(self) -> dict[str, Stored | None]:
        """The stored documents that may change. Reading them in runs beats looking each up."""
        return {
            document.id: Stored(number, Origin(file, document.row), _content(document))
            for number, file, document in self.changing()
        }

    def _stored(self, id: str) -> Stored | None:
        assert self._old
        if id not in self._known:
            number = self._old.documents.ids.find(id)
            if number is None or not self._old.documents.alive[number]:
                return None
            document = self._old.document(number)
            origin = Origin(int(self._old.documents.files[number]), document.row)
            self._known[id] = Stored(number, origin, _content(document))
        return self._known[id]

    def _holder(self, id: str, file: int) -> int | None:
        """Return the file that has this id, or None if `file` is free to take it."""
        if id in self._claims:
            return self._claims[id]
        if not self._old or not (stored := self._stored(id)):
            return None
        holder = stored.origin.file
        return None if holder == file or holder in self.released else holder

    def _of_files(self, files: Collection[int]) -> Array:
        """Return the numbers of some files' stored documents, in rising order."""
        assert self._old
        if not files:
            return np.zeros(0, int)
        documents = self._old.documents
        numbers = np.flatnonzero(np.isin(documents.files.all(), list(files)))
        return numbers[documents.alive.all()[numbers]]
