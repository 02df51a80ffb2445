import pickle
import shutil

import huggingface_hub
import pytest

import lsi
from lsi.vectors import scan
from lsi.vectors.encoder.runtime import Transformer

QUERIES = "flu shot", "automobile", "why does my engine get too hot", "vacine"


@pytest.fixture(scope="module")
def stored(minilm, sample, tmp_path_factory):
    with lsi.Index.open(shutil.copy(sample.path, tmp_path_factory.mktemp("encoded"))) as index:
        index.refresh(encoder="minilm")
        yield index


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("flu shot", "medicine/vaccines"),
        ("myocardial infarction", "medicine/heart-attack"),
        ("flat tire", "cars/tyres"),
        ("spaghetti carbonara", "cooking/pasta"),
    ],
)
def test_words_that_the_collection_never_uses_find_their_article(sample, stored, query, id):
    assert stored.search(query)[0].id == id
    assert sample.search(query, encoder="minilm")[0].id == id


@pytest.mark.parametrize(
    "query", ["xyzzy plugh", "asdfgh qwerty", "qqqq", "blorptastic frumious", "taylor swift", "?!"]
)
def test_nonsense_and_other_subjects_find_nothing(sample, stored, query):
    assert stored.search(query, correct=False) == []
    assert sample.search(query, correct=False, encoder="minilm") == []


def test_raising_n_reorders_and_rescores_nothing(stored):
    def listed(hits):
        return [(hit.id, hit.score) for hit in hits]

    for query in [*QUERIES, "water heat time years small large"]:
        every = listed(stored.search(query, 200))
        assert [score for _, score in every] == sorted((s for _, s in every), reverse=True)
        for n in 1, 10, 60:
            assert listed(stored.search(query, n)) == every[:n]
    every = listed(stored.similar("cars/radiator", 200))
    for n in 1, 10, 60:
        assert listed(stored.similar("cars/radiator", n)) == every[:n]


def test_scores_say_how_good_a_hit_is_and_not_only_its_place(stored, articles):
    [exact], [vague] = (stored.search(text, 1) for text in (articles[0].text, "something small"))
    assert 0 < vague.score < 0.4 < 0.6 < exact.score <= 1
    assert stored.search("something small", min_score=0.4) == []


def test_filters_bind_the_encoder_too(sample, stored):
    for index in sample, stored:
        hits = index.search("renal failure hypertension", where="subject=cars", encoder="minilm")
        assert all(hit.id.startswith("cars/") for hit in hits)
        assert index.search("flu shot", without="vaccine", encoder="minilm") == []


def test_a_hit_without_the_words_shows_its_closest_sentence_even_after_pickling(stored):
    [hit] = pickle.loads(pickle.dumps(stored.search("flu shot", 1)))
    assert hit.snippet.startswith("…A doctor or nurse gives most vaccines by injection.")


def test_the_explanation_has_the_encoders_share(stored):
    searched, like = stored.search("automobile", 3, explain=True), stored.similar
    for hit in searched + like("cars/radiator", 3, explain=True):
        shares = dict(hit.explanation.matched + hit.explanation.related)
        assert 0.1 < shares["(encoder)"] < 0.9
        assert sum(shares.values()) == pytest.approx(1, abs=1e-4)


def test_a_paragraph_among_long_documents_is_left_to_its_words(minilm, articles):
    books = [" ".join(a.text for a in articles[start::6]) for start in range(6)]
    with lsi.Index.build(books) as index:
        [of_paragraph], [of_question] = (
            index.search(query, 1, encoder="minilm", explain=True)
            for query in (articles[0].text, articles[0].title)
        )
    paragraph, question = (dict(h.explanation.related) for h in (of_paragraph, of_question))
    assert paragraph["(encoder)"] < 0.1 < question["(encoder)"]


def test_similar_takes_texts_and_counter_examples(stored, articles):
    [copy] = stored.similar(text=f"{articles[3].title} {articles[3].text}", n=1)
    assert (copy.id, copy.score) == (articles[3].id, pytest.approx(1, abs=0.02))
    assert stored.similar("cars/radiator", unlike="cars/engine-oil").encoder == "minilm"


def test_an_open_index_encodes_a_passage_once_and_a_stored_one_never(sample, stored, monkeypatch):
    first, windows, run = sample.search("automobile", encoder="minilm"), [], Transformer._run
    stored.search("automobile")
    monkeypatch.setattr(Transformer, "_run", lambda *given: windows.append(1) or run(*given))
    assert [hit.id for hit in sample.search("automobile", encoder="minilm")] == [
        h.id for h in first
    ]
    stored.search("glacier")
    assert len(windows) == 2


def test_a_large_index_finds_the_same_from_its_sketch(stored, monkeypatch):
    expected = stored.search_many(QUERIES)
    monkeypatch.setattr(scan, "SKETCHED_PASSAGES", 0)
    with lsi.Index.open(stored.path) as large:
        assert [hits[0].id for hits in large.search_many(QUERIES)] == [h[0].id for h in expected]


def test_only_the_default_ranker_takes_an_encoder(sample, stored):
    assert stored.search("engine", mode="lexical") == sample.search("engine", mode="lexical")
    assert stored.search("engine", encoder="none") == sample.search("engine")
    with pytest.raises(lsi.UsageError, match="applies to the default ranker"):
        stored.search("engine", mode="latent", encoder="minilm")


def test_somebody_elses_index_downloads_nothing(run, stored, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "list_repo_files", pytest.fail)
    printed = run("search", "engine", "--index", stored.path)
    assert "Searched without the encoder" in printed.err
    assert printed.out == run("search", "engine", "--index", stored.path, "--encoder", "none").out


def test_the_terminal_mentions_the_encoder_only_where_it_could_help(run, sample, stored):
    assert "--encoder minilm" in run("search", "flu shot", "--index", sample.path).err
    assert "encoder" not in run("search", "engine", "--index", sample.path).err
    assert "encoder" not in run("search", "xyzzy", "--index", stored.path).err


def test_a_client_may_turn_the_encoder_off_but_not_choose_one(sample, stored):
    from lsi.web.api import ENDPOINTS

    search = ENDPOINTS["search"].answer
    assert search(stored, "flu shot", encoder="minilm")["hits"][0]["id"] == "medicine/vaccines"
    assert search(stored, "flu shot", encoder="none")["hits"] == []
    for index, name in (sample, "minilm"), (stored, "some/model"), (stored, "/tmp"):
        with pytest.raises(lsi.UsageError, match="The server chooses"):
            search(index, "flu shot", encoder=name)
    with lsi.Index.open(sample.path, encoder="minilm") as served:
        assert search(served, "automobile", n=1)["encoder"] == "minilm"


def test_eval_judges_the_encoder(run, write, stored):
    write(
        {
            "set/queries.jsonl": '{"_id": "1", "text": "flu shot"}\n',
            "set/qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\tmedicine/vaccines\t1\n",
        }
    )
    for encoder, expected in ("none", 0), ("minilm", 1):
        printed = run("eval", "set", "--index", stored.path, "--encoder", encoder, "--json")
        assert printed.json["ndcg@10"] == expected
