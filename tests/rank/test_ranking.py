import pickle
from dataclasses import replace

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import lsi
from lsi.vectors import scan

MODES = "hybrid", "latent", "lexical"


@pytest.fixture(scope="module")
def large_file(prose, tmp_path_factory):
    """Large enough for quantised factors, and for several tiers of candidates."""
    documents = [lsi.Document(id, text) for id, text in prose(12_000).items()]
    documents.append(lsi.Document("long", "\n\n".join(prose(300, topics=2, seed=9).values())))
    with lsi.Index.build(documents, tmp_path_factory.mktemp("large") / "a.db", dims=96) as index:
        return index.path


@pytest.fixture(params=["scanned", "sketched"])
def large(large_file, request, monkeypatch):
    if request.param == "sketched":
        monkeypatch.setattr(scan, "SKETCHED_PASSAGES", 0)
    with lsi.Index.open(large_file) as index:
        yield index


def test_a_document_that_shares_no_word_is_found_and_explained(sample):
    hits = {hit.id: hit for hit in sample.search("automobile", 8, explain=True)}
    assert "automobile" not in hits["cars/brakes"].text.lower()
    assert {hit.fields["subject"] for hit in hits.values()} == {"cars"}
    matched, related = hits["cars/brakes"].explanation
    assert matched == ()
    assert "wheels" in dict(related)
    assert hits["cars/gearbox"].explanation.matched[0].word == "automobile"


@pytest.mark.parametrize("mode", MODES)
def test_shares_add_up_to_one(sample, mode):
    options = {"mode": mode, "explain": True}
    for hit in sample.search("hot engine oil", **options) + sample.similar("cars/tyres", **options):
        assert sum(share for part in hit.explanation for _, share in part) == pytest.approx(1)


def test_lexical_scores_are_those_of_bm25s(build, prose):
    texts, query = prose(300), ["c3", "t1w2", "t2w1"]
    peer = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    peer.index([text.split() for text in texts.values()], show_progress=False)
    expected = dict(zip(texts, peer.get_scores(query), strict=True))
    hits = build(texts).search(" ".join(query), 300, mode="lexical")
    assert len(hits) == np.count_nonzero(list(expected.values()))
    assert np.ptp([expected[hit.id] / hit.score for hit in hits]) < 1e-4


def test_the_scan_finds_what_an_exact_one_does(large, prose):
    for query in prose(20, length=4, seed=1).values():
        exact = large.search(query, mode="latent", scaling=1 + 1e-9)
        found = large.search(query, mode="latent")
        assert [hit.score for hit in found] == pytest.approx([hit.score for hit in exact], abs=1e-4)


def test_similar_finds_what_an_exact_scan_does(large):
    for id in "d0-1", "d0-77", "long":
        exact = large.similar(id, mode="latent", scaling=1 + 1e-9)
        assert [hit.id for hit in large.similar(id, mode="latent")] == [hit.id for hit in exact]


@pytest.mark.parametrize("mode", MODES)
def test_a_narrow_filter_is_applied_before_the_shortlist(large, mode):
    wanted = {"d0-3", "d0-23", "d0-11983"}
    found = large.search("c1 t3w1", mode=mode, where={"id": wanted})
    assert {hit.id for hit in found} == wanted


@pytest.mark.parametrize("mode", MODES)
def test_a_warm_index_answers_as_a_cold_one_does(large, mode):
    first, *_, last = (large.search("c9 t3w2 t4w7", mode=mode).to_dict() for _ in range(8))
    assert first == last


def test_hits_that_differ_in_snippet_or_fields_are_not_equal(build):
    [plain], [again], [tagged] = (
        build([lsi.Document("a", "Zebras graze.", fields=fields)]).search("zebra")
        for fields in ({}, {}, {"legs": 4})
    )
    [other] = build({"a": "Zebras graze."}).search("graze")
    assert plain == again
    assert plain != tagged
    assert plain != replace(other, score=plain.score, cosine=plain.cosine)


def test_a_hit_needs_no_open_index(build):
    index = build([lsi.Document("a", "Zebras graze.", fields={"legs": 4})])
    [hit] = index.search("zebra")
    index.close()
    copy = pickle.loads(pickle.dumps(hit))
    assert (copy.snippet, copy.marks, copy.fields) == ("Zebras graze.", ((0, 6),), {"legs": 4})


@pytest.mark.parametrize("mode", MODES)
def test_asking_for_more_never_reorders_the_first_hits(large, mode):
    for ask, subject in (large.search, "c1 t3w2 c7"), (large.similar, "d0-5"):
        many = [(hit.id, hit.score) for hit in ask(subject, 1200, mode=mode)]
        assert len({id for id, _ in many}) == 1200
        assert many == sorted(many, key=lambda hit: -hit[1])
        for n in 1, 10, 26, 300:
            assert [(hit.id, hit.score) for hit in ask(subject, n, mode=mode)] == many[:n]


@pytest.mark.parametrize("mode", MODES)
def test_a_batch_gives_what_single_queries_do(large, prose, mode):
    queries = [*prose(40, length=3, seed=2).values(), "xyzzy"]
    batch, single = (
        large.search_many(queries, mode=mode),
        [large.search(q, mode=mode) for q in queries],
    )
    assert batch == single
    assert [hits.to_dict() for hits in batch] == [hits.to_dict() for hits in single]


@pytest.mark.parametrize("mode", MODES)
def test_a_filtered_batch_gives_what_single_queries_do(large, prose, mode):
    queries, options = list(prose(40, length=3, seed=3).values()), {"mode": mode, "without": "c1"}
    assert large.search_many(queries, **options) == [large.search(q, **options) for q in queries]


@pytest.mark.parametrize("mode", MODES)
def test_copies_tie_and_are_listed_by_id(build, articles, mode):
    copies = [lsi.Document(id, "A zebra drives the car.") for id in "dbca"]
    hits = build(copies[:2] + articles + copies[2:]).search("zebra drives", 4, mode=mode)
    assert [hit.id for hit in hits] == list("abcd")


def test_scores_are_not_relative_to_the_best_hit(sample):
    good, poor = sample.search("brake pads"), sample.search("brake sourdough eclipse pension")
    assert 1 > good[0].score > 1.5 * poor[0].score
    assert sample.search("brake pads", min_score=good[1].score) == good[:2]


def test_a_title_or_a_pasted_sentence_puts_its_document_first(sample, articles):
    for document in articles:
        assert sample.search(document.title)[0].id == document.id
        assert sample.search(max(document.text.split(". "), key=len))[0].id == document.id


def test_one_relevant_passage_of_a_long_document_is_found_and_fills_no_list(build, articles):
    book = "\n\n".join(document.text for document in articles if document.id != "cars/tyres")
    book = book.replace("Brakes slow a car", "A zebra slows a car")
    index = build([*articles, lsi.Document("book", book)])
    [hit] = index.search("zebra", mode="lexical")
    assert "zebra" in index.get("book", passages=hit.passage).text
    assert index.get("book").text == book
    assert [hit.id for hit in index.search("engine")].count("book") == 1
    assert [hit.id for hit in index.search("engine", 20, passages=True)].count("book") > 1
    assert index.similar("cars/brakes")[0].id != "book"


def test_similar_takes_examples_texts_and_files(sample, articles, tmp_path):
    def subjects(hits):
        return {hit.fields["subject"] for hit in hits}

    hits = sample.similar(["cars/brakes", "cooking/pasta"], 20)
    assert subjects(hits) == {"cars", "cooking"}
    assert {"cars/brakes", "cooking/pasta"}.isdisjoint(hit.id for hit in hits)
    assert subjects(sample.similar(["cars/brakes", "cooking/pasta"], unlike="cars/tyres")) == {
        "cooking"
    }
    (tmp_path / "a.md").write_text(f"# {articles[0].title}\n{articles[0].text}", "utf-8")
    first = sample.similar(file=tmp_path / "a.md")[0]
    assert (first.id, first.score, first.cosine) == (
        articles[0].id,
        *[pytest.approx(1, abs=1e-5)] * 2,
    )


def test_terms_are_words_and_not_stems(sample, large):
    assert "kidney" in [term.term for term in sample.similar_terms("renal")]
    assert "batteri" not in [term.term for term in sample.similar_terms("car", 500)]
    assert all(term.term.startswith("t3w") for term in large.similar_terms("t3w2", 5))


def test_long_and_short_documents_score_by_scikit_learns_tfidf_cosine(build, prose):
    texts = prose(30, topics=3)
    for seed in 1, 2, 3:
        texts[f"long{seed}"] = "\n\n".join(prose(50 * seed**2, topics=seed, seed=seed).values())
    index = build(texts)
    passages = [passage.text for id in texts for passage in index.get(id).passages]
    counter = CountVectorizer().fit(passages)
    idf = np.log((len(passages) + 1) / (counter.transform(passages).sign().sum(axis=0).A1 + 0.5))
    cosines = cosine_similarity(np.log1p(counter.transform(texts.values()).toarray()) * idf)
    expected = dict(zip(texts, cosines[-1], strict=True))
    del expected["long3"]
    for _ in "counted", "remembered":
        found = {hit.id: hit.score for hit in index.similar("long3", 40, mode="lexical")}
        assert found == pytest.approx(expected, abs=1e-5)
    every = dict(index.similar_all(40, mode="lexical"))["long3"]
    assert [hit.id for hit in every] == list(found)


@pytest.mark.parametrize("mode", MODES)
def test_distinct_hits_leave_out_copies_and_are_as_many(build, articles, mode):
    copies = [replace(d, id=f"{d.id} {number:02}") for d in articles[17:34] for number in range(30)]
    index = build(articles + copies)
    for ask, subject in (
        (index.search, "engine"),
        (index.similar, "money/bonds"),
        (index.similar, "cars/tyres"),
    ):
        titles = list(dict.fromkeys(hit.title for hit in ask(subject, 600, mode=mode)))
        assert [hit.title for hit in ask(subject, 5, mode=mode, distinct=True)] == titles[:5]


def test_a_sketch_that_orders_badly_is_not_trusted(large_file, monkeypatch):
    def noise(self, query, energy):
        return np.random.default_rng(0).random(len(self._coarse), np.float32)

    with lsi.Index.open(large_file) as index:
        expected = index.search("c1 t3w2 c7", mode="latent")
    monkeypatch.setattr(scan, "SKETCHED_PASSAGES", 0)
    monkeypatch.setattr(scan.Scanner, "_sketch", noise)
    with lsi.Index.open(large_file) as index:
        assert index.search("c1 t3w2 c7", mode="latent") == expected
