"""Worker processes for parsers that may crash, hang or eat all memory.

An ordinary process pool breaks as a whole when one worker dies, and cannot stop a single task.
Here each worker has a thread that hands it one task at a time and watches it, so that the blame
for a failure is never in doubt.
"""

import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import LifoQueue
from threading import Event
from typing import Any

import psutil
from loky.backend import get_context

from lsi.parallel.threads import Processors
from lsi.readers import limits
from lsi.readers.source import Unreadable

# Results that may wait for each worker. More would ride out a slower file, and hold more memory.
READ_AHEAD = 16
WATCH_SECONDS = 0.05


class Workers:
    """Runs `function(*task)` in other processes. A lost worker's result is why it was lost."""

    def __init__(self, function: Callable[..., Any], processors: Processors) -> None:
        self._processors = processors
        self._stopping = Event()
        self._workers = [_Worker(function, self._stopping) for _ in range(processors.count)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(processors.count)

    def submit(self, task: tuple[Any, ...]) -> Future[Any]:
        return self._threads.submit(self._run, task)

    def map(self, tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Yield each task's result, in order."""
        pending: deque[Future[Any]] = deque()
        for task in tasks:
            pending.append(self.submit(task))
            if len(pending) >= READ_AHEAD * len(self._workers):
                yield self._processors.wait_for(pending.popleft())
        while pending:
            yield self._processors.wait_for(pending.popleft())

    def close(self) -> None:
        self._stopping.set()
        self._processors.spare.release()  # for the threads that wait for one to see that we stop
        self._threads.shutdown(cancel_futures=True)
        self._processors.spare.acquire()
        for worker in self._workers:
            worker.stop()

    def _run(self, task: tuple[Any, ...]) -> Any:
        worker = self._idle.get()
        try:
            with self._processors.spare:
                return None if self._stopping.is_set() else worker.call(task)
        except Unreadable as loss:
            worker.stop()
            return loss
        finally:
            self._idle.put(worker)


class _Worker:
    """A process that starts with its first task, and again after it was stopped."""

    def __init__(self, function: Callable[..., Any], stopping: Event) -> None:
        self._function = function
        self._stopping = stopping
        self._process: Any = None

    def call(self, task: tuple[Any, ...]) -> Any:
        if self._process is None:
            self._start()
        try:
            self._connection.send(task)
            self._watch()
            result = self._connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise Unreadable("the parser crashed") from None
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        if self._process is not None:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).kill()
            self._process.join()
            self._connection.close()
            self._process = None

    def _start(self) -> None:
        # Unlike the standard library's spawn, loky's does not run the user's script again.
        context = get_context("loky")
        self._connection, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(self._function, theirs), daemon=True)
            process.start()
        self._process = process

    def _watch(self) -> None:
        """Wait for the answer, as long as the worker keeps within its limits."""
        deadline = time.monotonic() + limits.PARSER_SECONDS
        while not self._connection.poll(WATCH_SECONDS):
            if self._stopping.is_set():
                raise Unreadable("interrupted")
            if time.monotonic() > deadline:
                raise Unreadable(f"the parser took more than {limits.PARSER_SECONDS:g} seconds")
            if psutil.Process(self._process.pid).memory_info().rss > limits.PARSER_BYTES:
                megabytes = limits.PARSER_BYTES // limits.MB
                raise Unreadable(f"the parser took more than {megabytes} MB of memory")


def _serve(function: Callable[..., Any], connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    with suppress(EOFError, OSError):
        while True:
            task = connection.recv()
            try:
                result = function(*task)
            except Exception as error:
                result = error
            connection.send(result)
