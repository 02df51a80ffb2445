"""How a process prepares itself for a build."""

import gc
import os
import signal
import threading
import time


def serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # a batch has many objects and no cycles
    keep_freed_memory()
    threading.Thread(target=_follow, args=[os.getppid()], daemon=True).start()
    import lsi.text.batches  # noqa: F401 (while the parent reads the first batch)


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it stops handing smaller ones back to the system,
    which would have to fault each batch's pages in anew. Other allocators take no notice."""
    bytes(2**25 - 2**16)


def _follow(parent: int) -> None:
    import psutil

    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(0.5)
    os._exit(1)
