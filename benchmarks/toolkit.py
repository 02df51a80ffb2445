"""Folding in and comparing beside scikit-learn, and summaries beside sumy and the first sentences.

    python benchmarks/toolkit.py DATA [speed|summaries] [COUNT]

The summaries need `pip install sumy`. COUNT makes a trial run on fewer texts.
"""

import re
import sys
from collections import Counter
from functools import partial

import numpy as np
import Stemmer
from common import in_turns, records, row, table, timed, wikipedia, workplace
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

import lsi
from lsi.toolkit.sentences import sentences

DIMS = 256
STEM = Stemmer.Stemmer("porter").stemWords


def speed(data, count=100_000):
    """Both sides are fitted to a fifth of the texts, so that most of the texts are new to them."""
    texts = [record["text"] for record in records(wikipedia(data))[:count]]
    fitted = texts[::5]
    index = lsi.Index.build([lsi.Document(str(n), t) for n, t in enumerate(fitted)], dims=DIMS)
    peer = make_pipeline(
        TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32),
        TruncatedSVD(DIMS, n_iter=1, random_state=0),
    ).fit(fitted)
    ids = index.ids()[: count // 10]
    vectors = index.vectors(ids)
    table("Seconds", "", "lsi", "scikit-learn", "Ratio")
    for name, *runs in (
        (
            f"transform of {len(texts):,} texts",
            partial(index.transform, texts, strict=False),
            partial(peer.transform, texts),
        ),
        (
            f"compare of {len(ids):,} × {len(ids):,}",
            partial(index.compare, ids),
            partial(cosine_similarity, vectors),
        ),
    ):
        ours, theirs = in_turns(*(partial(timed, run) for run in runs))
        row(name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}")


def words(text):
    return re.findall(r"[a-z0-9]+", text.lower())


def rouge(summary, reference, order):
    """Return the F1 and the recall of stemmed n-grams: ROUGE-N."""
    ours, theirs = (
        Counter(zip(*(STEM(words(text))[start:] for start in range(order)), strict=False))
        for text in (summary, reference)
    )
    shared = (ours & theirs).total()
    return 2 * shared / max(ours.total() + theirs.total(), 1), shared / max(theirs.total(), 1)


class Splitter:
    """Gives sumy our sentences, so that only the choice among them differs."""

    @staticmethod
    def to_sentences(text):
        return [text[start:stop] for start, stop, _ in sentences(lsi.Document("", text))]

    @staticmethod
    def to_words(text):
        return re.findall(r"[^\W\d_]+", text)


def summaries(data, count=None):
    """The index holds SciFact's abstracts without their titles, which are the references."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lsa import LsaSummarizer
    from sumy.utils import get_stop_words

    papers = records(data / "judged/scifact/corpus.jsonl")
    index = lsi.Index.build([lsi.Document(str(n), p["text"]) for n, p in enumerate(papers)])
    peer = LsaSummarizer(Stemmer.Stemmer("english").stemWord)
    peer.stop_words = get_stop_words("english")

    def sumy(_, told, n):
        document = ObjectDocumentModel([Paragraph([Sentence(each, Splitter) for each in told])])
        return map(str, peer(document, n))

    methods = {
        "lsi": lambda id, told, n: index.summary(id, n),
        "The first sentences": lambda id, told, n: told[:n],
        "sumy's LSA": sumy,
    }
    # The weighting was chosen on papers with even numbers.
    tested = list(enumerate(papers))[1:count:2]
    header = "Sentences", "ROUGE-1 F1", "ROUGE-2 F1", "ROUGE-1 recall", "Words"
    table(f"Summaries of {len(tested):,} abstracts", "", *header)
    for n in 1, 3:
        for name, method in methods.items():
            scores = []
            for number, paper in tested:
                chosen = " ".join(method(str(number), Splitter.to_sentences(paper["text"]), n))
                (one, recall), (two, _) = (rouge(chosen, paper["title"], order) for order in (1, 2))
                scores.append((one, two, recall, len(chosen.split())))
            *means, length = np.mean(scores, axis=0)
            row(name, n, *(f"{mean:.3f}" for mean in means), f"{length:.0f}")


if __name__ == "__main__":
    with workplace() as data:
        for part in speed, summaries:
            if sys.argv[2:3] in ([], [part.__name__]):
                part(data, *map(int, sys.argv[3:]))
