"""The catalog and the walk -> the next catalog, and the files to read. All of it is pure."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum, auto
from itertools import count
from typing import NamedTuple

from lsi import readers
from lsi.document import Cause, Skipped
from lsi.readers.registry import may_hold_files
from lsi.readers.source import File, ReadOptions
from lsi.store.catalog import NO_FILE, NO_SOURCE, Catalog, KnownFile, Removal, Skip, Source, digest
from lsi.store.roots import Root
from lsi.sync.sources import innermost_source, options_of

# In place of a file's size: read it again next time, changed or not.
_RETRY = -1


class Scope:
    """The names at or below some `tops`, or all names if that is None."""

    def __init__(self, root: Root, tops: Iterable[str] | None) -> None:
        self.root, self.is_everything, self.tops = root, tops is None, frozenset(tops or ())
        self._above = {above for top in self.tops for above in root.lineage(top)}
        self._folders: dict[str, bool] = {}

    def covers(self, name: str) -> bool:
        if self.is_everything or not self.tops:
            return self.is_everything
        # Every known file asks, and they share far fewer folders.
        folder = name.rpartition("/")[0] or name
        if folder not in self._folders:
            self._folders[folder] = not self.tops.isdisjoint(self.root.lineage(folder))
        return self._folders[folder] or name in self.tops

    def reaches(self, name: str) -> bool:
        """Whether a walk must enter a name, to get to the scope or within it."""
        return name in self._above or self.covers(name)


class Resolved(NamedTuple):
    """The catalog with the request entered, and where to look for changes.

    Files in `forced` are read even if they have not changed. `named` has the paths that the user
    gave, and `records` the numbers of the single documents to remove.
    """

    catalog: Catalog
    scope: Scope
    forced: Scope
    named: frozenset[str] = frozenset()
    records: frozenset[int] = frozenset()


class Presence(StrEnum):
    THERE = auto()
    MISSING = auto()
    EMPTY = auto()


class Listing(NamedTuple):
    """What the walk of a source found within the scope, by name."""

    source: Source
    presence: Presence
    files: Mapping[str, File]
    skips: Sequence[Skipped]


class Task(NamedTuple):
    """A file to read: its entry in the catalog once it is read, and the one that it had."""

    file: File
    entry: KnownFile
    former: KnownFile | None
    options: ReadOptions
    is_source: bool


class Result(NamedTuple):
    """What came of a task. With no `cause` the file was read to its end."""

    task: Task
    documents: int
    skips: Sequence[Skipped]
    cause: Cause | None

    @property
    def is_unreadable(self) -> bool:
        """An empty file that is itself a source counts too: an export may have just begun."""
        is_unwritten = self.cause is Cause.EMPTY and self.task.is_source and not self.task.file.size
        return self.cause in (Cause.DAMAGED, Cause.UNAVAILABLE) or is_unwritten


class Plan(NamedTuple):
    """`catalog` holds if every task succeeds. The files that it lacks lose their documents.

    `unseen` has the files that stay only because their source, or a part of it, is away.
    `orphans` are the removals whose file is gone, and may turn up under a new name.
    """

    catalog: Catalog
    tasks: Sequence[Task]
    unseen: Sequence[tuple[Listing, KnownFile]]
    orphans: frozenset[Removal]


def plan(before: Catalog, resolved: Resolved, listings: Sequence[Listing]) -> Plan:
    requested, scope, root = resolved.catalog, resolved.scope, resolved.scope.root
    was = {source.id: source for source in before.sources.values()}
    removed = {removal.place for removal in requested.removed if not removal.record}
    met: set[str] = set()

    def is_removed(name: str, source: Source) -> bool:
        for above in root.lineage(name) if removed else ():
            if above == source.path:  # a source overrides the removal of a folder above it
                break
            if (place := digest(above)) in removed:
                met.add(place)
                return True
        return False

    # What the walk found.
    files, tasks, skips = dict(requested.files), [], set()
    ids = count(max((file.id for file in before.files.values()), default=0) + 1)
    seen = set()
    for source, _, found, passed in listings:
        for name, file in found.items():
            if is_removed(name, source):
                continue
            seen.add(name)
            former = requested.files.get(name)
            id = former.id if former else next(ids)
            entry = files[name] = KnownFile(id, source.id, name, *file[1:], readers.VERSION)
            is_current = former and former[3:] == entry[3:] and _reads_alike(was, former, source)
            if not is_current or resolved.forced.covers(name):
                tasks.append(Task(file, entry, former, options_of(source), name == source.path))
        skips |= {Skip(source.id, NO_FILE, *s) for s in passed if not is_removed(s.path, source)}

    # What it did not find.
    listed = {listing.source.id: listing for listing in listings}
    unavailable = Scope(root, [skip.path for skip in skips if skip.cause == Cause.UNAVAILABLE])
    unseen, others = [], requested.files.keys() - seen
    for name in filter(scope.covers, others) if requested == before else others:
        known, owner = files.pop(name), innermost_source(requested.sources, root, name)
        if not owner or is_removed(name, owner):
            continue
        if scope.covers(name):
            if listed[owner.id].presence is Presence.THERE and not unavailable.covers(name):
                continue
            unseen.append((listed[owner.id], known))
        size = known.size if _reads_alike(was, known, owner) else _RETRY
        files[name] = known._replace(source=owner.id, size=size)

    # What was skipped before, and is not looked at now.
    reread = {task.entry.path for task in tasks}
    for skip in requested.skipped:
        if skip.file != NO_FILE:
            if skip.path in files and skip.path not in reread:
                skips.add(skip._replace(source=files[skip.path].source))
        elif skip.source == NO_SOURCE:
            skips.add(skip)
        elif (owner := innermost_source(requested.sources, root, skip.path)) and not (
            scope.covers(skip.path) or is_removed(skip.path, owner)
        ):
            skips.add(skip._replace(source=owner.id))

    catalog = replace(requested, files=files, skipped=frozenset(skips))
    is_renaming = any(task.former is None or task.former.reader == 1 for task in tasks)
    orphans = _orphans(before, catalog, scope, met) if catalog.removed and is_renaming else ()
    return Plan(catalog, tasks, unseen, frozenset(orphans))


def _reads_alike(was: Mapping[int, Source], file: KnownFile, new: Source) -> bool:
    """Whether a file gives the same documents as a part of `new` as it gave when it was read."""
    if (old := was[file.source]) == new:
        return True
    # Patterns choose files, and so change no file's documents but for an archive's members.
    unused: dict[str, tuple[()]] = {"include": ()}
    if not may_hold_files(file.path):
        unused["exclude"] = ()
    a, b = (vars(options_of(source)) | unused for source in (old, new))
    return a == b and (old.path == file.path) == (new.path == file.path)


def _orphans(before: Catalog, catalog: Catalog, scope: Scope, met: set[str]) -> Iterable[Removal]:
    """Find the removals whose file is gone.

    The catalog holds only the digest of a removed path, so a path counts as gone only if a walk
    covered it and did not meet it.
    """
    present = met | set(map(digest, catalog.files))
    walked = {source.id for name, source in catalog.sources.items() if scope.covers(name)}
    looked_at = set(map(digest, scope.tops))
    # In format 1 a removed id was barred from every file. That holds until all are read again.
    is_format_1 = any(file.reader == 1 for file in before.files.values())
    return (
        removal
        for removal in catalog.removed
        if removal.place not in present
        and (removal.text or is_format_1)
        and (removal.record or removal.source in walked or removal.place in looked_at)
    )


def settle(
    catalog: Catalog,
    results: Sequence[Result],
    removals: Iterable[Removal],
    holders: Collection[int],
) -> Catalog:
    """Enter the results and the renewed removals in the catalog.

    `holders` tells which of the unreadable files have stored documents.
    """
    catalog = replace(catalog, removed=frozenset(removals))
    files, skips = dict(catalog.files), set(catalog.skipped)
    if any(result.task.entry.id == NO_FILE for result in results):
        skips = {skip for skip in skips if skip.source}
    removed = {removal.place for removal in catalog.removed if not removal.record}
    for result in results:
        entry, former = result.task.entry, result.task.former
        if removed and not result.task.is_source and digest(entry.path) in removed:
            files.pop(entry.path, None)
            continue
        skips |= {Skip(entry.source, entry.id, entry.path, *skip[1:]) for skip in result.skips}
        must_retry = result.cause is Cause.UNAVAILABLE or entry.id in holders
        if entry.id != NO_FILE and result.is_unreadable and must_retry:
            files[entry.path] = (former or entry)._replace(source=entry.source, size=_RETRY)
    return replace(catalog, files=files, skipped=frozenset(skips))
