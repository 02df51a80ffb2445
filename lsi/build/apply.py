"""Apply a change set to the index: fold a small one in, and refit for a large one."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lsi import text
from lsi.build.changes import ChangeSet, Outcome
from lsi.build.memory import Budget, parse_size
from lsi.document import Document
from lsi.errors import SourceError
from lsi.parallel.spilling import Allowance
from lsi.parallel.supervision import rarely_collected
from lsi.parallel.threads import Processors, Threads, threads
from lsi.progress import Progress
from lsi.settings import Settings
from lsi.store import transactions
from lsi.store.catalog import Catalog
from lsi.store.snapshot import Snapshot
from lsi.text.batches import Batch, batches

if TYPE_CHECKING:
    from lsi.parallel.workers import Workers

# Refit when the passages added and removed since the fit pass this share of those fitted.
# Lower keeps the space truer to the collection; higher makes the slow run rarer.
MOST_DRIFT = 0.1
# With this many bytes to read, workers are sure to pay, and need not wait for a full batch.
_LARGE_SOURCES = 10**7


class Applied(NamedTuple):
    refitted: bool
    written: bool


@dataclass(frozen=True)
class Target:
    """The index to change, and the means to do it. The caller holds the writer's lock.

    `old` is its present state, or None if there is no file yet.
    """

    path: str
    old: Snapshot | None
    settings: Settings
    processors: Processors
    progress: Progress
    memory: int | str | None = None
    cluster: Any = None

    def apply(self, changes: ChangeSet, rebuild: bool = False) -> Applied:
        """If anything fails, the index stays as it was."""
        old, arriving, outcome = self.old, batches(changes.arriving), cache(changes.outcome)
        held: list[Batch] = []
        is_current = old and self.settings == old.settings and old.meta["analyser"] == text.VERSION
        if old and is_current and not rebuild and _can_fold(old, arriving, held, outcome):
            return Applied(False, self._fold(old, held, outcome()))
        self._refit(chain(held, arriving), outcome, changes.source_bytes)
        return Applied(True, True)

    def _fold(self, old: Snapshot, held: list[Batch], outcome: Outcome) -> bool:
        """Apply a small change in place. Say whether there was any."""
        is_idle = not (held or len(outcome.gone) or outcome.moved)
        if is_idle and outcome.catalog == old.catalog() and outcome.root == old.meta["root"]:
            return False
        from lsi.build.folding import fold

        self.progress.phase("Updating")
        with transactions.changed_index(self.path) as writer:
            moved = sorted(outcome.moved)
            writer.overwrite("files", np.array(moved, int), [outcome.moved[n].file for n in moved])
            writer.overwrite("rows", np.array(moved, int), [outcome.moved[n].row for n in moved])
            fold(held, outcome.gone, writer)
            writer.set_catalog(outcome.catalog)
            writer.set_meta(root=outcome.root)
        if len(outcome.gone):
            transactions.scrub(self.path, self.progress.note)
        return True

    def _refit(self, arriving: Iterator[Batch], outcome: Callable[[], Outcome], size: int) -> None:
        from lsi.build.building import Build

        budget = Budget(parse_size(self.memory))
        budget.check_reading(0, 0)
        with ExitStack() as stack:
            stack.enter_context(rarely_collected())
            pool = stack.enter_context(threads(self.processors.count))
            workers = stack.enter_context(self._workers(pool, budget))
            if size > _LARGE_SOURCES:
                workers.start()
            writer = stack.enter_context(transactions.new_index(self.path))
            Build(self.settings, writer, workers, pool, budget, self.progress).run(
                chain(arriving, batches(_survivors(self.old, outcome)))
            )
            if not self.old and not len(writer.column("tokens")):
                raise _nothing_to_index(outcome().catalog)
            writer.set_catalog(outcome().catalog)
            writer.set_meta(root=outcome().root)
            self.progress.phase("Saving")

    def _workers(self, pool: Threads, budget: Budget) -> AbstractContextManager["Workers"]:
        if self.cluster is not None:
            from lsi.parallel.cluster import cluster_workers

            return cluster_workers(self.cluster, pool.jobs)
        from lsi.parallel.workers import local_workers

        others = min(pool.jobs - 1, budget.processes)
        allowance = Allowance(budget.quarter, os.path.dirname(self.path))
        return local_workers(others, self.processors, pool, allowance)


def _can_fold(
    old: Snapshot, arriving: Iterator[Batch], held: list[Batch], outcome: Callable[[], Outcome]
) -> bool:
    """Move batches to `held` until they run out, or would make the index drift too far."""
    added = 0
    for batch in arriving:
        held.append(batch)
        added += len(batch.texts)
        if old.drift(added) > MOST_DRIFT:
            return False
    return old.drift(added + int(old.documents.sizes[outcome().gone].sum())) <= MOST_DRIFT


def _survivors(
    old: Snapshot | None, outcome: Callable[[], Outcome]
) -> Iterator[tuple[Document, int]]:
    """Yield the stored documents that stay, once all the others have been read."""
    if not old:
        return
    stays, files = old.documents.alive.all().copy(), old.documents.files.all().tolist()
    stays[outcome().gone] = False
    moved = outcome().moved
    for number, document in enumerate(old.read_documents(0, len(stays))):
        if stays[number]:
            file, document.row = moved.get(number, (files[number], document.row))
            yield document, file


def _nothing_to_index(catalog: Catalog) -> SourceError:
    first = min(catalog.skipped, default=None)
    cause = f"{first.path}: {first.reason}" if first else "no words were found"
    return SourceError(f"Nothing to index ({cause}). Name a folder or a file that holds text.")
