"""Apply a change set to the index: fold a small one in, and refit for a large one."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lsi.build.changes import ChangeSet, Outcome
from lsi.build.memory import Budget, parse_size
from lsi.document import Document
from lsi.errors import SourceError
from lsi.parallel.threads import Processors, threads
from lsi.progress import Progress
from lsi.settings import Settings
from lsi.store import encoded, transactions
from lsi.store.catalog import Catalog
from lsi.store.memory import Memory
from lsi.store.snapshot import Snapshot
from lsi.text.batches import Batch, batches

if TYPE_CHECKING:
    from lsi.parallel.workers import Workers
    from lsi.store.writer import Writer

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
        folds = old and old.is_current and self.settings == old.settings and not rebuild
        if old and folds and _can_fold(old, arriving, held, outcome):
            is_idle = not (held or len(outcome().gone) or outcome().moved)
            if is_idle and (outcome().catalog, outcome().root) == (old.catalog(), old.meta["root"]):
                return Applied(refitted=False, written=False)
            self.progress.phase("Updating")
            with transactions.changed_index(self.path) as writer:
                self._update(writer, held, outcome())
            return Applied(refitted=False, written=True)

        with transactions.new_index(self.path) as writer:
            everything = chain(held, arriving, batches(_survivors(old, outcome)))
            self._add(writer, everything, None, changes.source_bytes)
            if not old and not writer.length("tokens"):
                raise _nothing_to_index(outcome().catalog)
            if old:
                encoded.carry_over(old, writer)
            _record(writer, outcome())
            self.progress.phase("Saving")
        return Applied(refitted=True, written=True)

    def _update(self, writer: "Writer", arriving: list[Batch], outcome: Outcome) -> None:
        from lsi.build.erasure import erase

        moved = np.array(sorted(outcome.moved), int)
        origins = np.array([outcome.moved[number] for number in moved.tolist()]).reshape(-1, 2)
        writer.overwrite("files", moved, origins[:, 0])
        writer.overwrite("rows", moved, origins[:, 1])
        if arriving:  # before erasing, so that the words which an edit keeps keep their rows of U
            first = writer.length("starts")
            self._add(writer, arriving, writer.snapshot(), 0)
            encoded.reuse(writer, first)
        if len(outcome.gone):
            erase(writer, outcome.gone)
        _record(writer, outcome)

    def _add(self, writer: "Writer", new: Iterable[Batch], old: Snapshot | None, size: int) -> None:
        from lsi.parallel.workers import LocalWorkers

        budget = Budget(parse_size(self.memory), os.path.dirname(self.path))
        if isinstance(self.path, Memory):
            budget.shards.bytes = sys.maxsize  # so that none goes to disk
        with ExitStack() as stack:
            pool = stack.enter_context(threads(self.processors.count))
            others = min(pool.jobs - 1, budget.processes)
            workers: Workers = LocalWorkers(others, self.processors, pool, budget.shards)
            if self.cluster is not None and not old:
                from lsi.parallel.cluster import cluster_workers

                workers = stack.enter_context(cluster_workers(self.cluster, pool.jobs))
            stack.callback(workers.stop)
            if size > _LARGE_SOURCES:
                workers.start()
            from lsi.build.indexer import Indexer  # while the workers start

            Indexer(self.settings, writer, workers, pool, budget, self.progress).add(new, old)


def _record(writer: "Writer", outcome: Outcome) -> None:
    writer.set_catalog(outcome.catalog)
    writer.set_meta(root=outcome.root)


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
    firsts, gone = old.documents.first_passages, outcome().gone
    return old.drift(added + int((firsts[gone + 1] - firsts[gone]).sum())) <= MOST_DRIFT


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
