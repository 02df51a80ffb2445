"""Reading what the plan names, down to the documents that are really new."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from lsi import readers
from lsi.document import PART_CAUSES, Document, Skipped
from lsi.parallel.threads import Processors
from lsi.progress import Progress
from lsi.readers.files import read_files, read_stream
from lsi.readers.members import full_id
from lsi.readers.ocr.recogniser import Recogniser
from lsi.readers.registry import is_slow
from lsi.readers.source import File, Item, Note, ReadOptions
from lsi.store.caches.extracts import Extracts
from lsi.store.catalog import NO_FILE, NO_SOURCE, Catalog, KnownFile
from lsi.store.roots import file_id
from lsi.sync.identity import Identities
from lsi.sync.plan import Result, Task
from lsi.sync.removals import Removed, fingerprint
from lsi.sync.requests import STANDARD_INPUT

Reading = tuple[Task, Iterable[Item]]

_MOST_ROUTINE_NOTES = 5


def read_tasks(
    tasks: Iterable[Task], extracts: Extracts, processors: Processors, recogniser: Recogniser
) -> Iterator[Reading]:
    """Read files, but not those that an interrupted run has already extracted."""
    for (options, named), alike in groupby(tasks, lambda task: (task.options, task.is_source)):
        group, context = list(alike), [astuple(options), named, readers.VERSION]
        keys = {t.file: json.dumps([t.file, *context]) for t in group if is_slow(t.file)}
        ready = {file for file, key in keys.items() if extracts.has(key)}
        unread = [task.file for task in group if task.file not in ready]
        results = read_files(unread, options, processors, named=named, recogniser=recogniser)
        for task in group:
            if task.file in ready:
                yield task, extracts.get(keys[task.file])
            elif task.file in keys:
                yield task, extracts.put(keys[task.file], list(next(results)[1]))
            else:
                yield task, next(results)[1]


def read_without_file(
    options: ReadOptions, has_input: bool, objects: Any, may_spill: bool
) -> Iterator[Reading]:
    """Read standard input and a program's objects, which have no file."""
    entry = KnownFile(NO_FILE, NO_SOURCE, STANDARD_INPUT, 0, 0, 0)
    task = Task(File(STANDARD_INPUT, 0, 0), entry, None, options, is_source=False)
    if has_input:
        yield task, read_stream(sys.stdin.buffer, options)
    if objects is not None:
        from lsi.readers.records.objects import read_objects

        yield task, read_objects(objects, options, may_spill)


class _Arrival(NamedTuple):
    document: Document
    task: Task
    is_first_in_file: bool
    is_first_with_id: bool


class Intake:
    """Passes on the new and changed documents. `results` grows by one for each file."""

    def __init__(
        self, before: Catalog, ids: Identities, removed: Removed, progress: Progress
    ) -> None:
        self._before, self._ids, self._removed, self._progress = before, ids, removed, progress
        self._notes: set[Note] = set()
        self._routine_notes = 0
        self._waiting: list[_Arrival] = []
        self.results: list[Result] = []

    def documents(self, readings: Iterable[Reading]) -> Iterator[tuple[Document, int]]:
        """Yield each new or changed document with the number of its file."""
        for task, items in readings:
            if self._removed.need_upgrade(task):
                self._upgrade(task, items := list(items))
            yield from self._filter(task, items)
            self._progress.advance()
        for arrival in self._waiting:
            if self._admit(arrival):
                yield arrival.document, arrival.task.entry.id

    def _upgrade(self, task: Task, items: Iterable[Item]) -> None:
        def stored() -> list[Document]:
            return [document for _, _, document in self._ids.of_file(task.entry.id)]

        read = [item for item in items if isinstance(item, Document)]
        if count := self._removed.upgrade(task, read, stored):
            self._progress.note(
                f"{task.entry.path}: keeping out {count:,} of its records, which seem to be those "
                "removed under earlier ids. To index them, name the file."
            )

    def _filter(self, task: Task, items: Iterable[Item]) -> Iterator[tuple[Document, int]]:
        ids, file, path = self._ids, task.entry.id, file_id(task.entry.path)
        is_plain = not (ids.has_stored or self._removed.may_match(task))
        found, skips, seen = 0, [], set()
        for item in items:
            if isinstance(item, Document):
                found += 1
                item.id = full_id(item.id, path)
                if is_plain:  # the first build's hot loop
                    item.id = ids.claim(item.id, file)
                    ids.added += 1
                    yield item, file
                    continue
                arrival = _Arrival(item, task, found == 1, item.id not in seen)
                seen.add(item.id)
                if ids.must_wait(item.id, file):
                    self._waiting.append(arrival)
                elif self._admit(arrival):
                    yield item, file
            elif isinstance(item, Skipped):
                skips.append(item)
            elif item not in self._notes:
                self._routine_notes += item.routine
                if not item.routine or self._routine_notes <= _MOST_ROUTINE_NOTES:
                    self._notes.add(item)
                    self._progress.note(item.text)
        cause = next((skip.cause for skip in skips if skip.cause not in PART_CAUSES), None)
        self.results.append(result := Result(task, found, skips, cause))
        ids.pending.discard(file)
        if file != NO_FILE and not result.is_unreadable:
            ids.released.add(file)

    def _admit(self, arrival: _Arrival) -> bool:
        """Settle a document's id, in place, and say whether it has to be indexed."""
        document, file = arrival.document, arrival.task.entry.id
        wanted = document.id
        document.id = self._ids.claim(wanted, file)
        may_be_removed = file != NO_FILE and self._removed.may_match(arrival.task)
        if may_be_removed and self._is_removed(arrival, wanted):
            return False
        return self._ids.is_new(document, file)

    def _is_removed(self, arrival: _Arrival, wanted: str) -> bool:
        document, task = arrival.document, arrival.task
        if self._removed.has_file(task) or self._removed.has_owner(task, wanted):
            return True
        text = fingerprint(document, task.entry.path)
        own_id = wanted if arrival.is_first_with_id else document.id
        match = self._removed.match(task, [own_id, document.id], text, arrival.is_first_in_file)
        if not any(match):
            return False
        # A record that only shares its id or its text with a removed one stays if it was stored.
        copy = next(filter(self._stored_copies.get, [(task.entry.id, text), (None, text)]), None)
        if match.is_certain or not copy:
            self._removed.renew(task, match, own_id, text)
            return True
        self._stored_copies[copy] -= 1
        if match.by_id:
            document.id = self._ids.claim(wanted, task.entry.id)
        return False

    @cached_property
    def _stored_copies(self) -> Counter[tuple[int | None, str]]:
        """Count the stored documents that may change, by file and fingerprint. None is any file."""
        paths = {file.id: name for name, file in self._before.files.items()}
        return Counter(
            (None if file in self._ids.lost else file, fingerprint(document, paths.get(file, "-")))
            for _, file, document in self._ids.changing()
        )
