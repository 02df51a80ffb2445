"""Builds and queries beside the peers. Run `speed.py DATA [COLLECTION]...`."""

import os
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import (
    LSI,
    PEER,
    build,
    in_turns,
    megabytes,
    newsgroups,
    process,
    records,
    row,
    save,
    short_queries,
    table,
    timed,
    wikipedia,
    with_snippets,
    with_typo,
    workplace,
)
from peers import PEERS, SAVED, Tantivy
from scipy import sparse
from scipy.sparse.linalg import svds

import lsi

EMPTY_COMMAND = "import numpy, typer; typer.run(lambda: None)"
FROM_PYTHON = "import lsi, sys; lsi.Index.build(sys.argv[1], 'other.db', dims=256)"


def long_files(data):
    rows = records(wikipedia(data))
    os.makedirs("long", exist_ok=True)
    for start in range(0, len(rows), 250):
        Path(f"long/{start}.txt").write_text(
            "\n\n".join(r["text"] for r in rows[start : start + 250])
        )
    return "long"


COLLECTIONS = {
    "1k": lambda data: save("1k.jsonl", records(wikipedia(data))[:1000]),
    "100k": wikipedia,
    "500k": partial(wikipedia, parts=5),
    "20news": newsgroups,
    "long": long_files,
}


def from_python(source, watched=False):
    Path("other.db").unlink(missing_ok=True)
    return process(sys.executable, "-c", FROM_PYTHON, source, watched=watched)


def builds(name, source):
    table(f"Build, {name}", "", "seconds", "against lsi", "peak MB", "file MB")
    runs = {"lsi": partial(build, source, "--dims", 256)}
    runs["lsi from Python"] = partial(from_python, source)
    if name in ("1k", "100k"):
        runs["lsi --jobs 1"] = partial(runs["lsi"], "--jobs", 1, index="other.db")
    runs |= {
        peer: partial(process, *PEER, peer, source) for peer in ("scikit-learn", "bm25s", "tantivy")
    }
    peaks = {who: f"{runs[who](watched=True):,.0f}" for who in ("lsi", "scikit-learn")}
    rounds = 5 if name == "100k" else 3
    results = dict(zip(runs, in_turns(*runs.values(), rounds=rounds), strict=True))
    if name in ("1k", "100k", "500k"):
        results["gensim (one run)"] = process(*PEER, "gensim", source)
    for who, seconds in results.items():
        size = megabytes(SAVED.get(who.split()[0], "lsi.db"))
        row(
            who,
            f"{seconds:.2f}",
            f"{seconds / results['lsi']:.1f}×",
            peaks.get(who, ""),
            f"{size:,.0f}",
        )


def accuracy(index):
    index.export("factors", force=True)
    matrix, ours = sparse.load_npz("factors/A.npz"), np.load("factors/S.npy")
    exact = svds(matrix, len(ours), tol=1e-3, return_singular_vectors=False, random_state=0)
    print(
        f"\nLargest error of a singular value: {np.abs(ours / np.sort(exact)[::-1] - 1).max():.2%}"
    )


def warm(ask, questions):
    """Return the median and 95th percentile in ms, once everything is loaded."""
    time.sleep(0.3)  # for the last contestant's BLAS threads to stop spinning
    for question in questions[::4]:
        ask(question)
    return np.percentile([timed(ask, question) * 1000 for question in questions], [50, 95])


def queries(name, index, rows):
    peers = {peer: kind.load() for peer, kind in PEERS.items() if peer != "gensim"}
    short, pasted = short_queries(rows), [r["text"][:1000] for r in rows[:: len(rows) // 200 + 1]]
    with index.collection() as collection:
        ids = collection.snapshot.documents.ids.all()
    numbers = range(0, len(ids), len(ids) // 200 + 1)
    where = f"id!={ids[0]}"
    groups = {
        "five words": (short, {
            "scikit-learn": peers["scikit-learn"].search,
            "lsi, snippets": with_snippets(index.search),
            "lsi filtered, snippets": with_snippets(index.search, where=where),
            "lsi latent": partial(index.search, mode="latent"),
            "lsi latent, snippets": with_snippets(index.search, mode="latent"),
            "lsi lexical, snippets": with_snippets(index.search, mode="lexical"),
            "bm25s": peers["bm25s"].search,
            "tantivy, snippets": Tantivy.load().search,
        }),
        "a paragraph": (pasted, {
            "scikit-learn": peers["scikit-learn"].search,
            "lsi, snippets": with_snippets(index.search),
            "lsi latent": partial(index.search, mode="latent"),
        }),
        "similar": (numbers, {
            "scikit-learn": peers["scikit-learn"].similar,
            "lsi": lambda number: index.similar(ids[number]),
            "lsi, snippets": with_snippets(lambda number: index.similar(ids[number])),
            "lsi latent": lambda number: index.similar(ids[number], mode="latent"),
        }),
    }  # fmt: skip
    if name == "100k":
        groups["five words"][1]["gensim"] = PEERS["gensim"].load().search
    table(f"Warm queries, {name}", "query", "", "median ms", "95th", "scikit-learn takes")
    for kind, (questions, askers) in groups.items():
        results = in_turns(*(partial(warm, ask, questions) for ask in askers.values()))
        for who, (middle, high) in zip(askers, results, strict=True):
            row(kind, who, f"{middle:.2f}", f"{high:.2f}", f"{results[0][0] / middle:.1f}×")
    many, peer = short_queries(rows, 1000), peers["scikit-learn"]
    ours, theirs = in_turns(
        partial(timed, index.search_many, many, mode="latent"), partial(timed, peer.batch, many)
    )
    print(f"\n{len(many)} latent queries in a batch: {ours:.2f} s, NumPy {theirs / ours:.1f}× that")
    print(f"Recall@10 of latent queries: {recall(index.search, short[::2]):.3f}")
    print(f"Recall@10 of similar: {recall(index.similar, [ids[n] for n in numbers[::2]]):.3f}")


def recall(ask, questions):
    shared = []
    for question in questions:  # any scaling but 1 rescores every passage
        fast, exact = (ask(question, mode="latent", scaling=p) for p in (1, 1 + 1e-9))
        shared += [hit.score >= exact[-1].score - 1e-5 for hit in fast]
    return np.mean(shared)


def cold_start(name, source, query):
    table(f"A search from a cold start, {name}", "", "seconds", "against lsi")
    commands = {
        "lsi search": [*LSI, "search", "--index", "lsi.db", "--", query],
        "an empty Typer command with NumPy": [sys.executable, "-c", EMPTY_COMMAND],
        "scikit-learn": [*PEER, "scikit-learn", source, query],
    }
    results = in_turns(*(partial(process, *command) for command in commands.values()), rounds=7)
    for who, seconds in zip(commands, results, strict=True):
        row(who, f"{seconds:.2f}", f"{seconds / results[0]:.2f}×")


def slips(name, index, rows):
    """A typo in the longest word, or only three letters of the last, beside the plain query."""
    plain = [query for query in short_queries(rows) if query[-4:].isalpha()]
    cut = [query[: query.rfind(" ") + 4] for query in plain]
    kinds = {"plain": plain, "a typo": list(map(with_typo, plain)), "a prefix": cut}
    askers, commands = [], []
    for questions in kinds.values():
        prefix = questions is cut
        askers.append(partial(warm, with_snippets(index.search, prefix=prefix), questions))
        search = *LSI, "search", "--index", "lsi.db", *["--prefix"] * prefix
        commands += [partial(process, *search, "--", question) for question in questions[:7]]
    warms = [middle for middle, _ in in_turns(*askers)]
    colds = np.median(np.reshape(in_turns(*commands), (len(kinds), -1)), axis=1)
    table(f"Typos and prefixes, {name}", "", "warm ms", "against plain", "cold s", "against plain")
    for kind, hot, cold in zip(kinds, warms, colds, strict=True):
        row(kind, f"{hot:.2f}", f"{hot / warms[0]:.2f}×", f"{cold:.2f}", f"{cold / colds[0]:.2f}×")


if __name__ == "__main__":
    with workplace() as data:
        for name in sys.argv[2:] or COLLECTIONS:
            source = COLLECTIONS[name](data)
            builds(name, source)
            rows = records("wiki.jsonl" if name == "long" else source)
            with lsi.Index.open("lsi.db") as index:
                accuracy(index)
                queries(name, index, rows)
                slips(name, index, rows)
            cold_start(name, source, short_queries(rows)[7])
