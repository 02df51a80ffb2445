"""Encode the passages that have no vector yet, after the index itself has been committed.

The writer's lock is held only while a few seconds' work is saved. Meanwhile others may search, edit
or refit the index, so a vector is saved only if its passage still has the text that was encoded.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lsi.linalg.arrays import Array
from lsi.options import EncoderChoice
from lsi.parallel.threads import threads, usable_cpus
from lsi.progress import Changes, Progress
from lsi.store import encoded, transactions
from lsi.store.encoded import Inputs, Rows
from lsi.store.reader import Reader, locate
from lsi.store.snapshot import Snapshot
from lsi.vectors.encoder import Identity
from lsi.vectors.encoder.choice import Encoders
from lsi.vectors.quantization import to_coarse

# Every update comes through here, and most have nothing to encode.
if TYPE_CHECKING:
    from lsi.store.writer import Writer
    from lsi.vectors.encoder.model import Encoder

# The most work that a kill loses. Each commit also makes an open index reload what it has cached.
COMMIT_SECONDS = 20
# Passages in a task. An object gets more at once, since it may fill a graphics card with them.
_TASK, _OBJECT_TASK = 16, 64
# So many take long enough that the user should hear that there is no need to wait.
_MANY = 2000

Task = tuple[Array, Inputs]


class Encoding:
    """`choice` is a model for the index, "none" to drop its vectors, or None to keep its model.

    A named model is loaded at once, so that a failure comes before anything is written.
    """

    def __init__(
        self, index: str, choice: EncoderChoice | None, encoders: Encoders, progress: Progress
    ) -> None:
        self._index, self._choice, self._progress = index, choice, progress
        self._encoders = encoders
        self._named = None if choice is None else encoders.named(choice)
        self._reader = Reader(locate(index))

    def run(self, changes: Changes, jobs: int | None, cluster: Any = None) -> Changes:
        """Follow up the `changes` of an update, and add what was done to them."""
        with closing(self._reader):
            adopted, count = self._choice is not None and self._adopt(), 0
            # A refit by another writer renumbers the passages, and then takes another pass.
            while len(passages := self._pending()) and (encoder := self._encoder()):
                if len(passages) >= _MANY:
                    self._progress.note("Searches work already. If stopped, lsi index resumes.")
                self._progress.phase("Encoding", len(passages))
                tasks = self._tasks(passages, encoder)
                with self._results(encoder, tasks, jobs or usable_cpus(), cluster) as results:
                    count += self._save_all(results, encoder)
        return replace(changes, encoded=count, written=changes.written or adopted or count > 0)

    def _adopt(self) -> bool:
        identity = self._named.identity if self._named else None
        with self._reader.snapshot() as snapshot:
            if encoded.remembered(snapshot) == identity:
                return False
        with self._writing() as (writer, snapshot):
            encoded.remember(writer, identity, encoded.remembered(snapshot))
        return True

    def _pending(self) -> Array:
        with self._reader.snapshot() as snapshot:
            has_model = encoded.remembered(snapshot)
            return np.flatnonzero(encoded.unencoded(snapshot) if has_model else [])

    def _encoder(self) -> Encoder | None:
        """Return the index's model, unless it is not at hand or another writer has changed it."""
        with self._reader.snapshot() as snapshot:
            identity = encoded.remembered(snapshot)
        encoder, problem = self._encoders.choose(self._choice, identity)
        if problem:
            self._progress.note(f"New passages were not encoded. {problem}")
        return encoder if encoder and encoder.made(identity) else None

    def _tasks(self, passages: Array, encoder: Encoder) -> Iterator[Task]:
        size = _OBJECT_TASK if encoder.identity.is_object else _TASK
        for start in range(0, len(passages), size):
            with self._reader.snapshot() as snapshot:
                if not encoder.made(encoded.remembered(snapshot)):
                    return
                part = passages[start : start + size]
                part = part[part < len(snapshot.passages)]
                inputs = Inputs.read(snapshot, part)
            if len(part):
                yield part, inputs

    @contextmanager
    def _results(
        self, encoder: Encoder, tasks: Iterator[Task], jobs: int, cluster: Any
    ) -> Iterator[Iterable[Rows]]:
        if cluster is not None:
            from lsi.parallel.cluster import cluster_workers

            with cluster_workers(cluster, jobs) as workers:
                is_object = encoder.identity.is_object
                model = workers.place(encoder if is_object else encoder.identity)
                remote = partial(_encode_remotely, named=self._named is not None)
                yield workers.gather(workers.submit(remote, model, workers.place(t)) for t in tasks)
        elif encoder.identity.is_object:  # it may have threads of its own, and not bear ours
            yield map(partial(_encode, encoder), tasks)
        else:
            with threads(jobs) as pool:
                yield pool.map(partial(_encode, encoder), tasks)

    def _save_all(self, results: Iterable[Rows], encoder: Encoder) -> int:
        held: list[Rows] = []
        saved, due = 0, time.monotonic() + COMMIT_SECONDS
        try:
            for rows in results:
                held.append(rows)
                if time.monotonic() >= due:
                    ready, held = held, []
                    saved += self._save(ready, encoder)
                    due = time.monotonic() + COMMIT_SECONDS
                self._progress.advance(len(rows.passages))
        finally:  # after Ctrl-C too
            saved += self._save(held, encoder) if held else 0
        return saved

    def _save(self, held: list[Rows], encoder: Encoder) -> int:
        passages, keys, vectors = map(np.concatenate, zip(*held, strict=True))
        with self._writing() as (writer, snapshot):
            if not encoder.made(encoded.remembered(snapshot)):
                return 0
            kept = np.flatnonzero(passages < len(snapshot.passages))
            kept = kept[encoded.unencoded(snapshot)[passages[kept]]]
            kept = kept[Inputs.read(snapshot, passages[kept]).keys() == keys[kept]]
            encoded.write(writer, [Rows(passages[kept], keys[kept], vectors[kept])])
        return len(kept)

    @contextmanager
    def _writing(self) -> Iterator[tuple[Writer, Snapshot]]:
        with (
            transactions.writer_lock(self._index, self._progress.note),
            transactions.changed_index(self._index) as writer,
        ):
            yield writer, writer.snapshot()


def _encode(encoder: Encoder, task: Task) -> Rows:
    passages, inputs = task
    return Rows(passages, inputs.keys(), to_coarse(encoder.passages(*inputs)))


def _encode_remotely(model: Encoder | Identity, task: Task, named: bool) -> Rows:
    """A worker is sent an object, but loads any other model itself, and checks that it is ours."""
    from lsi.vectors.encoder.model import recall

    return _encode(recall(model, named) if isinstance(model, Identity) else model, task)
