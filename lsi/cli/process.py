"""Liberties that a library may not take, but a process that is all ours may."""

import atexit
import gc
import os
import sys


def prepare(module: str) -> None:
    """Call this with the name of the command's module, before NumPy is loaded."""
    if "numpy" in sys.modules:
        return
    # The collector would walk every object again and again, and once more at exit, for no cycle.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if module in ("indexing", "searching", "inspecting", "serving"):
        # These have threads of their own, and starting those of BLAS would only delay them.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if module == "indexing":
        # sqlite-utils would load pandas if it is installed, only to learn its types.
        sys.modules["pandas"] = None  # type: ignore[assignment]
