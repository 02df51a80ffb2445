"""The sentence encoder beside sentence-transformers and the usual hybrid.

    encoder.py DATA PYTHON speed [PASSAGES]     about three minutes
    encoder.py DATA PYTHON quality [SET]...     over an hour on two cores, for all the sets
    encoder.py DATA PYTHON similar

PYTHON is an interpreter that has sentence-transformers, or - to leave the peers out.
"""

import json
import random
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
from common import (
    HERE,
    JUDGED,
    LSI,
    in_turns,
    process,
    records,
    row,
    save,
    table,
    timed,
    wikipedia,
    workplace,
)  # fmt: skip
from peers import Bm25s, best, read_texts

import lsi
from lsi.evaluation.judgments import read_folder
from lsi.evaluation.measures import measure
from lsi.evaluation.runs import mean_measures
from lsi.store import encoded, transactions
from lsi.vectors.encoder.model import load
from lsi.vectors.quantization import to_coarse

EVERYDAY = "stackfaq", "covid-faq-en", "covid-faq-de", "liveqa-med", "or-sharc"
GROUPS = {
    "everyday": [f"everyday/{name}" for name in EVERYDAY],
    "judged": [f"judged/{name}" for name in JUDGED],
    "long": ["everyday/qmsum"],
    "folders": [f"folders/{name}" for name in ("postgres", "sqlite", "vault")],
}
RRF_K = 60


def peer_encode(python, texts):
    """Return sentence-transformers' vectors, and its seconds for them once it has started."""
    Path("texts.json").write_text(json.dumps(texts))
    command = [python, HERE / "transformers_peer.py", "texts.json", "vectors.npy"]
    seconds = float(subprocess.run(command, check=True, capture_output=True).stdout)
    return np.load("vectors.npy"), seconds


def peers(python, folder):
    """nDCG@10 of sentence-transformers alone, and fused with BM25 by reciprocal rank."""
    judged, texts = read_folder(folder), read_texts(folder / "corpus.jsonl")
    ids = np.array([record["_id"] for record in records(folder / "corpus.jsonl")])
    vectors, _ = peer_encode(python, [*texts, *judged.queries.values()])
    bm25, alone, hybrid = Bm25s(texts), {}, {}
    for (id, query), vector in zip(judged.queries.items(), vectors[len(texts) :], strict=True):
        places, cosines = best(vectors[: len(texts)] @ vector, 1000)
        fused = np.zeros(len(texts))
        for ranking in places, bm25.search(query, 1000)[0]:
            fused[ranking] += 1 / (RRF_K + 1 + np.arange(len(ranking)))
        alone[id] = dict(zip(ids[places], cosines, strict=True))
        hybrid[id] = dict(zip(ids[fused > 0], fused[fused > 0], strict=True))
    return [mean_measures(run, judged)["ndcg@10"] for run in (alone, hybrid)]


def ours(folder):
    """For each kind of query, the measure of the default, on demand and with stored vectors."""
    source = folder / "corpus.jsonl"
    if not source.exists():
        source = Path("unpacked", folder.name)
        shutil.unpack_archive(folder / "files.tar.xz", source, filter="data")
    with lsi.Index.build(source, folder.name) as index:
        judged = read_folder(folder).matched_to(index.ids())

        def answer(encoder):
            found = index.search_many(judged.queries.values(), encoder=encoder)
            scores = ({hit.id: hit.score for hit in hits} for hits in found)
            return dict(zip(judged.queries, scores, strict=True))

        runs = [answer("none"), answer("minilm")]
        index.refresh(encoder="minilm")
        runs.append(answer("minilm"))
    kinds = {kind: judged.only(queries) for kind, queries in judged.kinds.items()} or {"": judged}
    name = "mrr@10" if judged.kinds else "ndcg@10"
    return {kind: [mean_measures(run, part)[name] for run in runs] for kind, part in kinds.items()}


def quality(data, python, *names):
    def show(label, values):
        row(label, *("" if np.isnan(value) else f"{value:.3f}"[1:] for value in values))

    header = "sentence-transformers", "usual hybrid", "default", "on demand", "stored"
    table("nDCG@10, and for folders the mean reciprocal rank", "", *header)
    for group, members in GROUPS.items():
        found = []
        for name in (name for name in members if not names or {name, group} & {*names}):
            has_peers = python != "-" and group in ("everyday", "judged")
            theirs = peers(python, data / name) if has_peers else [np.nan] * 2
            for kind, values in ours(data / name).items():
                found.append([*theirs, *values])
                show(f"{name} {kind}".strip(), found[-1])
        if group in ("everyday", "judged") and len(found) == len(members):
            show(f"mean of {group}", np.mean(found, axis=0))


def similar(data, python):
    """A document's right neighbours are those that were judged relevant to a query with it."""
    table("similar, nDCG@10 for 200 documents", "", "default", "with the encoder")
    for name in JUDGED[:-1]:  # SciFact has one relevant document for most queries
        folder, related = data / "judged" / name, {}
        with lsi.Index.build(folder / "corpus.jsonl", name) as index:
            for grades in read_folder(folder).grades.values():
                relevant = {id for id, grade in grades.items() if grade > 0 and id in index}
                for id in relevant if len(relevant) > 1 else ():
                    related.setdefault(id, {}).update(dict.fromkeys(relevant - {id}, 1))
            chosen, means = random.Random(0).sample(sorted(related), 200), []
            for encoder in "none", "minilm":
                runs = (
                    {h.id: h.score for h in index.similar(id, encoder=encoder)} for id in chosen
                )
                each = map(measure, runs, map(related.get, chosen))
                means.append(np.mean([measures["ndcg@10"] for measures in each]))
        row(name, *(f"{mean:.3f}"[1:] for mean in means))


def fill(index, sample):
    """Give every passage a vector in seconds: a sample's real ones, mixed in random pairs."""
    with sample.collection() as collection:
        real = collection.snapshot.columns[encoded.VECTORS].all().astype(np.float32)
    passages = np.arange(index.info().passages)
    mixed = real[np.random.default_rng(0).integers(len(real), size=(2, len(passages)))].sum(axis=0)
    vectors = to_coarse(mixed / np.linalg.norm(mixed, axis=1, keepdims=True))
    with transactions.changed_index(index.path) as writer:
        encoded.remember(writer, load("minilm").identity, None)
        encoded.write(writer, [encoded.Rows(passages, passages + 1, vectors)])


def speed(data, python, size=3000):
    wiki, size = wikipedia(data), int(size)
    rows = records(wiki)
    sample = lsi.Index.build(save("sample.jsonl", random.Random(0).sample(rows, size)), "sample")
    queries = [" ".join(r["text"].split()[:6]) for r in random.Random(1).sample(rows, 200)]
    numbers = count()

    def encode():
        sample.refresh(encoder="none")
        return timed(sample.refresh, encoder="minilm")

    def first_answer():
        index = "--index", f"wiki-{next(numbers)}"
        search = *LSI, "search", queries[0], "--encoder", "minilm"
        return process(*LSI, "index", wiki, *index) + process(*search, *index)

    def warm(encoder):
        times = [
            timed(lambda q: [hit.snippet for hit in index.search(q, encoder=encoder)], query)
            for query in queries
        ]
        return np.median(times) * 1000

    def peer():
        return peer_encode(python, read_texts("sample.jsonl"))[1] if python != "-" else np.nan

    theirs, encoding, answering = in_turns(peer, encode, first_answer)
    scaled = theirs * len(rows) / size
    fill(index := lsi.Index.open("wiki-0"), sample)
    plain, fused = in_turns(lambda: warm("none"), lambda: warm("minilm"))
    table(f"{len(rows):,} passages, of which {size:,} are encoded", "", "lsi", "peer", "ratio")
    row(
        "passages a second",
        *(f"{x:.1f}" for x in (size / encoding, size / theirs, theirs / encoding)),
    )
    row(
        "raw text to a first answer, s",
        *(f"{x:.1f}" for x in (answering, scaled, scaled / answering)),
    )
    row("warm query beside the default, ms", *(f"{x:.1f}" for x in (fused, plain, fused / plain)))


if __name__ == "__main__":
    python, task, *arguments = sys.argv[2:]
    python = python if python == "-" else Path(shutil.which(python)).absolute()
    with workplace() as data:
        {"speed": speed, "quality": quality, "similar": similar}[task](data, python, *arguments)
