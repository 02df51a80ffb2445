"""Ranking beside the peers, what each step adds, and the other measures. Run `quality.py DATA`."""

import csv
import random
import re
import shutil
from contextlib import chdir
from unittest.mock import patch

import numpy as np
from common import JUDGED, newsgroups, records, row, table, wikipedia, with_typo, workplace
from peers import PEERS, read_texts
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import normalized_mutual_info_score

import lsi
from lsi.evaluation.judgments import read_folder
from lsi.evaluation.runs import answer, mean_measures
from lsi.options import Options
from lsi.query.terms import parse
from lsi.rank import evidence, hybrid
from lsi.vectors import scan

STEPS = {
    "+ corrections, compounds and spellings": [],
    "+ latent counts": ["latent_counts"],
    "+ names, titles and headings": [
        "labels", "name", "title", "named_exactly", "heading", "tag", "folder", "description",
    ],
    "+ a title's question words and cosine": ["question_words", "title_cosine"],
    "+ defining lines": ["definition"],
    "+ proximity, pairs, phrase": ["proximity", "pairs", "phrase"],
    "+ the whole document": ["document", "other_passages"],
    "+ feedback": ["word_feedback", "latent_feedback"],
    "+ neighbours: the default": ["neighbours"],
}  # fmt: skip
QUESTIONS = "stackfaq", "covid-faq-en", "covid-faq-de", "liveqa-med", "or-sharc"
FOLDERS = "postgres", "sqlite", "vault"


def peer_measures(folder, name):
    judged, corpus = read_folder(folder), folder / "corpus.jsonl"
    ids = np.array([record["_id"] for record in records(corpus)])
    model, run = PEERS[name](read_texts(corpus), 200 if name == "gensim" else 300), {}
    for id, query in judged.queries.items():
        places, scores = model.search(query, 1000)
        run[id] = dict(zip(ids[places], scores, strict=True))
    return mean_measures(run, judged)


def ranking(data):
    def report(who, measure):
        found = np.array([[m["ndcg@10"], m["map"]] for m in map(measure, JUDGED)])
        row(
            who, *(f"{a:.3f} / {b:.3f}".replace("0.", ".") for a, b in [*found, found.mean(axis=0)])
        )

    def ours(mode):
        return lambda name: lsi.evaluate(data / "judged" / name, index=name, mode=mode).modes[mode]

    table("nDCG@10 / MAP", "", *JUDGED, "mean")
    for name in JUDGED:
        lsi.Index.build(data / "judged" / name / "corpus.jsonl", name)
    for peer in PEERS:
        report(peer, lambda name, peer=peer: peer_measures(data / "judged" / name, peer))
    report("`--mode latent`", ours("latent"))
    report("`--mode lexical`", ours("lexical"))
    report("the default", ours("hybrid"))
    with patch.object(scan, "SKETCHED_PASSAGES", 0):
        report("the same, as if the collection were large", ours("hybrid"))


def scores(folder, mode, typos=False):
    """Return a collection's nDCG@10, or a folder's reciprocal rank for each kind of query."""
    judged = read_folder(folder)
    if typos:
        judged = judged._replace(queries={id: with_typo(q) for id, q in judged.queries.items()})
    with lsi.Index.open(folder.name) as index, index.collection() as collection:
        judged = judged.matched_to(collection.snapshot.documents.ids.all())
        run = answer(collection, judged, Options(mode=mode))
    kinds = [mean_measures(run, judged.only(ids))["mrr@10"] for ids in judged.kinds.values()]
    return kinds or [mean_measures(run, judged)["ndcg@10"]]


def everyday(data):
    sets = [data / "everyday" / name for name in (*QUESTIONS, "qmsum")]
    folders = [data / "folders" / name for name in FOLDERS]
    for folder in sets:
        lsi.Index.build(folder / "corpus.jsonl", folder.name)
    for folder in folders:
        shutil.unpack_archive(folder / "files.tar.xz", f"{folder.name}-files", filter="data")
        with chdir(f"{folder.name}-files/files"):
            lsi.Index.build(".", f"../../{folder.name}")

    def measured(folders, *how):
        return [value for folder in folders for value in scores(folder, *how)]

    def report(who, values):
        row(who, *(f"{value:.3f}".removeprefix("0") for value in values))

    kinds = [f"{folder.name}, {kind}" for folder in folders for kind in read_folder(folder).kinds]
    runs = {
        "`--mode lexical`": ["lexical"],
        "the default": ["hybrid"],
        "`--mode lexical`, with a typo": ["lexical", True],
        "the default, with a typo": ["hybrid", True],
    }
    table("Everyday questions, nDCG@10", "", *QUESTIONS, "mean", "qmsum")
    for who, how in runs.items():
        *values, long = measured(sets, *how)
        report(who, [*values, np.mean(values), long])
    table("Folders, mean reciprocal rank", "", *kinds)
    for who, how in runs.items():
        report(who, measured(folders, *how))

    table("What each step adds", "", "judged", "questions", "qmsum", *kinds)
    weights = evidence.Weights(*[0] * len(evidence.WEIGHTS))
    for step, names in STEPS.items():
        weights = weights._replace(**{name: getattr(evidence.WEIGHTS, name) for name in names})
        with patch.object(evidence, "WEIGHTS", weights), patch.object(hybrid, "WEIGHTS", weights):
            abstracts = measured([data / "judged" / name for name in JUDGED], "hybrid")
            *values, long = measured(sets, "hybrid")
            report(step, [np.mean(abstracts), np.mean(values), long, *measured(folders, "hybrid")])


def firsts(index, questions):
    """How often the default and BM25 put a right answer first."""
    for mode in "hybrid", "lexical":
        found = index.search_many([query for query, _ in questions], 1, mode=mode)
        pairs = zip(found, questions, strict=True)
        yield f"{np.mean([bool(hits) and hits[0].id in right for hits, (_, right) in pairs]):.3f}"


def known_items(data, wiki):
    table("One known thing comes first", "", "default", "BM25", "default's nDCG@10")
    for language in "de", "ru", "hi", "zh":
        folder = data / f"languages/xquad-{language}"
        index, judged = lsi.Index.build(folder / "corpus.jsonl", language), read_folder(folder)
        questions = [(text, judged.grades[id]) for id, text in judged.queries.items()]
        ndcg = lsi.evaluate(folder, index=language, mode="hybrid").modes["hybrid"]["ndcg@10"]
        row(f"XQuAD questions, {language}", *firsts(index, questions), f"{ndcg:.3f}")
    sources = {"scifact": data / "judged/scifact/corpus.jsonl", "wikipedia": wiki}
    for name, source in sources.items():
        index, rows, titled = lsi.Index.build(source, name), records(source), {}
        for record in rows:
            titled.setdefault(record["title"], set()).add(record["_id"])
        chosen = random.Random(1).sample(rows, 1000)
        row(
            f"titles, {name}",
            *firsts(index, [(r["title"], titled[r["title"]]) for r in chosen]),
            "",
        )
        sentences = [(max(re.split(r"\. ", r["text"]), key=len), {r["_id"]}) for r in chosen]
        row(f"pasted sentences, {name}", *firsts(index, sentences), "")


def rated(folder, likeness):
    """Return people's ratings and ours. A pair that is not listed counts as 0."""
    with open(folder / "pairs.tsv") as file:
        pairs = list(csv.reader(file, delimiter="\t"))[1:]
    lists = {a: likeness(a) for a in {a for a, _, _ in pairs}}
    return [float(score) for *_, score in pairs], [lists[a](b) for a, b, _ in pairs]


def similarity(data):
    table("Similarity", "", "")
    news = lsi.Index.build(newsgroups(data), "news")
    group = {record["_id"]: record["label"] for record in records("20news.jsonl")}
    same = sum(group[hit.id] == group[id] for id in group for hit in news.similar(id))
    row("20 Newsgroups, 10 most similar in the same group", f"{same / len(group) / 10:.3f}")
    pairs = [(group[id], cluster.label) for cluster in news.clusters(20) for id in cluster.ids]
    row(
        "20 Newsgroups, NMI of 20 clusters",
        f"{normalized_mutual_info_score(*zip(*pairs, strict=True)):.3f}",
    )

    lee, wiki = (
        lsi.Index.build(data / "similarity/lee/corpus.jsonl", "lee"),
        lsi.Index.open("wikipedia"),
    )

    def documents_like(id):
        scores = {hit.id: hit.score for hit in lee.similar(id, len(lee))}
        return lambda other: scores.get(other, 0)

    def words_like(word):
        cosines = {term.term: term.cosine for term in wiki.similar_terms(word, 10**6)}

        def cosine(other):
            with wiki.collection() as collection:
                terms = parse(collection, other).terms
                spelling = collection.spelling(terms[0]) if len(terms) else other
            return 1 if other == word else cosines.get(spelling, 0)

        return cosine

    row("Lee, Pearson r", f"{pearsonr(*rated(data / 'similarity/lee', documents_like))[0]:.3f}")
    row(
        "WordSim-353, Spearman ρ",
        f"{spearmanr(*rated(data / 'similarity/wordsim353', words_like))[0]:.3f}",
    )


if __name__ == "__main__":
    with workplace() as data:
        ranking(data)
        everyday(data)
        known_items(data, wikipedia(data))
        similarity(data)
