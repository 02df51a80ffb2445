"""Time PCA beside scikit-learn, and image compression beside NumPy's full SVD.

Run `python benchmarks/pca.py`. Each figure is the median of three, and the two sides take turns.
"""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from statistics import median
from time import perf_counter

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image
from sklearn.decomposition import PCA

from lsi.pca import Picture, analyse, compress

ROUNDS = 3


def race(ours: Callable, peer: Callable) -> tuple[list[float], list]:
    """Return each side's median time, and each side's last result."""
    times, results = ([], []), [None, None]
    for _ in range(ROUNDS):
        for side, function in enumerate((ours, peer)):
            start = perf_counter()
            results[side] = function()
            times[side].append(perf_counter() - start)
    return list(map(median, times)), results


def report(task: str, ours: float, peer: float, target: int, values, exact) -> None:
    error = np.abs(values / exact - 1).max()
    print(
        f"| {task} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.1f}× | {target}× | {error:.0e} |"
    )


def tables(rows: int, columns: int) -> None:
    """Noise has a flat spectrum, so no method can stop early on it. Both sides compute scores."""
    table = np.random.default_rng(0).standard_normal((rows, columns))
    for count, target in (min(rows - 1, columns), 1), (10, 2):
        peer = PCA(count, svd_solver="full")
        times, (found, _) = race(partial(analyse, table, count), partial(peer.fit_transform, table))
        task = f"PCA of {rows:,} × {columns:,}, {count} components"
        report(task, *times, target, found.model.singular_values, peer.singular_values_)


def photograph() -> None:
    """An enlarged photograph, with a sensor's noise to give it full rank.

    NumPy takes one channel in each round, and its median is tripled. We take all three every time.
    """
    large = np.asarray(Image.fromarray(load_sample_image("china.jpg")).resize((4000, 3000)))
    noisy = large + np.random.default_rng(0).normal(0, 4, large.shape)
    colours = noisy.round().clip(0, 255).astype(np.uint8)
    channels = cycle(colours.transpose(2, 0, 1))
    (ours, peer), (found, exact) = race(
        partial(compress, Picture(colours), 50),
        lambda: np.linalg.svd(next(channels).astype(np.float64), full_matrices=False),
    )
    report("Rank 50 of 4,000 × 3,000 in colour", ours, 3 * peer, 5, found.values[-1], exact.S[:50])


if __name__ == "__main__":
    print("| Task | lsi | Peer | Ratio | Target | Largest relative error in σ |")
    print("|---|---|---|---|---|---|")
    tables(100_000, 500)
    tables(400, 10_000)
    photograph()
