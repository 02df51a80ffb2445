"""Which files have to be read, found without opening any."""

import json
import os
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import Any

from lsi import readers
from lsi.document import Skipped
from lsi.errors import NotFoundError, SourceError
from lsi.progress import Progress
from lsi.readers import File, ReadOptions
from lsi.store.catalog import Catalog, KnownFile, Skip, Source
from lsi.store.roots import Root, file_id
from lsi.sync.ledger import NO_FILE, Ledger
from lsi.sync.requests import STANDARD_INPUT, Request


@dataclass(frozen=True)
class Job:
    """The files of one source that are new or changed, by absolute path."""

    source: Source
    options: ReadOptions
    is_new: bool
    files: dict[File, KnownFile] = field(default_factory=dict)


def read_options(stored: str, given: Request) -> ReadOptions:
    values: dict[str, Any] = json.loads(stored)
    values = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    return ReadOptions(**values | dict(given.reading))


class Planner:
    """Brings the catalog up to date, and releases the files that changed or went."""

    def __init__(
        self, catalog: Catalog, ledger: Ledger, root: Root, index: str, progress: Progress
    ) -> None:
        self._catalog, self._ledger = catalog, ledger
        self._root, self._index, self._progress = root, index, progress
        taken = [s.id for s in catalog.sources.values()] + [f.id for f in catalog.files.values()]
        self._ids = count(max(taken, default=0) + 1)
        self._seen: set[str] = set()

    def plan(self, request: Request) -> list[Job]:
        for name in request.remove_sources:
            self._forget_source(name)
        typed = [path for path in request.paths if path != STANDARD_INPUT]
        for path in typed:
            if not os.path.exists(path) and self.source_named(path) is None:
                raise SourceError(f"{path} does not exist. Check the path.")
        names = [self._root.name(os.path.realpath(path)) for path in typed]
        if request.refresh:
            names = sorted(self._catalog.sources, key=lambda name: self._catalog.sources[name].id)
        jobs = [self._plan_source(name, request) for name in dict.fromkeys(names)]
        return [job for job in jobs if job]

    def source_named(self, typed: str) -> Source | None:
        sources = self._catalog.sources
        return next((sources[name] for name in self._root.names(typed) if name in sources), None)

    def _forget_source(self, typed: str) -> None:
        if typed == STANDARD_INPUT:
            self._ledger.released.add(NO_FILE)
            return
        source = self.source_named(typed)
        if source is None:
            raise NotFoundError(f"{typed} is not a source of this index. lsi info lists them.")
        del self._catalog.sources[source.path]
        self._forget_files([f for f in self._catalog.files.values() if f.source == source.id])
        self._catalog.skipped = {s for s in self._catalog.skipped if s.source != source.id}

    def _forget_files(self, files: list[KnownFile]) -> None:
        ids = {self._catalog.files.pop(file.path).id for file in files}
        self._ledger.released |= ids
        self._catalog.skipped = {skip for skip in self._catalog.skipped if skip.file not in ids}

    def _plan_source(self, name: str, request: Request) -> Job | None:
        catalog, path = self._catalog, self._root.path(name)
        known = catalog.sources.get(name)
        options = read_options(known.options if known else "{}", request)
        source = Source(known.id if known else next(self._ids), name, json.dumps(asdict(options)))
        # SQLite's journal and our own side files all start with the index's name and a dash.
        walked = (
            list(readers.walk(path, options, f"{self._index}-")) if os.path.exists(path) else []
        )
        found = [item for item in walked if isinstance(item, File) and item.path != self._index]
        owned = [file for file in catalog.files.values() if file.source == source.id]
        is_narrowed = known is not None and source != known
        if known and not found and not (is_narrowed and os.path.exists(path)):
            if self._ledger.holds_any([file.id for file in owned]):
                self._progress.note(
                    f"{name} is {'empty' if os.path.exists(path) else 'missing'}, so its documents "
                    f"stay. To drop them: lsi remove --source {name}"
                )
            return None
        if not found and not walked:
            raise SourceError(f"{name} holds nothing to index. Check the path and the filters.")

        job = Job(source, options, known is None)
        is_named_file = bool(found) and found[0].path == path and not request.refresh
        if is_named_file and not known and name in catalog.files and not request.reading:
            # It stays a part of its folder, so that deleting the file drops its documents.
            owner = next(s for s in catalog.sources.values() if s.id == catalog.files[name].source)
            job = Job(owner, read_options(owner.options, request), False)
        else:
            catalog.sources[name] = source
        is_pardoned = is_named_file and self._ledger.pardon(file_id(name))
        must_read = is_pardoned or is_narrowed or (is_named_file and job.is_new)
        present = {self._plan_file(file, job, must_read, is_named_file) for file in found}

        skips = [
            Skip(source.id, NO_FILE, self._root.name(item.path), item.reason)
            for item in walked
            if isinstance(item, Skipped)
        ]
        catalog.skipped = {s for s in catalog.skipped if s.file or s.source != source.id} | set(
            skips
        )
        # What could not be looked at this time may well be there still.
        unseen = tuple(f"{skip.path}/" for skip in skips)
        missing = [file for file in owned if file.path not in present]
        kept = {file for file in missing if f"{file.path}/".startswith(unseen)}
        if self._ledger.holds_any([file.id for file in kept]):
            self._progress.note(f"Part of {name} cannot be read this time, so its documents stay.")
        self._forget_files([file for file in missing if file not in kept])
        return job

    def _plan_file(self, file: File, job: Job, must_read: bool, is_named: bool) -> str:
        name = self._root.name(file.path)
        known = self._catalog.files.get(name)
        is_anothers = known is not None and known.source != job.source.id and not is_named
        state = file.size, file.mtime_ns, readers.VERSION
        if name in self._seen or (known and known[3:] == state and (is_anothers or not must_read)):
            return name
        if known and is_anothers and not self._same_options(known.source, job.source):
            return name  # its own source will read it, with its own options
        self._seen.add(name)
        id = known.id if known else next(self._ids)
        job.files[file] = self._catalog.files[name] = KnownFile(id, job.source.id, name, *state)
        self._ledger.released.add(id)
        return name

    def _same_options(self, id: int, source: Source) -> bool:
        return any(
            s.id == id and s.options == source.options for s in self._catalog.sources.values()
        )
