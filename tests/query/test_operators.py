"""Operators do what they say, and pasted text is not taken for them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsi

NOTES = {
    "a": (
        "Docker on Heroku needs a heat shield.",
        {"status": "open", "size": 3, "day": "2026-01-05"},
    ),
    "b": (
        "Docker with Django: shield the heat.",
        {"status": "closed", "size": 20, "day": "2026-03-01"},
    ),
    "c": (
        "Docker behind nginx and kubernetes.",
        {"status": "not open", "by": "Ada King <ada@x.org>"},
    ),
    "d": ("Unpack it with tar -xzf and run kubectl.", {}),
    "e": ("Try find . -name fox for the file.", {}),
    "f": ("The filter status:closed hides a ticket; SELECT one OR two.", {}),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [lsi.Document(id, text, "", fields) for id, (text, fields) in NOTES.items()]
    with lsi.Index.build(documents, tmp_path_factory.mktemp("operators") / "a.db") as index:
        yield index


@pytest.mark.parametrize(
    ("query", "expected", "reading"),
    [
        ('"heat shield"', "a", 'with the phrase "heat shield"'),
        ("“heat shield” docker", "a", 'with the phrase "heat shield"'),
        ('docker -"heat shield"', "bc", 'without the phrase "heat shield"'),
        ('"shield heat"', "ab", '"shield heat" as words, since no document has the phrase'),
        ('"heat shield" OR nginx', "ac", 'with the phrase "heat shield" or nginx'),
        ("docker -heroku", "bc", "without heroku"),
        ("-docker", "def", "without docker"),
        ("docker -kube*", "ab", "without kube*"),
        ("kube*", "cd", "kube* as kubectl, kubernetes"),
        ("heroku OR django", "ab", "heroku or django"),
        ("docker status:open", "a", "status = open"),
        ("docker -STATUS:open", "bc", "not STATUS = open"),
        ('status:"not open"', "c", "status = not open"),
        ("status:open OR size:20", "ab", "status = open or size = 20"),
        ("by:ada", "c", "by has ada"),
        ("by:ad", "", "by has ad"),
        ("size:1..10", "a", "size >= 1 and size <= 10"),
        ("size:>3", "b", "size > 3"),
        ("size<=3", "a", "size <= 3"),
        ("day:2026-02..", "b", "day >= 2026-02"),
        ("day:2026", "ab", "day = 2026"),
        ("heroku size:>big", "a", "size:>big as text, since it is no range"),
        ("unpack -xzf", "d", "-xzf as a word, since the documents spell it with its dash"),
        ("heroku -a", "a", "-a as a word, since it is one letter"),
        ("find . -name fox", "e", "as text, since a document has it word for word"),
        ("filter status:closed", "f", "as text, since a document has it word for word"),
        ("colour:heroku", "a", ""),
        ('OR "heroku - * OR', "a", ""),
    ],
)
@pytest.mark.parametrize("mode", ["hybrid", "lexical"])
def test_an_operator_is_applied_and_reported(index, query, expected, reading, mode):
    hits = index.search(query, operators=True, mode=mode)
    assert "".join(sorted(hit.id for hit in hits)) == expected
    assert "; ".join(hits.reading) == reading


def test_either_alternative_scores_as_if_it_were_the_query(index):
    both, [one] = index.search("heroku OR kubectl", operators=True), index.search("heroku")[:1]
    assert {hit.id for hit in both[:2]} == {"a", "d"}
    assert min(hit.score for hit in both[:2]) > index.search("heroku kubectl")[0].score
    assert both[0].score == pytest.approx(one.score, rel=0.3)


def test_programs_and_batches_get_plain_text_unless_they_ask(index, run, write):
    assert index.search("docker -heroku")[0].id == "a"
    write({"queries.txt": "docker -heroku\nheroku\ndocker -django"})
    batch = "search", "--queries", "queries.txt", "--ids", "--index", index.path
    assert "1\ta" in run(*batch).out.splitlines()
    assert sorted(run(*batch, "--operators").out.replace("\t", "").split()) == [
        *("1b", "1c", "2a", "3a", "3c")
    ]


@pytest.mark.parametrize(("word", "left"), [("heroku", "bc"), ("django", "ac"), ("nginx", "ab")])
@pytest.mark.parametrize("line", ["docker -{} -n 5", "-n5 -{} docker", "-n 5 -- docker -{}"])
def test_a_dash_on_the_command_line_excludes(index, run, word, left, line):
    printed = run("search", "--ids", f"--index={index.path}", *line.format(word).split())
    assert "".join(sorted(printed.out.split())) == left
    assert f"without {word}" in printed.err


def test_operators_can_be_turned_off(index, run):
    printed = run("search", "docker", "-heroku", "--no-operators", "--ids", "--index", index.path)
    assert printed.out.split()[0] == "a"


PIECES = st.sampled_from(
    [
        *'    ""“”--**::<>=.(),\'\n/_é東1',
        *("OR", " OR ", " -", "..", "fox", "heat", "shield", "the", "docker", "7d", "2026"),
        *(" status:", " size:", " day:", " title:", " id:", "open"),
    ]
)
TYPED = st.lists(PIECES, max_size=14).map("".join)


@settings(max_examples=400)
@given(TYPED | st.text(), st.sampled_from(["hybrid", "latent", "lexical"]), st.booleans())
def test_any_text_parses(index, text, mode, prefix):
    hits = index.search(text, operators=True, mode=mode, prefix=prefix)
    assert {hit.id for hit in hits} <= set(NOTES)


@settings(max_examples=8)
@given(st.lists(TYPED, min_size=25, max_size=25))
def test_a_passages_own_sentence_finds_it(tmp_path_factory, pieces):
    sentences = [f"{a} zebra {b}" for a, b in zip(pieces, reversed(pieces), strict=True)]
    fields = {"status": "closed", "size": 5, "day": "2020-01-01"}
    documents = [
        lsi.Document(str(number), f"The docker fox is open. {sentence} Heat shield.", "", fields)
        for number, sentence in enumerate(sentences)
    ]
    with lsi.Index.build(documents, tmp_path_factory.mktemp("own") / "a.db") as index:
        for number, sentence in enumerate(sentences):
            hits = index.search(sentence, 25, operators=True)
            assert str(number) in [hit.id for hit in hits], (sentence, hits.reading)


def test_each_sentence_of_the_manual_finds_its_page(build, project):
    pages = {page.name: page.read_text("utf-8") for page in project.glob("docs/s*.md")}
    index = build([lsi.Document(name, text, "", {"status": "x"}) for name, text in pages.items()])
    for name, text in pages.items():
        for line in filter(re.compile(r'[a-z]{4}.*(?: -|["*:])').search, text.splitlines()):
            assert name in [hit.id for hit in index.search(line, operators=True)], line


def test_alternatives_may_have_capitals_in_an_index_of_tokens():
    with lsi.Index.build([["Rome", "forum"], ["Paris", "metro"], ["Oslo", "fjord"]]) as index:
        hits = index.search("Rome OR Paris", operators=True)
    assert {hit.text for hit in hits[:2]} == {"Rome forum", "Paris metro"}
