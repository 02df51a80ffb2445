"""Where a build's work is done: on this machine's processors, or in `cluster`."""

import gc
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, TypeVar

from lsi.errors import LsiError
from lsi.parallel.ordering import in_order
from lsi.parallel.shards import Allowance, LocalShards, Shards
from lsi.parallel.threads import Processors, Threads, WorkerLost

if TYPE_CHECKING:
    from lsi.parallel.processes import Processes

T = TypeVar("T")
R = TypeVar("R")

# Tasks that wait for each worker, so that it stays busy while this process reads, or takes one.
_TASKS_EACH = 3


class Workers(Protocol):
    """Where a build tokenizes and keeps its shards."""

    def start(self) -> None:
        """Begin to share the work, which has turned out large enough for that."""

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Run a function that holds the interpreter lock. Yield in order, reading little ahead."""

    def stop(self) -> None:
        """Free what `map` needs. Shards can still be worked on."""

    def hold(self, shards: Iterable[T]) -> Shards[T]:
        """Keep shards where they can be worked on."""


@dataclass
class LocalWorkers:
    """This process and, once started, `others`."""

    others: int
    processors: Processors
    threads: Threads
    allowance: Allowance
    _processes: "Processes | None" = None

    def start(self) -> None:
        if self.others and not self._processes:
            from lsi.parallel.processes import Processes

            _free_a_large_block()
            self._processes = Processes(self.others, self.processors, prepare=_prepare)
            for _ in range(self.others):
                self._processes.submit(int)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        def submit(item: T) -> Future[R]:
            return self._processes.submit(function, item) if self._processes else Future()

        ahead = _TASKS_EACH * self.others
        try:
            yield from in_order(submit, items, ahead, self.processors.wait_for, function)
        except WorkerLost as error:
            raise LsiError(
                "A worker process was killed, perhaps for lack of memory. Nothing was changed. "
                "Try again with a lower --jobs or --memory."
            ) from error

    def stop(self) -> None:
        if self._processes:
            self._processes.close()
            self._processes = None

    def hold(self, shards: Iterable[T]) -> Shards[T]:
        return LocalShards(shards, self.threads, self.allowance)


def _prepare() -> None:
    gc.disable()  # a batch has many objects and no cycles
    _free_a_large_block()
    import_module("lsi.text.batches")  # while the parent reads the first batch


def _free_a_large_block() -> None:
    """From then on glibc keeps smaller ones, and need not fault each batch's pages in anew."""
    bytes(2**25 - 2**16)
