"""Kill the writer at random moments of builds, updates and refits, while readers search.

Run `python benchmarks/soak.py [KILLS] [SIGNAL]`. It fails unless, every time, the index opens,
passes its check and holds the old or the new state, and the next run finishes and tidies up.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import lsi

FILES, CHANGED = 40, 2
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


def read_until(stop):
    with lsi.Index.open("index/lsi.db") as index:
        while not stop.wait(0.002):
            version_in(index)


def run_writer(kind, patience=None, how=signal.SIGKILL):
    """Return how long it worked."""
    command = [sys.executable, "-c", WRITER, "index", "notes", *["--rebuild"] * (kind == "refit")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        writer.stdout.readline()
        start = time.perf_counter()
        if patience is None:
            writer.stdout.readline()
        else:
            time.sleep(patience)
            writer.send_signal(how)
        seconds = time.perf_counter() - start
        said = writer.communicate()[1]
    assert b"Traceback" not in said or (patience is not None and b"KeyboardInterrupt" in said), said
    assert patience is not None or writer.returncode == 0, said
    return seconds


def soak(kills, how):
    chance, outcomes, took = random.Random(0), Counter(), {}
    os.mkdir("notes")
    write_notes(FILES, 0, chance)
    for version in range(1, kills + 4):
        kind = ("update", "build", "refit")[version % 3]
        write_notes(CHANGED, version, chance)
        if kind not in took:
            took[kind] = run_writer(kind)
            continue
        if kind == "build":
            os.remove("index/lsi.db")
        stop = Event()
        with ThreadPoolExecutor() as pool:
            readers = [pool.submit(read_until, stop) for _ in range(2 * (kind != "build"))]
            try:
                run_writer(kind, chance.uniform(0, 1.5 * took[kind]), how)
                is_new = os.path.exists("index/lsi.db")
                if is_new or kind != "build":
                    with lsi.Index.open() as index:
                        assert index.check() == []
                        assert version_in(index) in (version - 1, version)
                        is_new = version_in(index) == version
                with lsi.Index.build("notes") as index:
                    assert version_in(index) == version
            finally:
                stop.set()
            for reader in readers:
                reader.result()
        assert set(os.listdir("index")) <= {".gitignore", "lsi.db"}, os.listdir("index")
        took[kind] *= 0.9 if is_new else 1.1  # so that kills fall on both sides of the commit
        outcomes[f"{kind}: {'new' if is_new else 'old'} state"] += 1
    return outcomes


if __name__ == "__main__":
    kills, name = [*sys.argv[1:], *["200", "SIGKILL"][len(sys.argv) - 1 :]]
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        print(*sorted(soak(int(kills), signal.Signals[name]).items()), sep="\n")
