"""What keeping an index current costs, and what it loses. Run `updates.py DATA`."""

import os
from pathlib import Path

import numpy as np
from common import (
    JUDGED,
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


def costs(source):
    rows = records(source)

    def add_a_file():
        Path("new.txt").write_text(rows.pop()["text"])
        return process(*LSI, "index", "new.txt", "--index", "lsi.db")

    whole, one = in_turns(lambda: build(source, "--dims", 256), add_a_file)
    row("Add one file to 100,000 passages", f"{one:.2f} s, {one / whole:.0%} of a build")
    for number, record in enumerate(rows[:20_000]):
        os.makedirs(f"files/{number % 200}", exist_ok=True)
        Path(f"files/{number % 200}/{number}.txt").write_text(record["text"])
    build("files")
    [idle] = in_turns(lambda: process(*LSI, "index", "--index", "lsi.db"))
    row("Refresh 20,000 unchanged files", f"{idle:.2f} s")

    documents = {r["_id"]: lsi.Document(r["_id"], r["text"]) for r in rows[:5000]}
    index, worst = lsi.Index.build(documents.values(), "worn.db", dims=100), 0
    for id, record in zip(list(documents)[:1000], rows[5000:], strict=False):
        documents[id] = lsi.Document(id, record["text"])
        index.add(documents[id])
        worst = max(worst, megabytes("worn.db"))
    lsi.Index.build(documents.values(), "fresh.db", dims=100)
    row(
        "Largest file during 1,000 edits of 5,000 documents",
        f"{worst / megabytes('fresh.db'):.2f}× a fresh one",
    )


def growth(folder):
    rows, name = records(folder / "corpus.jsonl"), folder.name
    index = lsi.Index.build(rows[: len(rows) // 10], f"{name}-grown.db")
    for step in np.array_split(rows[len(rows) // 10 :], 20):
        index.add(list(step))
    grown, fresh = (
        lsi.evaluate(folder, index=path, mode="hybrid").modes["hybrid"]["ndcg@10"]
        for path in (index.path, None)
    )
    row(name, f"{grown:.3f}", f"{fresh:.3f}", f"{index.info().drift:.0%}")


if __name__ == "__main__":
    with workplace() as data:
        table("Updates", "", "")
        costs(wikipedia(data))
        table("nDCG@10, from the first tenth in 20 steps", "", "grown", "fresh", "drift")
        for name in JUDGED:
            growth(data / "judged" / name)
