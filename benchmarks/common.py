"""What the benchmarks share: their data, a stopwatch for whole processes, and tables."""

import json
import lzma
import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import psutil

HERE = Path(__file__).resolve().parent
LSI = [sys.executable, "-m", "lsi"]
PEER = [sys.executable, HERE / "peers.py"]
JUDGED = "med", "cisi", "cranfield", "cacm", "npl", "scifact"
ROUNDS = 3


@contextmanager
def workplace():
    """Yield the data folder that the command line names, and work in an empty one."""
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "data").resolve()
    if not (data / "large").is_dir():
        sys.exit(f"{data} holds no test collections. docs/performance.md says what to put there.")
    subprocess.run([sys.executable, "-m", "compileall", "-q", HERE.parent / "lsi"], check=True)
    with TemporaryDirectory() as folder, chdir(folder):
        yield data


def unpack(name, *packed):
    with open(name, "wb") as out:
        for path in packed:
            with lzma.open(path) as file:
                shutil.copyfileobj(file, out)
    return name


def wikipedia(data, parts=1):
    return unpack("wiki.jsonl", *(data / f"large/wiki-{n}.jsonl.xz" for n in range(parts)))


def newsgroups(data):
    return unpack("20news.jsonl", data / "similarity/20news/corpus.jsonl.xz")


def records(path):
    with open(path, "rb") as file:
        return list(map(json.loads, file))


def save(path, rows):
    with open(path, "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def short_queries(rows, count=200):
    """Five words in a row, from passages all over the collection."""
    return [" ".join(row["text"].split()[3:8]) for row in rows[:: len(rows) // count + 1]]


def with_typo(query):
    """Drop, double or swap a letter inside the longest word, the same way in every run."""
    word = max(re.findall(r"[^\W\d_]+", query), key=len, default="")
    if len(word) < 4:
        return query
    choose = random.Random(query)
    at = choose.randrange(1, len(word) - 2)
    a, b = word[at : at + 2]
    return query.replace(word, word[:at] + choose.choice([b, a + a + b, b + a]) + word[at + 2 :], 1)


def with_snippets(ask, **options):
    """A hit works its snippet and location out only when they are read."""
    return lambda question: [hit.snippet for hit in ask(question, **options)]


def process(*command, watched=False):
    """Return a command's seconds or, if `watched`, the most MB that it and its children held.

    Watching takes processor time from the command, so one run never gives both.
    """
    start, peak = time.perf_counter(), 0
    with TemporaryFile() as said:
        child = psutil.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=said)
        while watched and child.poll() is None:
            with suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.03)
        child.communicate()
        said.seek(0)
        assert not child.returncode, said.read()
    return peak / 1e6 if watched else time.perf_counter() - start


def build(source, *options, index="lsi.db", watched=False):
    Path(index).unlink(missing_ok=True)
    return process(*LSI, "index", source, "--index", index, *options, watched=watched)


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def in_turns(*runs, rounds=ROUNDS):
    """Let some functions take turns, and return the median of what each one returns."""
    results = zip(*[[run() for run in runs] for _ in range(rounds)], strict=True)
    return [np.median(each, axis=0) for each in results]


def megabytes(path):
    files = [path] if os.path.isfile(path) else list(Path(path).rglob("*"))
    return sum(map(os.path.getsize, files)) / 1e6


def table(title, *header):
    print(f"\n{title}\n")
    row(*header)
    row(*["---"] * len(header))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
