"""The rivals, each set up as its own users would. Run `peers.py NAME SOURCE [QUERY]`.

Without a query this builds a model of 256 dimensions and saves it under the peer's name. With one
it loads that model and answers.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np


def read_records(source):
    """Yield each title and text."""
    if os.path.isdir(source):
        yield from (("", path.read_text()) for path in sorted(Path(source).iterdir()))
        return
    with open(source, "rb") as file:
        yield from ((row.get("title", ""), row["text"]) for row in map(json.loads, file))


def read_texts(source):
    return [f"{title} {text}" for title, text in read_records(source)]


def best(scores, count):
    places = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    return places[np.argsort(-scores[places])], -np.sort(-scores[places])


class ScikitLearn:
    def __init__(self, texts, dims=256):
        from sklearn.decomposition import TruncatedSVD
        from sklearn.preprocessing import normalize

        self.vectorizer = self.new_vectorizer()
        svd = TruncatedSVD(dims, random_state=0)
        self.rows = normalize(svd.fit_transform(self.vectorizer.fit_transform(texts)))
        # Far quicker to multiply by than `transform` is to call.
        self.terms = np.ascontiguousarray(svd.components_.T)

    @staticmethod
    def new_vectorizer():
        from sklearn.feature_extraction.text import TfidfVectorizer

        return TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2, dtype=np.float32)

    def save(self):
        import joblib

        joblib.dump(vars(self), "scikit-learn")

    @classmethod
    def load(cls):
        import joblib

        model = cls.__new__(cls)
        vars(model).update(joblib.load("scikit-learn"))
        return model

    def search(self, query, count=10):
        return best(self.rows @ (self.vectorizer.transform([query]) @ self.terms)[0], count)

    def batch(self, queries):
        scores = (self.vectorizer.transform(queries) @ self.terms) @ self.rows.T
        return np.argpartition(-scores, 10)[:, :10]

    def similar(self, number):
        return best(self.rows @ self.rows[number], 11)


class Gensim:
    def __init__(self, texts, dims=256):
        from gensim import corpora, models, similarities
        from gensim.parsing import preprocess_string

        words = list(map(preprocess_string, texts))
        self.dictionary = corpora.Dictionary(words)
        counts = list(map(self.dictionary.doc2bow, words))
        self.tfidf = models.TfidfModel(counts)
        self.lsi = models.LsiModel(self.tfidf[counts], dims, self.dictionary, random_seed=0)
        self.rows = similarities.MatrixSimilarity(self.lsi[self.tfidf[counts]], num_features=dims)

    def save(self):
        os.makedirs("gensim-model", exist_ok=True)
        for name, part in vars(self).items():
            part.save(f"gensim-model/{name}")

    @classmethod
    def load(cls):
        from gensim import corpora, models, similarities

        model = cls.__new__(cls)
        model.dictionary = corpora.Dictionary.load("gensim-model/dictionary")
        model.tfidf = models.TfidfModel.load("gensim-model/tfidf")
        model.lsi = models.LsiModel.load("gensim-model/lsi")
        model.rows = similarities.MatrixSimilarity.load("gensim-model/rows")
        return model

    def search(self, query, count=10):
        from gensim.parsing import preprocess_string

        counts = self.dictionary.doc2bow(preprocess_string(query))
        return best(self.rows[self.lsi[self.tfidf[counts]]], count)


class Bm25s:
    def __init__(self, texts, dims=None):
        import bm25s

        self.model = bm25s.BM25()
        self.model.index(self.tokens(texts), show_progress=False)

    @staticmethod
    def tokens(texts):
        import bm25s
        import Stemmer

        stemmer = Stemmer.Stemmer("english")
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    def save(self):
        self.model.save("bm25s-model")

    @classmethod
    def load(cls):
        import bm25s

        peer = cls.__new__(cls)
        peer.model = bm25s.BM25.load("bm25s-model")
        return peer

    def search(self, query, count=10):
        count = min(count, self.model.scores["num_docs"])
        places, scores = self.model.retrieve(self.tokens([query]), k=count, show_progress=False)
        return places[0][scores[0] > 0], scores[0][scores[0] > 0]


class Tantivy:
    """Stores each title and text, and reads ten documents and their snippets for a query."""

    def __init__(self, index):
        self.index, self.searcher = index, index.searcher()

    @classmethod
    def build(cls, source):
        import tantivy

        schema = tantivy.SchemaBuilder()
        for field in "title", "text":
            schema.add_text_field(field, stored=True, tokenizer_name="en_stem")
        shutil.rmtree(SAVED["tantivy"], ignore_errors=True)
        os.mkdir(SAVED["tantivy"])
        writer = tantivy.Index(schema.build(), SAVED["tantivy"]).writer(256_000_000)
        for title, text in read_records(source):
            writer.add_document(tantivy.Document(title=title, text=text))
        writer.commit()
        writer.wait_merging_threads()

    @classmethod
    def load(cls):
        import tantivy

        return cls(tantivy.Index.open(SAVED["tantivy"]))

    def search(self, query, count=10):
        import tantivy

        parsed, _ = self.index.parse_query_lenient(
            re.sub(r"\W+", " ", query.lower()), ["title", "text"]
        )
        snippets = tantivy.SnippetGenerator.create(self.searcher, parsed, self.index.schema, "text")
        hits = self.searcher.search(parsed, count, count=False).hits
        return [snippets.snippet_from_doc(self.searcher.doc(at)).fragment() for _, at in hits]


PEERS = {"scikit-learn": ScikitLearn, "gensim": Gensim, "bm25s": Bm25s}
SAVED = {
    "scikit-learn": "scikit-learn",
    "gensim": "gensim-model",
    "bm25s": "bm25s-model",
    "tantivy": "tantivy-index",
}

if __name__ == "__main__":
    name, source, *query = sys.argv[1:]
    if query:
        print(PEERS.get(name, Tantivy).load().search(query[0]))
    elif name == "tantivy":
        Tantivy.build(source)
    else:
        PEERS[name](read_texts(source)).save()
