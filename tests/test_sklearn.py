import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

from lsi.sklearn import LsiVectorizer, TruncatedSVD

CHECKS = list(estimator_checks_generator(TruncatedSVD()))


@pytest.mark.parametrize(
    ("estimator", "check"),
    CHECKS,
    ids=lambda part: getattr(getattr(part, "func", None), "__name__", ""),
)
def test_scikit_learns_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_the_drop_in_agrees_with_arpack(articles):
    matrix = TfidfVectorizer().fit_transform([document.text for document in articles])
    ours, theirs = (
        TruncatedSVD(9).fit(matrix),
        decomposition.TruncatedSVD(9, algorithm="arpack").fit(matrix),
    )
    for name in (
        "components_",
        "singular_values_",
        "explained_variance_",
        "explained_variance_ratio_",
    ):
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-8)
    assert ours.transform(matrix) == pytest.approx(theirs.transform(matrix), abs=1e-8)


def test_the_gap_cuts_unless_it_is_turned_off():
    matrix = np.diag([5, 4, 1e-4, 0])
    assert TruncatedSVD(4).fit_transform(matrix).shape == (4, 2)
    assert TruncatedSVD(4, gap=None).fit(matrix).singular_values_ == pytest.approx(
        matrix.diagonal()
    )


def test_the_vectorizer_gives_the_cosines_of_an_index(articles, sample):
    vectorizer = LsiVectorizer()
    vectors = vectorizer.fit_transform([f"{d.title}\n{d.text}" for d in articles])
    [query, nonsense] = pickle.loads(pickle.dumps(vectorizer)).transform(
        ["automobiles braked", "xyzzy"]
    )
    cosines = [hit.cosine for hit in sample.search("automobiles braked", 102, mode="latent")]
    assert np.sort(vectors @ query)[::-1] == pytest.approx(cosines, abs=1e-4)
    assert not nonsense.any()


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ([LsiVectorizer()], "lsivectorizer__dims"),
        ([TfidfVectorizer(stop_words="english"), TruncatedSVD()], "truncatedsvd__n_components"),
    ],
)
def test_a_grid_search_prefers_enough_dimensions(articles, steps, name):
    search = GridSearchCV(
        make_pipeline(*steps, LogisticRegression()), {name: np.array([1, 8])}, cv=3
    )
    search.fit([d.text for d in articles], [d.fields["subject"] for d in articles])
    assert search.best_params_ == {name: 8}
    assert search.best_score_ > 0.8


def test_stop_words_are_given_as_to_scikit_learns_vectorizers():
    texts = ["the vitamin e helps", "die vitamin n helps", "the fox g"]

    def known(stop_words, **options):
        vectorizer = clone(LsiVectorizer(stop_words=stop_words, **options)).fit(texts)
        words = ["the", "die", "e", "n", "fox"]
        return [w for w, row in zip(words, vectorizer.transform(words), strict=True) if row.any()]

    assert known("english") == known(None) == ["die", "e", "n", "fox"]
    assert known("english", language="none") == ["die", "e", "n", "fox"]
    assert known(None, language="none") == ["the", "die", "e", "n", "fox"]
    assert known("german") == ["e", "n", "fox"]
    assert known(frozenset(["fox"])) == ["die", "e", "n"]
    with pytest.raises(ValueError, match="No stop list is called fox"):
        known("fox")


def test_the_vectorizer_takes_what_scikit_learns_take_and_names_its_columns():
    texts = ["red fox", "red hen", "blue jay"]
    expected = LsiVectorizer(2).fit_transform(texts)
    for given in iter(texts), np.array(texts), pd.Series(texts), map(str.split, texts):
        assert LsiVectorizer(2).fit_transform(given) == pytest.approx(expected, abs=1e-5)
    frame = LsiVectorizer(2).set_output(transform="pandas").fit(texts).transform(texts)
    assert list(frame.columns) == ["lsivectorizer0", "lsivectorizer1"]
    tokens = LsiVectorizer().fit([["the", "Runs"], ["runs"]])
    assert tokens.transform([["the"], ["run"]]).any(axis=1).tolist() == [True, False]
    for given in "one text", [], ["fox", None], pd.DataFrame({"text": texts}):
        with pytest.raises(ValueError, match="Expected texts"):
            LsiVectorizer().fit(given)
    with pytest.raises(NotFittedError):
        LsiVectorizer().transform(texts)
