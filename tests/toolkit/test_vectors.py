import csv
import io
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.preprocessing import normalize

import lsi
from lsi.query.lexicon import look_up
from lsi.text.words import words
from lsi.toolkit.comparison import cosines
from lsi.toolkit.folding import terms_of

PLAIN = {"weighting": "frequency", "normalize": False, "language": "none"}


@pytest.fixture
def counted(prose):
    """Texts by id, their words, and their counts with a row for each text."""
    texts = prose(60, topics=4)
    used = sorted({word for text in texts.values() for word in text.split()})
    tallies = [Counter(text.split()) for text in texts.values()]
    return texts, used, np.array([[tally[word] for word in used] for tally in tallies], float)


@pytest.mark.parametrize("scaling", [0, 0.5, 1])
def test_vectors_and_cosines_are_those_of_a_dense_svd(build, counted, scaling):
    texts, spellings, counts = counted
    index = build(texts, dims=6, **PLAIN | {"language": "tokens"})
    v, values, u = np.linalg.svd(counts, full_matrices=False)
    documents, terms = (normalize(side[:, :6] * values[:6] ** scaling) for side in (v, u.T))
    assert index.ids() == list(texts)
    vectors = index.vectors(scaling=scaling)
    signs = np.sign((vectors * documents).sum(axis=0))
    assert vectors * signs == pytest.approx(documents, abs=1e-3)
    assert index.transform(texts.values(), scaling=scaling) == pytest.approx(vectors, abs=1e-3)
    assert index.term_vectors(spellings, scaling=scaling) * signs == pytest.approx(terms, abs=1e-3)
    assert index.compare(scaling=scaling) == pytest.approx(documents @ documents.T, abs=1e-3)


def test_cosines_are_gensims_on_the_same_matrix(build, counted):
    from gensim import corpora, models, similarities

    tokens = [text.split() for text in counted[0].values()]
    dictionary = corpora.Dictionary(tokens)
    corpus = list(map(dictionary.doc2bow, tokens))
    model = models.LsiModel(corpus, 6, dictionary, power_iters=8, random_seed=0)
    theirs = similarities.MatrixSimilarity(model[corpus], num_features=6)
    index = build(tokens, dims=6, weighting="frequency", normalize=False)
    assert index.compare() == pytest.approx(theirs[model[corpus]], abs=1e-3)
    query = tokens[0][:4] + tokens[1][:4]
    [ours] = index.compare(texts=[query], others=index.ids())
    assert ours == pytest.approx(theirs[model[dictionary.doc2bow(query)]], abs=1e-3)


def test_tokens_are_left_as_they_are(build, tmp_path):
    tokens = ["the", "runs", "running", "Apple", "apple", "new_york", "!", "é", "e", "x12345678"]
    index = build([tokens, ["New York", *tokens[::2]], tokens[3:]])
    index.export(tmp_path)
    rows = list(csv.reader((tmp_path / "terms.csv").read_text("utf-8").splitlines()))[1:]
    assert sorted(row[0] for row in rows) == sorted([*tokens, "New_York"])
    assert index.term_vectors([*tokens, "New York"]).any(axis=1).all()
    assert [len(index.search(word, mode="lexical")) for word in ("apple", "runs", "!")] == [3, 1, 3]
    index.add([["run", "Apple"]])
    assert len(index.search("run", mode="lexical")) == 1
    assert index.check() == []
    with pytest.raises(lsi.UsageError, match="analyses its texts"):
        build({"a": "fox"}).add([["fox", "runs"]])


def test_a_long_text_folds_in_as_it_was_stored(build, articles):
    book = "".join(document.text for document in articles[:30])
    index = build([*articles, lsi.Document("book", book)])
    assert index.get("book").passage_count > 5
    assert index.transform([book, "tyre"])[0] == pytest.approx(index.vectors("book")[0], abs=1e-3)


def test_texts_and_documents_compare_as_a_latent_search_does(sample):
    hits = sample.search("automobiles braked", 5, mode="latent", scaling=0.5)
    found = sample.compare([h.id for h in hits], other_texts="automobiles braked", scaling=0.5)
    assert found[:, 0] == pytest.approx([hit.score for hit in hits], abs=1e-3)


def test_many_spellings_have_the_terms_that_a_query_gives_them(build, articles):
    german = "Die Häuser und die Bäume, für die wir nicht mehr zuständig sind. " * 9
    index = build([*articles[:20], lsi.Document("de", german)])
    spellings = words(" ".join(each.text for each in articles) + " ènginè baume zustandig für die")
    with index.collection() as collection:
        found = look_up(collection, spellings)
        assert terms_of(collection, spellings).tolist() == [found[s][1] for s in spellings]


def test_batches_and_threads_change_no_vector(sample, articles, monkeypatch):
    texts = [each.text for each in articles] + [articles[0].text * 9]
    expected = np.concatenate([sample.transform(text) for text in texts])
    monkeypatch.setattr("lsi.toolkit.folding._BATCH_CHARACTERS", 20_000)
    assert sample.transform(texts) == pytest.approx(expected, abs=1e-5)


def test_rows_follow_edits_and_new_words_get_vectors(build, articles):
    index = build(articles)
    index.remove("cars/brakes")
    index.add(lsi.Document("new", "A zamboni has tyres and an engine."))
    ids = index.ids()
    assert "cars/brakes" not in ids
    assert index.vectors()[ids.index("new")] == pytest.approx(index.vectors(["new"])[0])
    assert index.compare(texts="zamboni", others="new") > 0.5
    assert len(index.ids(where={"subject": "cars"})) == 16
    assert index.vectors([]).shape == index.transform([]).shape == (0, index.info().dims)


def test_known_words_outside_the_space_give_zeros_and_no_error(build):
    index = build({"a": "fox hen", "b": "fox hen egg", "c": "zamboni"}, dims=1)
    for found in index.vectors("c"), index.transform("zamboni"), index.term_vectors("zamboni"):
        assert found.tolist() == [[0]]


def test_tiles_make_up_the_whole_product():
    rows = normalize(np.random.default_rng(0).random((1100, 3), np.float32))
    for columns in rows, rows[:600].copy():
        found = cosines(rows, columns)
        assert np.abs(found - rows @ columns.T).max() < 1e-6
        assert found.max() <= 1


def test_bad_input_is_named(sample):
    for call, message in [
        (lambda: sample.vectors(["cars/brake"]), "Did you mean cars/brakes"),
        (lambda: sample.transform(["engine", "the xyzzy"]), r"Text 2 \('the xyzzy'\) has no word"),
        (lambda: sample.transform(["engine", None]), "item 2 is None"),
        (lambda: sample.term_vectors(["engin", "enginx", "the"]), "for 'enginx' .* 'the'"),
        (lambda: sample.compare(texts=["engine"] * 10**6), "too large for memory"),
        (lambda: sample.vectors(scaling=9), "out of range"),
    ]:
        with pytest.raises(lsi.LsiError, match=message):
            call()
    assert sample.transform(["", "engine"], strict=False).any(axis=1).tolist() == [False, True]


def test_the_command_prints_one_matrix_in_each_format(run, sample):
    ids, text = ["cars/brakes", "earth/dams"], "=tyres $x$"
    expected = sample.compare(ids, texts=[text])
    command = "compare", *ids, "--text", text, "--index", sample.path
    shown = run(*command, "--json").json
    assert shown["rows"] == shown["columns"] == [*ids, text]
    assert np.array(shown["cosines"]) == pytest.approx(expected, abs=1e-6)
    header, *rows = csv.reader(io.StringIO(run(*command, "--csv").out))
    assert header == ["id", *ids, f"'{text}"]
    assert np.array([row[1:] for row in rows], float) == pytest.approx(expected, abs=1e-6)
    assert f"{expected[0, 2]:.3f}" in run(*command).out.splitlines()[1]
    run(*command, "-o", "heat.svg")
    assert text in Path("heat.svg").read_text("utf-8")
    assert "--force" in run(*command, "-o", "heat.svg", status=1).err
    cars = run("compare", "--where", "subject=cars", "--against", ids[0], "--json", *command[-2:])
    assert np.shape(cars.json["cosines"]) == (17, 1)


def test_the_export_has_the_documents_vectors(sample, tmp_path):
    sample.export(tmp_path, where="subject=cars")
    _, *rows = csv.reader((tmp_path / "documents.csv").read_text("utf-8").splitlines())
    assert np.load(tmp_path / "D.npy") == pytest.approx(sample.vectors([row[0] for row in rows]))


def test_unlike_solves_an_analogy_and_steers_away_from_a_sense(run, build, sample):
    texts = ["king royal male", "queen royal female", "man plain male", "woman plain female"]
    index = build([lsi.Document(str(n), text) for n, text in enumerate(texts * 2)], dims=3)
    assert index.similar_terms("king woman", 1, unlike="man")[0].term == "queen"
    for word, subject in ("river", "money"), ("loan", "earth"):
        terms = run("terms", "bank", "--unlike", word, "--json", "--index", sample.path).json
        [hit] = sample.search(" ".join(term["term"] for term in terms["terms"]), 1)
        assert hit.fields["subject"] == subject
