"""One run of the writer, from taking the lock to the commit."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lsi import text
from lsi.build.memory import Budget, parse_size
from lsi.document import Document
from lsi.errors import NotFoundError, SourceError, UsageError
from lsi.linalg.arrays import Array
from lsi.parallel.spilling import Allowance
from lsi.parallel.supervision import rarely_collected
from lsi.parallel.threads import Processors, Threads, threads, usable_cpus
from lsi.progress import Changes, Progress
from lsi.settings import Settings
from lsi.store import transactions
from lsi.store.catalog import Catalog
from lsi.store.extracts import Extracts
from lsi.store.reading import Reader
from lsi.store.roots import Root
from lsi.store.snapshot import Snapshot
from lsi.sync.intake import Intake
from lsi.sync.ledger import Ledger
from lsi.sync.planning import Job, Planner
from lsi.sync.requests import Request
from lsi.text.batches import Batch, batches
from lsi.vectors.weightings import checked

if TYPE_CHECKING:
    from lsi.parallel.workers import Workers

# Refit when the passages added and removed since the fit pass this share of those fitted.
# Lower keeps the space truer to the collection; higher makes the slow run rarer.
MOST_DRIFT = 0.1
# With this many bytes to read, workers are sure to pay, and need not wait for a full batch.
_LARGE_SOURCES = 10**7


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
        arriving = batches(intake.documents(jobs, self.processors))
        settings = _settings(old.settings if old else Settings(), request)

        held: list[Batch] = []
        is_current = old and settings == old.settings and old.meta["analyser"] == text.VERSION
        if old and is_current and not request.rebuild and self._can_fold(old, arriving, held):
            refitted, written = False, self._fold(old, held)
        else:
            self._refit(chain(held, arriving), settings, jobs)
            refitted = written = True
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

    def _can_fold(self, old: Snapshot, arriving: Iterator[Batch], held: list[Batch]) -> bool:
        """Move batches to `held` until they run out, or would make the index drift too far."""
        added = 0
        for batch in arriving:
            held.append(batch)
            added += len(batch.texts)
            if old.drift(added) > MOST_DRIFT:
                return False
        sizes = old.documents.sizes
        return old.drift(added + int(sizes[self.ledger.gone()].sum())) <= MOST_DRIFT

    def _fold(self, old: Snapshot, held: list[Batch]) -> bool:
        """Apply a small change in place. Say whether there was any."""
        gone, root = self.ledger.gone(), self.root.stored(self.index)
        places = {"files": self.ledger.files, "rows": self.ledger.rows}
        moved = {
            name: np.flatnonzero(now != old.columns[name].all()) for name, now in places.items()
        }
        is_idle = not (held or len(gone) or any(map(len, moved.values())))
        if is_idle and self.catalog == old.catalog() and root == old.meta["root"]:
            return False
        from lsi.build.folding import fold

        self.progress.phase("Updating")
        with transactions.changed_index(self.index) as writer:
            for name, documents in moved.items():
                writer.overwrite(name, documents, places[name][documents])
            fold(held, gone, writer)
            writer.set_catalog(self.catalog)
            writer.set_meta(root=root)
        if len(gone):
            transactions.scrub(self.index, self.progress.note)
        return True

    def _refit(self, arriving: Iterator[Batch], settings: Settings, jobs: list[Job]) -> None:
        from lsi.build.building import Build

        budget, progress = Budget(parse_size(self.request.memory)), self.progress
        budget.check_reading(0, 0)
        with ExitStack() as stack:
            stack.enter_context(rarely_collected())
            pool = stack.enter_context(threads(self.processors.count))
            workers = stack.enter_context(self._workers(pool, budget))
            if sum(file.size for job in jobs for file in job.files) > _LARGE_SOURCES:
                workers.start()
            writer = stack.enter_context(transactions.new_index(self.index))
            Build(settings, writer, workers, pool, budget, progress).run(
                chain(arriving, batches(self._survivors()))
            )
            if not self.old and not len(writer.column("tokens")):
                raise self._nothing_to_index()
            writer.set_catalog(self.catalog)
            writer.set_meta(root=self.root.stored(self.index))
            self.progress.phase("Saving")

    def _workers(self, pool: Threads, budget: Budget) -> AbstractContextManager["Workers"]:
        if self.request.cluster is not None:
            from lsi.parallel.cluster import cluster_workers

            return cluster_workers(self.request.cluster, pool.jobs)
        from lsi.parallel.workers import local_workers

        others = min(pool.jobs - 1, budget.processes)
        allowance = Allowance(budget.quarter, os.path.dirname(self.index))
        return local_workers(others, self.processors, pool, allowance)

    def _survivors(self) -> Iterator[tuple[Document, int]]:
        """Yield the stored documents that stay, once all the others have been read."""
        if not self.old:
            return
        stays: Array = self.old.documents.alive.all().copy()
        stays[self.ledger.gone()] = False
        documents = self.old.read_documents(0, len(stays))
        places = zip(
            stays.tolist(), self.ledger.files.tolist(), self.ledger.rows.tolist(), strict=True
        )
        for document, (is_kept, file, row) in zip(documents, places, strict=True):
            if is_kept:
                document.row = row
                yield document, file

    def _nothing_to_index(self) -> SourceError:
        first = min(self.catalog.skipped, default=None)
        cause = f"{first.path}: {first.reason}" if first else "no words were found"
        return SourceError(f"Nothing to index ({cause}). Name a folder or a file that holds text.")
