"""How a process prepares itself for a build."""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


def serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # a batch has many objects and no cycles
    _keep_freed_memory()
    threading.Thread(target=_follow, args=[os.getppid()], daemon=True).start()
    import_module("lsi.text.batches")  # while the parent reads the first batch


def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it stops handing smaller ones back to the system,
    which would have to fault each batch's pages in anew. Other allocators take no notice."""
    bytes(2**25 - 2**16)


@contextmanager
def rarely_collected() -> Iterator[None]:
    """The collector would walk every document in flight again and again, and find no cycle."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and 200_000)
    _keep_freed_memory()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _follow(parent: int) -> None:
    import psutil

    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(0.5)
    os._exit(1)
