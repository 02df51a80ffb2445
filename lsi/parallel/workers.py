"""Where a build's work is done: on this machine's processors, or in `cluster`."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from itertools import chain, pairwise
from threading import Lock
from typing import Any, Protocol, TypeVar

from lsi.errors import LsiError
from lsi.parallel.shards import Shards
from lsi.parallel.spilling import Allowance, SpillingShards
from lsi.parallel.supervision import serve_parent
from lsi.parallel.threads import Processors, Threads

T = TypeVar("T")
R = TypeVar("R")
_END: Any = object()

# A result comes through a pipe in small pieces, each of which waits this long for the interpreter.
_SWITCH_SECONDS = 1e-4
# So many tasks keep a worker busy while this process reads a batch and works on it.
_TASKS_EACH = 3


class Workers(Protocol):
    """Lends processors to a build."""

    def start(self) -> None:
        """The job has turned out large enough to be worth sharing."""

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Run a function that holds the interpreter lock. Yield in order, reading little ahead."""

    def rest(self) -> None:
        """There is nothing more to `map`."""

    def hold(self, shards: Iterable[T]) -> Shards[T]:
        """Keep shards where they can be worked on."""


@contextmanager
def local_workers(
    processes: int, processors: Processors, threads: Threads, allowance: Allowance
) -> Iterator[Workers]:
    workers = _LocalWorkers(processes, processors, threads, allowance)
    try:
        yield workers
    finally:
        workers.rest()


class _LocalWorkers:
    """This process, and once started, some others."""

    def __init__(
        self, processes: int, processors: Processors, threads: Threads, allowance: Allowance
    ) -> None:
        self._processes, self._threads, self._allowance = processes, threads, allowance
        self._processors, self._tasks, self._lock = processors, 0, Lock()
        self._pool: Any = None
        self._stack = ExitStack()

    def start(self) -> None:
        if self._processes and not self._pool:
            # Unlike the standard library's spawn, loky's does not run the user's script again.
            from loky import ProcessPoolExecutor

            self._stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(_SWITCH_SECONDS)
            env = {"OPENBLAS_NUM_THREADS": "1"}
            self._pool = ProcessPoolExecutor(self._processes, initializer=serve_parent, env=env)
            self._stack.callback(self._pool.shutdown, wait=False, kill_workers=True)
            self._pool.submit(int)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        pending: deque[Future[R]] = deque()
        with _lost_workers():
            for item, following in pairwise(chain(items, [_END])):
                # With nothing left to read, this process would only wait for the last item.
                if self._pool and following is not _END and self._reserve():
                    pending.append(self._pool.submit(function, item))
                    pending[-1].add_done_callback(self._release)
                else:
                    pending.append(Future())
                    pending[-1].set_result(function(item))
                while pending and (pending[0].done() or len(pending) > 5 * self._processes):
                    yield self._processors.wait_for(pending.popleft())
            while pending:
                yield self._processors.wait_for(pending.popleft())

    def _reserve(self) -> bool:
        """Make room for a task. An idle worker needs a processor, which the parsers may have."""
        with self._lock:
            if self._tasks < self._processes:
                has_room = self._processors.spare.acquire(blocking=False)
            else:
                has_room = self._tasks < _TASKS_EACH * self._processes
            self._tasks += has_room
        return has_room

    def _release(self, _: object) -> None:
        with self._lock:
            self._tasks -= 1
            if self._tasks < self._processes:
                self._processors.spare.release()

    def rest(self) -> None:
        self._stack.close()
        self._pool = None

    def hold(self, shards: Iterable[T]) -> Shards[T]:
        return SpillingShards(shards, self._threads, self._allowance)


@contextmanager
def _lost_workers() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise LsiError(
            "A worker process was killed, perhaps for lack of memory. Nothing was changed. "
            "Try again with a lower --jobs or --memory."
        ) from error
