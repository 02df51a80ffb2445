"""What an edit of one note costs, by the index's size. Run `edits.py DATA [PASSAGES]...`.

Each index holds that many Wikipedia passages and a folder of notes. Bytes are all that the writer
hands to the system, its journal included. Only Linux counts them.
"""

import sys
from itertools import count, islice
from pathlib import Path

import numpy as np
import psutil
from common import LSI, build, megabytes, process, row, table, timed, wikipedia, workplace

import lsi

NOTES, NOTE_WORDS, EDITS = 20, 300, 9


def measure(passages, words):
    with open("wiki.jsonl", "rb") as everything:
        Path("part.jsonl").write_bytes(b"".join(islice(everything, passages)))
    Path("notes").mkdir(exist_ok=True)
    versions = count()

    def edit(number):
        start = next(versions) * NOTE_WORDS
        Path(f"notes/{number}.txt").write_text(" ".join(words[start : start + NOTE_WORDS]))

    for number in range(NOTES):
        edit(number)
    build("part.jsonl", "notes", "--dims", 256)
    size, commands, calls, written, searches = megabytes("lsi.db"), [], [], [], []
    with lsi.Index.open("lsi.db") as index:
        for start in range(0, 3000, 15):
            index.search(" ".join(words[start : start + 5]))
        for number in range(EDITS):
            edit(number)
            commands.append(process(*LSI, "index", "--index", "lsi.db"))
            edit(NOTES - 1 - number)
            before = psutil.Process().io_counters().write_chars
            calls.append(timed(index.refresh))
            written.append((psutil.Process().io_counters().write_chars - before) / 1e6)
            searches.append(timed(index.search, " ".join(words[number : number + 5])))
    return size, max(written), *map(np.median, (commands, calls, searches))


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[2:])) or [10_000, 100_000, 500_000]
    with workplace() as data, open(wikipedia(data, -(-max(sizes) // 100_000))) as file:
        words = [word for line in islice(file, 1000) for word in line.split()[8:-4]]
        header = "passages", "file MB", "most MB written", "lsi index, s", "refresh(), s"
        table("An edit of one note", *header, "next search, s")
        for passages in sizes:
            size, written, *seconds = measure(passages, words)
            row(f"{passages:,}", f"{size:.0f}", f"{written:.1f}", *(f"{s:.3f}" for s in seconds))
