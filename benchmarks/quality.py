"""Ranking beside the peers, what each step adds, and the other measures. Run `quality.py DATA`."""

import csv
import random
import re
from unittest.mock import patch

import numpy as np
from common import JUDGED, newsgroups, records, row, table, wikipedia, workplace
from peers import PEERS, read_texts
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import normalized_mutual_info_score

import lsi
from lsi.evaluation.judging import mean_measures
from lsi.evaluation.judgments import read_folder
from lsi.query.terms import parse
from lsi.rank import hybrid
from lsi.vectors import scan

STEPS = {
    "+ latent counts": ["latent_counts"],
    "+ title": ["title"],
    "+ nearness, pairs, phrase": ["nearness", "pairs", "phrase"],
    "+ feedback": ["word_feedback", "latent_feedback"],
    "+ neighbours: the default": ["neighbours"],
}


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
    recipe = hybrid.Recipe(*[0] * len(hybrid.RECIPE))
    for step, names in STEPS.items():
        recipe = recipe._replace(**{name: getattr(hybrid.RECIPE, name) for name in names})
        with patch.object(hybrid, "RECIPE", recipe):
            report(step, ours("hybrid"))
    with patch.object(scan, "SKETCHED_PASSAGES", 0):
        report("the same, as if the collection were large", ours("hybrid"))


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
        known_items(data, wikipedia(data))
        similarity(data)
