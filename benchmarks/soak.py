"""Kill the writer at random moments of builds, updates, refits, migrations and --watch.

Run `python benchmarks/soak.py [KILLS] [SIGNAL]`. Readers search all the while. It fails unless,
every time, the index opens, passes its check and holds the old or the new state, and the next run
finishes and tidies up.
"""

import gzip
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import lsi

FILES, CHANGED = 40, 2
KINDS = "build", "refit", "update", "watch", "migration"
INDEX = "index/lsi.db"
FORMAT_1 = Path(__file__).resolve().parent.parent / "tests/fixtures/format-1/float32.db.gz"
# The clock starts once the writer has loaded, since a kill before that proves nothing.
WRITER = """
import lsi.cli, lsi.index, lsi.sync.update, lsi.build.indexer, lsi.build.erasure
import lsi.parallel.workers, lsi.vectors.fitting
print(flush=True)
lsi.cli.main()
"""


def write_notes(count, version, chance):
    for number in range(count):
        words = " ".join(f"w{chance.randrange(900)}" for _ in range(300))
        text = f"marker v{version} {words}" if number < CHANGED else words
        Path("notes", f"{number}.txt").write_text(text)


def version_in(index):
    """The changed files must all be of one version."""
    hits = index.search("marker", mode="lexical")
    [version] = {int(hit.text.split()[1][1:]) for hit in hits}
    assert len(hits) == CHANGED
    return version


def has_later(index):
    """The file of format 1 must be whole, with or without the document that is being removed."""
    assert index.search("foxes", mode="lexical")[0].id == "notes/fox.md"
    return "later" in index


@contextmanager
def readers(count, path, look):
    def read():
        with lsi.Index.open(path) as index:
            while not stop.wait(0.002):
                look(index)

    stop = Event()
    with ThreadPoolExecutor() as pool:
        tasks = [pool.submit(read) for _ in range(count)]
        try:
            yield
        finally:
            stop.set()
        for task in tasks:
            task.result()


def run_writer(arguments, patience, how, change=None):
    """Return how long it worked. A watcher gets its `change` once it has caught up."""
    command = [sys.executable, "-c", WRITER, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        writer.stdout.readline()
        if change:
            writer.stdout.readline()
            assert b"Watching" in writer.stderr.readline()
            writer.send_signal(signal.SIGSTOP)  # so that it finds both files changed
            change()
            writer.send_signal(signal.SIGCONT)
        start = time.perf_counter()
        if patience is None:
            writer.stdout.readline()
        else:
            time.sleep(patience)
        seconds = time.perf_counter() - start
        if patience is not None or change:
            writer.send_signal(signal.SIGINT if patience is None else how)
        said = writer.communicate()[1]
    assert b"Traceback" not in said or (patience is not None and b"KeyboardInterrupt" in said), said
    assert patience is not None or writer.returncode == 0, said
    return seconds


def write_round(kind, version, chance, run):
    """Return the writer's time, and whether it got as far as the new state."""
    change = partial(write_notes, CHANGED, version, chance)
    if kind != "watch":
        change()
    if kind == "build":
        os.remove(INDEX)
    with readers(2 * (kind != "build"), INDEX, version_in):
        options = {"refit": ["--rebuild"], "watch": ["--watch"]}.get(kind, [])
        seconds = run(["index", "notes", *options], change=change if kind == "watch" else None)
        is_new = os.path.exists(INDEX)
        if is_new or kind != "build":
            with lsi.Index.open() as index:
                assert index.check() == []
                assert version_in(index) in (version - 1, version)
                is_new = version_in(index) == version
        with lsi.Index.build("notes") as index:
            assert version_in(index) == version
    assert set(os.listdir("index")) <= {".gitignore", "lsi.db"}, os.listdir("index")
    return seconds, is_new


def migration_round(run):
    old, path = gzip.decompress(FORMAT_1.read_bytes()), Path("old/lsi.db")
    path.write_bytes(old)
    with readers(2, path, has_later):
        seconds = run(["remove", "later", "--index", path])
        with lsi.Index.open(path) as index:
            assert index.check() == []
            is_new = not has_later(index)
            assert is_new != (path.read_bytes() == old)
            index.add([lsi.Document("next", "a wombat")])
            assert index.check() == []
    assert os.listdir("old") == ["lsi.db"], os.listdir("old")
    return seconds, is_new


def soak(kills, how):
    chance, outcomes, took, version = random.Random(0), Counter(), {}, 0
    os.mkdir("notes")
    os.mkdir("old")
    write_notes(FILES, 0, chance)
    lsi.Index.build("notes").close()
    # The first round of each kind is only timed.
    for kind in islice(cycle(KINDS), kills + len(KINDS)):
        patience = chance.uniform(0, 1.5 * took[kind]) if kind in took else None
        run = partial(run_writer, patience=patience, how=how)
        if kind == "migration":
            seconds, is_new = migration_round(run)
        else:
            seconds, is_new = write_round(kind, version := version + 1, chance, run)
        if patience is None:
            took[kind] = seconds
        else:
            took[kind] *= 0.9 if is_new else 1.1  # so that kills fall on both sides of the commit
            outcomes[f"{kind}: {'new' if is_new else 'old'} state"] += 1
    return outcomes


if __name__ == "__main__":
    kills, name = [*sys.argv[1:], *["200", "SIGKILL"][len(sys.argv) - 1 :]]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        print(*sorted(soak(int(kills), signal.Signals[name]).items()), sep="\n")
