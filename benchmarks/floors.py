"""Each phase of a build beside the least time that this machine allows. Run `floors.py DATA`."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from common import in_turns, row, table, timed, wikipedia, workplace

import lsi
from lsi.linalg.lanczos import basis_size

DIMS = 256


class Stopwatch(lsi.Progress):
    def __init__(self):
        self.starts = []

    def phase(self, name, total=None):
        self.starts.append(time.perf_counter())


def phases(source):
    if os.path.exists("lsi.db"):
        os.remove("lsi.db")
    watch = Stopwatch()
    lsi.Index.build(source, "lsi.db", dims=DIMS, progress=watch)
    return [b - a for a, b in pairwise([*watch.starts, time.perf_counter()])]


def machine():
    """Return float32 operations and bytes read in a second, on all processors."""
    square, parts = np.ones((3000, 3000), np.float32), np.ones((os.cpu_count(), 2**28), np.int8)
    rate = 2 * 3000**3 / min(timed(np.matmul, square, square) for _ in range(3))
    time.sleep(0.3)
    with ThreadPoolExecutor() as pool:
        seconds = min(timed(lambda: list(pool.map(np.max, parts))) for _ in range(5))
    return rate, parts.nbytes / seconds


if __name__ == "__main__":
    with workplace() as data:
        source = wikipedia(data)
        [taken], (rate, bandwidth) = in_turns(lambda: phases(source), rounds=5), machine()
        with lsi.Index.open("lsi.db").collection() as collection:
            snapshot = collection.snapshot
            entries = int(collection.frequencies[snapshot.space.weigher.term_rows >= 0].sum())
            tokens, rows = len(snapshot.passages.tokens.values), len(snapshot.space.term_vectors)
        # A sparse product reads a float of the block for each entry and column, and does two steps.
        columns = 2 * basis_size(DIMS) + DIMS
        work = {
            "Reading and analysing": (0, 2 * os.path.getsize(source) + 4 * tokens),
            "Stemming and counting": (0, 4 * tokens + 6 * entries),
            "The SVD": (2 * entries * columns + 4 * rows * DIMS**2, 4 * entries * columns),
            "Folding in": (2 * entries * DIMS, 4 * entries * DIMS),
            "Saving": (0, os.path.getsize("lsi.db")),
        }
        title = f"{rate / 1e9:.0f} GFLOP/s and {bandwidth / 1e9:.0f} GB/s"
        table(title, "phase", "seconds", "arithmetic floor", "memory floor", "above the higher")
        for (name, (steps, size)), seconds in zip(work.items(), taken, strict=True):
            floors = steps / rate, size / bandwidth
            row(
                name,
                f"{seconds:.2f}",
                *(f"{f:.3f}" for f in floors),
                f"{seconds / max(floors):.0f}×",
            )
