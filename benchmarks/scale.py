"""Two million passages within 2 GB, and a local cluster. Run `scale.py DATA`."""

import json
import re
from functools import partial
from zlib import crc32

from common import (
    LSI,
    build,
    in_turns,
    megabytes,
    process,
    records,
    row,
    table,
    wikipedia,
    workplace,
)

import lsi

_NAME = re.compile(r"\b[A-Z][a-z]{4,}\b")


def grown(source, copies):
    """Repeat the passages, with some of the names respelt in each copy: the vocabulary grows."""
    rows = records(source)
    with open("grown.jsonl", "w") as file:
        for copy in range(copies):

            def respell(name, copy=copy):
                is_chosen = copy and crc32(name[0].encode()) % 10 in (copy, copy + 3, copy + 6)
                return name[0] + "xyz"[copy % 3] * 2 if is_chosen else name[0]

            for r in rows:
                title, text = _NAME.sub(respell, r["title"]), _NAME.sub(respell, r["text"])
                print(
                    json.dumps({"_id": f"{copy}-{r['_id']}", "title": title, "text": text}),
                    file=file,
                )
    return "grown.jsonl"


def report(source, *options, rounds=1):
    run = partial(build, source, "--dims", 256, *options)
    peak, [seconds] = run(watched=True), in_turns(run, rounds=rounds)
    [search] = in_turns(lambda: process(*LSI, "search", "jazz album", "--index", "lsi.db"))
    with lsi.Index.open("lsi.db") as index:
        info = index.info()
        assert "jazz" in index.search("jazz album")[0].text.lower()
    sizes = f"{peak:,.0f}", f"{megabytes('lsi.db'):,.0f}"
    row(
        f"{info.documents:,}",
        f"{info.terms:,}",
        f"`{' '.join(options)}`",
        f"{seconds:.1f}",
        *sizes,
        f"{search:.2f}",
    )


if __name__ == "__main__":
    with workplace() as data:
        table(
            "Builds",
            "passages",
            "terms",
            "options",
            "seconds",
            "peak MB",
            "file MB",
            "cold search, s",
        )
        report(wikipedia(data), "--memory", "2GB", rounds=3)
        report("wiki.jsonl", "--cluster", "local")
        report(wikipedia(data, 5), "--memory", "2GB")
        report("wiki.jsonl", "--cluster", "local")
        report(grown("wiki.jsonl", 4), "--memory", "2GB")
