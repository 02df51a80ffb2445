"""What a user can see in a document, a search finds."""

import base64
import random
import unicodedata

import pytest

import lsi

PLANTED = {
    "INC-2041": "The outage is tracked as INC-2041.",
    "INC-2042": "The outage is tracked as INC-2042.",
    "max_retry_count": "Set max_retry_count in the settings.",
    "C++": "The program is written in C++ throughout.",
    "C#": "The program is written in C# throughout.",
    "vitamin D": "Sunlight helps the skin make vitamin D in summer.",
    "vitamin A": "Carrots give the body vitamin A in winter.",
    "v2.3.1": "Upgrade to v2.3.1 today.",
    "v2.1.3": "Upgrade to v2.1.3 today.",
    "finesse": "She played with ﬁnesse.",
    "café": unicodedata.normalize("NFD", "We met at the café."),
    "don't": "Please don’t.",
    "hyphenation": "Soft hyphen\xadation is invisible.",
    "The Who": "The Who played loud guitars on the roof of a hall in Leeds.",
    "to be or not to be": "He asked: to be, or not to be, and left the stage.",
    "IT": "Ask IT for a new password.",
    "天気": "東京の天気は晴れです。",
    "हिन्दी": "यह वाक्य हिन्दी में लिखा गया है और यह बहुत छोटा है।",
    "อากาศ": "วันนี้อากาศดีมาก",
    "날씨": "오늘 서울의 날씨는 맑습니다",
    "Häuser": "Die alten Häuser stehen seit vielen Jahren an dem Fluss, und niemand wohnt darin.",
    "9f86d081884c7d659a2feaa0c55ad015": "The hash was 9f86d081884c7d659a2feaa0c55ad015.",
}
OTHER_WAYS = {"retry": "max_retry_count", "cafe": "café", "DON’T": "don't", "Haus": "Häuser"}


@pytest.fixture(scope="module")
def index(articles, tmp_path_factory):
    planted = [lsi.Document(f"#{n}", text) for n, text in enumerate(PLANTED.values())]
    with lsi.Index.build(articles + planted, tmp_path_factory.mktemp("words") / "a.db") as index:
        yield index


@pytest.mark.parametrize("query", [*PLANTED, *OTHER_WAYS])
def test_a_word_puts_its_document_first_and_is_marked(index, query):
    first = index.search(query)[0]
    assert first.text == PLANTED[OTHER_WAYS.get(query, query)]
    assert first.marks


@pytest.mark.parametrize("mode", ["hybrid", "latent", "lexical"])
@pytest.mark.parametrize("query", ["xyzzy plugh", "the xyzzy", "", " ?! "])
def test_nonsense_gets_no_hit(index, query, mode):
    hits = index.search(query, mode=mode)
    assert hits == []
    assert hits.ignored == [word for word in query.split() if len(word) > 3]


def test_an_unknown_word_gets_a_close_spelling(index):
    assert index.search("telescpoe xyzzy", correct=False).suggestions == {"telescpoe": "telescope"}


@pytest.mark.parametrize(
    "query", ["what's \"this", "a AND", "100%", "foo:bar", "tar -xzf", "[red]"]
)
def test_punctuation_is_text(run, write, query):
    write({"notes/a.txt": f"Note: {query}", "notes/b.txt": "Something else entirely"})
    run("index", "notes")
    assert run("search", *query.split(), "--ids").out.split()[0] == "notes/a.txt"


def test_a_rare_word_is_not_padded_out(build, prose):
    texts = prose(1000)
    for id in "d0-1", "d0-2":
        texts[id] += " zebra"
    assert {hit.id for hit in build(texts).search("zebra")} == {"d0-1", "d0-2"}


def test_a_stop_list_of_ones_own_is_ignored_in_queries(build, articles):
    index = build(articles, stop_words=["Engine"])
    assert {hit.fields["subject"] for hit in index.search("engine telescope")} == {"astronomy"}


def test_no_language_means_no_stems_and_no_stop_words(build):
    index = build({"a": "the engines", "b": "an engine"}, language="none")
    assert [hit.id for hit in index.search("the xyzzy engines", mode="lexical")] == ["a"]


def test_junk_stays_out_of_the_space(build, articles, sample):
    noise = random.Random(0).randbytes
    junked = [
        lsi.Document(
            d.id, f"{d.text} {base64.encodebytes(noise(570)).decode()} {noise(20).hex()}", d.title
        )
        for d in articles
    ]
    assert build(junked).info().singular_values == pytest.approx(
        sample.info().singular_values, rel=0.01
    )


@pytest.mark.parametrize(
    "texts",
    [
        ["red fox"],
        ["red fox"] * 2,
        ["red fox", "fox red red", "fox fox red"],
        ["fox", "?!"],
        ["the fox", "the"],
    ],
)
@pytest.mark.parametrize("weighting", ["tfidf", "log-entropy"])
def test_degenerate_collections_build_and_search(build, texts, weighting):
    index = build(dict(zip("abc", texts, strict=False)), dims=50, weighting=weighting)
    for mode in "hybrid", "latent", "lexical":
        hits = index.search("fox", mode=mode, explain=True)
        assert "fox" in hits[0].text
        assert all(-1 <= hit.score <= 1 for hit in hits + index.similar("a", mode=mode))
    assert sum(cluster.size for cluster in index.clusters()) == len(texts)
    assert len(list(index.similar_all())) == len(texts)
    assert index.topics(rotate=True)[0].words
    assert len(index.duplicates()) == (len(set(texts)) < len(texts))
    assert index.check() == []


def test_a_word_in_a_coloured_log_is_found(build):
    index = build({"log": "12:00 \x1b[1;31mfatal\x1b[0m disk full", "other": "all is well"})
    assert [hit.id for hit in index.search("fatal")] == ["log"]
