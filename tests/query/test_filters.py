import unicodedata
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsi
from lsi.document import Section

FIELDS = {
    "a": {"tags": ["x", "y"], "size": 9, "day": "2026-01-31T18:00:00", "code": "007"},
    "b": {"tags": ["y"], "size": 10.5, "day": "2026-02-01", "code": "7", "Open": True},
    "c": {"tags": [], "size": "n/a", "code": "A=1"},
}
TEXTS = {"a": "red fox runs", "b": "fox red running", "c": "the grey fox"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [lsi.Document(id, TEXTS[id], fields=fields) for id, fields in FIELDS.items()]
    with lsi.Index.build(documents, tmp_path_factory.mktemp("filters") / "a.db") as index:
        yield index


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"where": "tags=x"}, "a"),
        ({"where": "tags!=x"}, "bc"),
        ({"where": ["code=007", "CODE=a=1"]}, "ac"),
        ({"where": {"tags": "y", "open": True}}, "b"),
        ({"where": ["size>9", "size<=11"]}, "b"),
        ({"where": "day<=2026-01-31"}, "a"),
        ({"where": "day>=2026-02"}, "b"),
        ({"where": "code=7"}, "b"),
        ({"where": "tags=z"}, ""),
        ({"where": {"tags": []}}, ""),
        ({"where": {"tags": (), "code": "7"}}, ""),
        ({"where": {"tags": frozenset("xz")}}, "a"),
        ({"where": "code~=a"}, "c"),
        ({"path": []}, ""),
        ({"path": ""}, ""),
        ({"phrase": "Red fox"}, "a"),
        ({"phrase": "the grey"}, "c"),
        ({"phrase": "runs fox"}, ""),
        ({"without": "run"}, "c"),
    ],
)
def test_filters(index, filters, expected):
    for mode in "hybrid", "latent", "lexical":
        assert (
            "".join(sorted(hit.id for hit in index.search("fox", mode=mode, **filters))) == expected
        )


def test_a_misspelt_field_lists_the_real_ones(index):
    with pytest.raises(lsi.UsageError, match="code, day, size, tags"):
        index.search("fox", where="tag=x")


@settings(max_examples=300)
@given(st.sampled_from(["size", "day", "code", ""]), st.text("=<>!-.:eT0129 \0²") | st.text())
def test_any_condition_is_applied_or_refused(index, field, rest):
    try:
        hits = index.search("fox", where=field + rest, phrase=f"fox {rest}"[: 3 + len(rest) % 3])
    except lsi.UsageError:
        return
    assert {hit.id for hit in hits} <= set(FIELDS)


def test_filters_come_before_the_cut(build, prose):
    texts = prose(3000)
    chosen = [id for id, text in texts.items() if "c1 " in text][-3:]
    index = build(
        [lsi.Document(i, t, fields={"pick": i in chosen}) for i, t in texts.items()], dims=20
    )
    for mode in "hybrid", "latent", "lexical":
        assert {hit.id for hit in index.search("c1", mode=mode, where="pick=true")} == set(chosen)
    assert {hit.id for hit in index.similar("d0-0", where="pick=true", mode="latent")} == set(
        chosen
    )


def test_paths_are_matched_by_glob_name_or_folder(run, write):
    write({"n/a/x.md": "fox", "n/a/y.txt": "fox", "n/b/x.txt": "fox"})
    run("index", "n")
    for glob, count in {"*.txt": 2, "n/a": 2, "x.md": 1, "n/**/x.*": 2, "z": 0}.items():
        assert len(run("search", "fox", "--path", glob, "--paths").out.split()) == count


@pytest.mark.parametrize(
    "typed", ["cars", "cars/", "deep/cars", "./n/deep", "[old] Café", "{}/n/deep"]
)
def test_a_folder_is_found_at_any_depth_however_it_is_typed(run, write, tmp_path, typed):
    name = unicodedata.normalize("NFD", "n/deep/cars/[old] Café/a.txt")
    write({name: "fox", "n/oscars/b.txt": "fox"})
    run("index", "n")
    typed = typed.format(tmp_path)
    assert [
        hit["path"][-5:] for hit in run("search", "fox", "--path", typed, "--json").json["hits"]
    ] == ["a.txt"]
    assert run("search", "fox", "--exclude", typed, "--ids").out == "n/oscars/b.txt\n"


@pytest.mark.parametrize("pages", [["red fox", "runs far"], ["red", "fox", "runs", "far"]])
def test_a_phrase_may_cross_the_end_of_a_passage_but_not_of_a_document(build, pages):
    starts = accumulate((len(page) + 1 for page in pages[:-1]), initial=0)
    sections = tuple(Section(start, page=number) for number, start in enumerate(starts, 1))
    paged = lsi.Document("paged", " ".join(pages), sections=sections)
    index = build([paged, lsi.Document("a", "far red fox"), lsi.Document("b", "runs far, red")])
    assert index.get("paged").passage_count == len(pages)
    for phrase in "fox runs", "red fox runs far":
        for query in "red", "fox", "runs", "far":
            assert [hit.id for hit in index.search(query, phrase=phrase)] == ["paged"]
        assert {hit.id for hit in index.search("red", without=phrase)} == {"a", "b"}
