"""The exploring commands and TruncatedSVD, on 100,000 passages. Run `explore.py DATA`."""

import random

import numpy as np
from common import (
    LSI,
    PEER,
    build,
    in_turns,
    process,
    records,
    row,
    save,
    table,
    timed,
    wikipedia,
    workplace,
)
from peers import ScikitLearn, read_texts
from scipy.sparse.linalg import svds
from sklearn import decomposition
from sklearn.neighbors import NearestNeighbors

import lsi
from lsi.sklearn import TruncatedSVD

COMMANDS = (
    "topics", "topics --rotate", "clusters", "duplicates", "plot spectrum --force",
    "plot map --force", "plot map --terms --force", "plot map --dims 3 --compare-qr --force",
)  # fmt: skip


def commands(source):
    table("Whole processes", "", "seconds")
    build(source, "--dims", 256)
    runs = {"scikit-learn's build": [*PEER, "scikit-learn", source]}
    runs |= {f"`lsi {c}`": [*LSI, *c.split(), "--index", "lsi.db"] for c in COMMANDS}
    results = in_turns(*(lambda c=command: process(*c) for command in runs.values()))
    for name, seconds in zip(runs, results, strict=True):
        row(name.replace(" --force", ""), f"{seconds:.1f}")
    row(
        "`lsi similar --all` (one run)",
        f"{process(*LSI, 'similar', '--all', '--index', 'lsi.db'):.1f}",
    )
    # On unit rows, Euclidean distance ranks as the cosine does, and is scikit-learn's quickest.
    rows = ScikitLearn.load().rows
    neighbours = NearestNeighbors(n_neighbors=11, algorithm="brute").fit(rows)
    row(
        "scikit-learn's brute-force neighbours (one run)",
        f"{timed(neighbours.kneighbors, rows):.1f}",
    )


def planted_copies(source):
    rows, chance, copies = records(source), random.Random(2), []
    stock = [word for record in rows[::50] for word in record["text"].split()]
    for record in chance.sample(rows, 500):
        words = record["text"].split()
        for place in chance.sample(range(len(words)), max(round(len(words) / 20), 1)):
            words[place] = chance.choice(stock)
        copies.append(record | {"_id": f"copy-{record['_id']}", "text": " ".join(words)})
    groups = lsi.Index.build(save("copies.jsonl", rows + copies), "copies.db").duplicates()
    found = sum(f"copy-{id}" in group.ids for group in groups for id in group.ids)
    print(f"\n{found} of 500 planted copies are grouped with their originals")


def drop_in(source):
    table("TruncatedSVD(256) on scikit-learn's tf-idf matrix", "", "seconds", "largest error of σ")
    matrix = ScikitLearn.new_vectorizer().fit_transform(read_texts(source))
    exact = np.sort(svds(matrix, 256, tol=1e-3, return_singular_vectors=False, random_state=0))[
        ::-1
    ]
    models = {
        "lsi": TruncatedSVD(256),
        "scikit-learn": decomposition.TruncatedSVD(256, random_state=0),
    }
    times = in_turns(*(lambda m=model: timed(m.fit, matrix) for model in models.values()))
    for (name, model), seconds in zip(models.items(), times, strict=True):
        row(name, f"{seconds:.1f}", f"{np.abs(model.singular_values_ / exact - 1).max():.1%}")


if __name__ == "__main__":
    with workplace() as data:
        for part in commands, planted_copies, drop_in:
            part(wikipedia(data))
