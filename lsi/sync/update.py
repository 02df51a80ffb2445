"""One run of the writer, from taking the lock to the commit."""

import os
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lsi.build.apply import Target
from lsi.build.changes import ChangeSet, Origin, Outcome
from lsi.build.memory import parse_size
from lsi.errors import NotFoundError, UsageError
from lsi.parallel.threads import Processors, usable_cpus
from lsi.progress import Changes, Progress
from lsi.settings import Settings
from lsi.store import transactions
from lsi.store.catalog import Catalog
from lsi.store.extracts import Extracts
from lsi.store.reader import Reader
from lsi.store.roots import Root
from lsi.store.snapshot import Snapshot
from lsi.sync.intake import Intake
from lsi.sync.ledger import Ledger
from lsi.sync.planning import Planner
from lsi.sync.requests import Request
from lsi.vectors.weightings import checked


def update(path: Path, request: Request, progress: Progress) -> Changes:
    """Create or change the index at `path`. If anything fails, it stays as it was."""
    if request.jobs is not None and request.jobs < 1:
        raise UsageError(f"--jobs {request.jobs} is out of range. Give 1 or more.")
    _settings(Settings(), request)
    parse_size(request.memory or 0)
    index = os.path.realpath(path)
    may_create = bool(request.paths) or request.objects is not None
    with ExitStack() as stack:
        reader = stack.enter_context(closing(Reader(path)))
        if _exists(index) or not may_create:
            with reader.snapshot():  # refuse a foreign file before putting anything beside it
                pass
        stack.enter_context(transactions.folder_for(path))
        stack.enter_context(transactions.writer_lock(index, progress.note))
        extracts = stack.enter_context(closing(Extracts(index)))
        old = None
        if _exists(index):
            with reader.snapshot() as old:  # as the only writer, we can rely on it afterwards too
                pass
        transactions.clear_journal(index)
        changes = _Run.start(index, old, request, progress).finish(extracts)
        extracts.discard()
    return changes


def _exists(index: str) -> bool:
    return os.path.exists(index) and (os.path.getsize(index) > 0 or not os.path.isfile(index))


def _settings(stored: Settings, request: Request) -> Settings:
    return checked(replace(stored, **request.settings))


@dataclass(frozen=True)
class _Run:
    index: str
    old: Snapshot | None
    request: Request
    progress: Progress
    catalog: Catalog
    ledger: Ledger
    root: Root
    processors: Processors

    @classmethod
    def start(
        cls, index: str, old: Snapshot | None, request: Request, progress: Progress
    ) -> "_Run":
        catalog = old.catalog() if old else Catalog()
        root = old.root if old else Root(os.path.realpath(request.root))
        processors = Processors(request.jobs or usable_cpus())
        return cls(index, old, request, progress, catalog, Ledger(old, catalog), root, processors)

    def finish(self, extracts: Extracts) -> Changes:
        old, request, ledger = self.old, self.request, self.ledger
        planner = Planner(self.catalog, ledger, self.root, self.index, self.progress)
        jobs = planner.plan(replace(request, remove_sources=self._remove(planner)))
        intake = Intake(request, self.catalog, ledger, self.root, extracts, self.progress)
        size = sum(file.size for job in jobs for file in job.files)
        changes = ChangeSet(intake.documents(jobs, self.processors), self._outcome, size)
        settings = _settings(old.settings if old else Settings(), request)
        means = self.processors, self.progress, request.memory, request.cluster
        refitted, written = Target(self.index, old, settings, *means).apply(
            changes, request.rebuild
        )
        removed, skipped = len(ledger.gone()) - ledger.updated, len(self.catalog.skipped)
        return Changes(ledger.added, ledger.updated, removed, skipped, refitted, written)

    def _remove(self, planner: Planner) -> list[str]:
        """Remove the documents that the request names, and return the sources that it names."""
        sources = list(self.request.remove_sources)
        for name in self.request.remove:
            assert self.old
            number = self.old.find(name)
            if number is not None:
                self.ledger.remove(number)
            elif planner.source_named(name):
                sources.append(name)
            elif files := self._files_under(name):
                for number in np.flatnonzero(np.isin(self.ledger.files, files)).tolist():
                    self.ledger.remove(number)
            else:
                raise NotFoundError(f"No document or source is called {name}. Nothing was removed.")
        return list(dict.fromkeys(sources))

    def _files_under(self, typed: str) -> list[int]:
        folders = tuple(f"{name}/" for name in self.root.names(typed) if typed)
        return [f.id for f in self.catalog.files.values() if f"{f.path}/".startswith(folders)]

    def _outcome(self) -> Outcome:
        ledger, moved = self.ledger, {}
        if self.old:
            stored = self.old.documents
            differs = (ledger.files != stored.files.all()) | (ledger.rows != stored.rows.all())
            for number in np.flatnonzero(differs).tolist():
                moved[number] = Origin(int(ledger.files[number]), int(ledger.rows[number]))
        return Outcome(ledger.gone(), moved, self.catalog, self.root.stored(self.index))
