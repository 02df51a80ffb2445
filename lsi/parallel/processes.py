"""Worker processes, for work that holds the interpreter lock and for parsers that may crash.

An ordinary process pool breaks as a whole when one worker dies, and cannot stop a single task.
Here each worker has a thread that hands it one task at a time and watches it, so that a failure
costs only the task that caused it.
"""

import pickle
import signal
import socket
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from queue import LifoQueue
from threading import Event
from typing import Any

import psutil
from loky.backend import get_context

from lsi.parallel.threads import Processors, WorkerLost

_WATCH_SECONDS = 0.05


class Processes:
    """Up to `count` workers, each of which takes one of the `processors` while it works.

    `check(seconds, bytes)` is called with a running task's age and memory, and may raise
    WorkerLost to stop it. `prepare` runs in each new worker.
    """

    def __init__(
        self,
        count: int,
        processors: Processors,
        check: Callable[[float, int], None] = lambda *_: None,
        prepare: Callable[[], object] = int,
    ) -> None:
        self._processors, self._check = processors, check
        self._stopping = Event()
        self._threads = ThreadPoolExecutor(count)
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for _ in range(count):
            self._idle.put(_Worker(prepare))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._threads.submit(self._run, (function, *arguments))

    def close(self) -> None:
        self._stopping.set()
        self._processors.spare.release()  # for the threads that wait for one to see that we stop
        self._threads.shutdown(cancel_futures=True)
        self._processors.spare.acquire()
        while not self._idle.empty():
            self._idle.get().stop()

    def _run(self, task: tuple[Any, ...]) -> Any:
        worker = self._idle.get()
        try:
            with self._processors.spare:
                return None if self._stopping.is_set() else worker.call(task, self._watch)
        except WorkerLost:
            worker.stop()
            raise
        finally:
            self._idle.put(worker)

    def _watch(self, seconds: float, bytes: int) -> None:
        if self._stopping.is_set():
            raise WorkerLost("was interrupted")
        self._check(seconds, bytes)


class _Worker:
    """A process that starts with its first task, and again after it was stopped."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._prepare = prepare
        self._process: Any = None

    def call(self, task: tuple[Any, ...], watch: Callable[[float, int], None]) -> Any:
        if self._process is None:
            self._start()
        try:
            _send(self._socket, task)
            start = time.monotonic()
            while not wait([self._socket], _WATCH_SECONDS):
                watch(time.monotonic() - start, psutil.Process(self._process.pid).memory_info().rss)
            result = _receive(self._socket)
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise WorkerLost("crashed") from None
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        if self._process is not None:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).kill()
            self._process.join()
            self._socket.close()
            self._process = None

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(True)
        with theirs:
            # Unlike the standard library's spawn, loky's does not run the user's script again.
            process = get_context("loky").Process(
                target=_serve,
                args=(theirs, self._prepare),
                daemon=True,
                env={"OPENBLAS_NUM_THREADS": "1"},
            )
            process.start()
        self._process = process


def _serve(parent: socket.socket, prepare: Callable[[], object]) -> None:
    """Run tasks until the parent closes its end, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    parent.setblocking(True)
    prepare()
    with suppress(EOFError, OSError):
        while True:
            function, *arguments = _receive(parent)
            try:
                result = function(*arguments)
            except Exception as error:
                result = error
            _send(parent, result)


def _send(peer: socket.socket, value: Any) -> None:
    data = pickle.dumps(value, 5)
    peer.sendall(len(data).to_bytes(8) + data)


def _receive(peer: socket.socket) -> Any:
    return pickle.loads(_read(peer, int.from_bytes(_read(peer, 8))))


def _read(peer: socket.socket, size: int) -> bytes:
    """One call takes a whole message. Each piece from a pipe would wait for the interpreter."""
    data = b""
    while len(data) < size:
        if not (more := peer.recv(size - len(data), socket.MSG_WAITALL)):
            raise EOFError
        data += more
    return data
