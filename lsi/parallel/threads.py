"""Threads and processors, shared so that no more than `jobs` are ever busy, the caller included."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import Lock, Semaphore
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from lsi.parallel.ordering import in_order

T = TypeVar("T")
R = TypeVar("R")

# Where each version of Linux's control groups keeps a quota and its period.
_CPU_QUOTAS = (
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
)
_LIMITING = Lock()


def usable_cpus() -> int:
    """Count the processors that this process may use, within a container's limit."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # loky and joblib know this too, but importing either takes longer than a small update.
    for paths in _CPU_QUOTAS:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(Path(path).read_text() for path in paths).split())
            if quota > 0:
                return min(count or 1, -(-quota // period))
    return count or 1


class WorkerLost(Exception):
    """A task's process is gone. The text completes a sentence such as "the parser …"."""


class Processors:
    """Keeps a run's busy processes to `count`. This one has a processor, and `spare` the rest."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self.spare = Semaphore(count - 1)

    def wait_for(self, future: Future[R]) -> R:
        """Let another process have our processor meanwhile."""
        if not future.done():
            self.spare.release()
            wait([future])
            self.spare.acquire()
        return future.result()


class Threads:
    """Runs functions that release the interpreter lock, as NumPy's and SciPy's do."""

    def __init__(self, jobs: int = 1) -> None:
        self.jobs = jobs
        self._pool = ThreadPoolExecutor(jobs - 1) if jobs > 1 else None

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield the results in order, never running far ahead of the consumer."""
        if not (pool := self._pool):
            return map(function, items)
        ahead = self.jobs + 1
        return in_order(lambda item: pool.submit(function, item), items, ahead, run_here=function)

    def meanwhile(self, function: Callable[[], R]) -> Callable[[], R]:
        """Start a function on a spare thread, if there is one. Return a way to await its result."""
        return self._pool.submit(function).result if self._pool else function

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit BLAS for a `with` block. A library that is limited already is left alone, or two
    callers at once could each restore the other's limit and leave it in place."""
    with _LIMITING:
        blas = ThreadpoolController().select(user_api="blas")
        free = [library["filepath"] for library in blas.info() if library["num_threads"] > 1]
        limit: AbstractContextManager[object] = blas.select(filepath=free).limit(limits=1)
        return limit


@contextmanager
def threads(jobs: int | None = None) -> Iterator[Threads]:
    """Open a pool. BLAS is held to one thread, or its spinning workers would starve ours."""
    pool = Threads(jobs or usable_cpus())
    try:
        with one_blas_thread():
            yield pool
    finally:
        pool.close()
