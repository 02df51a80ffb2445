"""Tombstones: recognising what the user removed when a source offers it again."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from lsi.document import Document
from lsi.readers.source import PART_MARK
from lsi.store.catalog import Removal, digest
from lsi.store.roots import file_id
from lsi.sync.plan import Plan, Task
from lsi.sync.upgrade import in_gaps

SUFFIX = re.compile(r"~(\d+)$")
_MADE_FROM_CONTENT = re.compile(r"[0-9a-f]{12}")


def fingerprint(document: Document, path: str) -> str:
    """Digest a document's text, and its id unless that comes from its content or its file."""
    id = SUFFIX.sub("", document.id)
    if _MADE_FROM_CONTENT.fullmatch(id) or id.startswith(file_id(path)):
        id = ""
    title = document.title if document.row else ""  # a file's title may be its name
    return digest(f"{id}\0{title}\0{document.text}")


class Match(NamedTuple):
    by_id: Removal | None
    by_text: Removal | None

    @property
    def is_certain(self) -> bool:
        """Both the id and the text match. A removal from format 1 has only an id."""
        return bool(self.by_id and (self.by_text or not self.by_id.text))


class Removed:
    """The removals during one run. Each is renewed when its record is met, to follow its edits."""

    def __init__(self, plan: Plan, named: Collection[str]) -> None:
        """In a file `named` by the user only its own removals apply, and no other file's."""
        self.all = set(plan.catalog.removed)
        self._named = named
        self._ids = {(r.place, r.record): r for r in self.all if r.record}
        self._texts = {(r.place, r.text): r for r in self.all if r.record}
        self._places = {place for place, _ in self._ids}
        self._orphan_ids = {r.record: r for r in plan.orphans if r.record and not r.text}
        self._orphan_texts = {r.text: r for r in plan.orphans if r.text}
        self._renamed: set[Task] = set()
        self._met: set[tuple[int, str]] = set()

    def may_match(self, task: Task) -> bool:
        """Whether any document of a file can match."""
        has_orphans = bool(self._orphan_ids or (self._orphan_texts and not task.former))
        if has_orphans and task.entry.path not in self._named:
            return True
        return bool(self._places) and digest(task.entry.path) in self._places

    def has_file(self, task: Task) -> bool:
        """Whether a file has turned out to be a removed one under a new name."""
        return task in self._renamed

    def has_owner(self, task: Task, id: str) -> bool:
        """Whether a document is attached to a removed message, though it was never indexed."""
        owner, mark, _ = id.partition(PART_MARK)
        return bool(mark) and (task.entry.id, owner) in self._met

    def need_upgrade(self, task: Task) -> bool:
        """Whether a file has removals, and was last read into format 1."""
        is_old = task.former is not None and task.former.reader == 1
        return is_old and digest(task.entry.path) in self._places

    def upgrade(
        self, task: Task, read: Sequence[Document], stored: Callable[[], Sequence[Document]]
    ) -> int:
        """Give new ids to the removals whose ids the file no longer has. Count those records."""
        assert task.former
        path, place = task.entry.path, digest(task.entry.path)
        removed = {record for at, record in self._ids if at == place}
        records = {d.id: d for d in read if d.row and PART_MARK not in d.id and d.id}
        if removed <= set(map(digest, records)):
            return 0
        is_edited = task.former.mtime_ns != task.entry.mtime_ns
        gaps = in_gaps(list(records.values()), stored(), len(removed), is_edited)
        found = [
            Removal(place, digest(d.id), fingerprint(d, path), task.entry.source)
            for d in gaps
            if digest(d.id) not in removed and (not is_edited or _MADE_FROM_CONTENT.fullmatch(d.id))
        ]
        self.all.update(found)
        self._ids |= {(place, removal.record): removal for removal in found}
        self._texts |= {(place, removal.text): removal for removal in found}
        return len(found)

    def match(self, task: Task, ids: Collection[str], text: str, is_first: bool) -> Match:
        """Find the removals that have one of a document's ids, and its fingerprint."""
        place, keys = digest(task.entry.path), [digest(id) for id in ids]
        by_id = next(filter(None, (self._ids.get((place, key)) for key in keys)), None)
        by_text = self._texts.get((place, text))
        if task.entry.path not in self._named:
            by_id = by_id or next(filter(None, map(self._orphan_ids.get, keys)), None)
            orphan = None if task.former else self._orphan_texts.get(text)
            if orphan and (orphan.record or is_first):
                by_text = by_text or orphan
        return Match(by_id, by_text)

    def renew(self, task: Task, match: Match, id: str, text: str) -> None:
        """Note a removed record, or file, as it is now. An orphan stays: its file may come back."""
        place, found = digest(task.entry.path), match.by_text or match.by_id
        assert found
        if found.place == place:
            self.all.discard(found)
        self.all.add(Removal(place, found.record and digest(id), text, task.entry.source))
        self._met.add((task.entry.id, id))
        if not found.record:
            self._renamed.add(task)
