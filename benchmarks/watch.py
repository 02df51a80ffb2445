"""How `lsi index --watch` keeps up, and what it costs. Run `watch.py [FILES] [CHANGES]`.

It makes an hour's worth of random changes, at one a second, in about a minute. It fails unless the
index then has the documents of a fresh build, and the watcher's memory has stayed level.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from common import LSI, row, table

import lsi

CHANGES_PER_SECOND, BURST = 60, 18
chance, numbers = random.Random(0), count()


def prose():
    return " ".join(f"w{int(chance.paretovariate(0.4)) % 20_000}" for _ in range(120))


def create(folder="notes"):
    path = Path(folder, f"{chance.randrange(50)}", f"{next(numbers)}.txt")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(prose())
    return path


def change(paths):
    """Keep the number of files about the same, so that memory has no reason to grow."""
    path = paths[place := chance.randrange(len(paths))]
    match chance.choice(["edit", "append", "save", "save", "rename", "renew", "touch", "table"]):
        case "edit":
            path.write_text(prose())
        case "append":
            path.write_text(f"{path.read_text()} w{next(numbers)}")
        case "save":  # as Vim does
            backup = path.rename(f"{path}~")
            path.write_text(prose())
            backup.unlink()
        case "rename":
            paths[place] = path.replace(create())
        case "renew":
            path.unlink()
            paths[place] = create()
        case "touch":
            path.touch()
        case "table":
            rows = [f"r{n},ticket {n} is in state {chance.random() < 0.02}" for n in range(200)]
            Path("notes/tickets.csv").write_text("\n".join(["id,text", *rows]))


def seconds_until_found(index, path):
    word, start = f"marker{next(numbers)}x", time.perf_counter()
    Path("saving").write_text(f"{word} {prose()}")
    os.replace("saving", path)
    while not index.search(word, mode="lexical"):
        assert time.perf_counter() - start < 300
        time.sleep(0.02)
    return time.perf_counter() - start


def documents(index):
    with index.collection() as collection:
        stored = collection.snapshot
        every = stored.read_documents(0, len(stored.documents))
        return {
            d.id: d for d, alive in zip(every, stored.documents.alive.all(), strict=True) if alive
        }


def measure(watcher, index, paths, changes):
    waits = [seconds_until_found(index, chance.choice(paths)) for _ in range(15)]
    row("A saved file is found after", f"{median(waits):.2f} s, at worst {max(waits):.2f} s")

    time.sleep(1)
    before = sum(watcher.cpu_times()[:2])
    time.sleep(10)
    row("Processor use when idle", f"{(sum(watcher.cpu_times()[:2]) - before) / 10:.1%}")

    sizes = []
    for _ in range(changes // BURST):
        for _ in range(BURST):
            change(paths)
        time.sleep(BURST / CHANGES_PER_SECOND)
        sizes.append(watcher.memory_info().rss / 1e6)
    seconds_until_found(index, paths[0])
    quarter = len(sizes) // 4
    early, late = median(sizes[quarter : 2 * quarter]), median(sizes[-quarter:])
    row(
        f"Memory in the second and last quarter of {changes:,} changes",
        f"{early:.0f} and {late:.0f} MB",
    )
    with lsi.Index.build("notes", "fresh.db") as fresh:
        assert documents(index) == documents(fresh)
    assert index.check() == []
    assert late < 1.15 * early

    size = len(index)
    for _ in range(10_000):
        create("notes/checkout")
    start = time.perf_counter()
    while len(index) < size + 10_000:
        assert index.search("w1 w2")
        time.sleep(0.1)
    row("A checkout of 10,000 files is found after", f"{time.perf_counter() - start:.1f} s")
    shutil.rmtree("notes/checkout")
    seconds_until_found(index, paths[0])
    assert len(index) == size


def main(files=5000, changes=3600):
    paths = [create() for _ in range(files)]
    table(f"Watching {files:,} files", "Measure", "Result")
    command = [*LSI, "index", "notes", "--watch"]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watcher:
        try:
            assert b"Watching" in watcher.stderr.readline()
            with lsi.Index.open() as index:
                measure(watcher, index, paths, changes)
        finally:
            watcher.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*map(int, sys.argv[1:]))
