import textwrap

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lsi
from lsi.web import reader
from lsi.web.blocks import reflowed
from lsi.web.markdown import Renderer

NOTE = """\
# Garden

Water the **hoses** daily. A [hose guide](guide.md), [shop](https://example.org/hose) and
[trap](javascript:alert(1))
<b onclick=x>hose</b> ![a pump](https://example.org/p.png) [[guide|more]]

## Parts

| Part | Use |
|---|---|
| `hose` | water |

```sh
# not a heading
```
"""


def walk(nodes):
    for node in nodes:
        if isinstance(node, dict):
            yield node
            yield from walk(node["children"])


def text_of(node):
    return node if isinstance(node, str) else "".join(map(text_of, node["children"]))


def texts(part, tag):
    return [text_of(node) for node in walk(part["blocks"]) if node["tag"] == tag]


@pytest.fixture
def read(write, tmp_path, monkeypatch):
    def read(files, *arguments, **options):
        write({f"n/{name}": text for name, text in files.items()})
        monkeypatch.chdir(tmp_path)
        with lsi.Index.build("n", "lsi.db") as index:
            return reader.read(index, f"n/{next(iter(files))}", *arguments, **options)

    return read


def test_markdown_is_formatted_and_every_form_of_a_word_is_marked(read):
    part = read({"garden.md": NOTE, "guide.md": "How to."}, "hose")
    assert (part["title"], texts(part, "h1"), texts(part, "h2")) == ("Garden", [], ["Parts"])
    assert [entry["heading"] for entry in part["outline"]] == ["Parts"]
    assert texts(part, "strong") == ["hoses"]
    assert texts(part, "td") == ["hose", "water"]
    assert texts(part, "pre") == ["# not a heading"]
    assert texts(part, "mark") == ["hoses", "hose", "hose", "hose"]
    marks = [node for node in walk(part["blocks"]) if node["tag"] == "mark"]
    assert all(NOTE.startswith(text_of(mark), mark["at"]) for mark in marks)


def test_markdown_links_only_to_the_web_and_to_indexed_documents(read):
    part = read({"garden.md": NOTE, "guide.md": "How to."})
    links = [node.get("href") or node["id"] for node in walk(part["blocks"]) if node["tag"] == "a"]
    assert links == ["n/guide.md", "https://example.org/hose", "n/guide.md"]
    assert "<b onclick=x>hose</b> a pump more" in texts(part, "p")[0]


@given(
    st.lists(st.sampled_from([*"#*_`[]()!<>|-\\\n\r\t &;:1.", "fox", "```", "\n\n", "[[", "]]"]))
)
def test_any_markdown_renders_to_known_tags(pieces):
    source = "".join(pieces)
    nodes = list(walk(Renderer(source, 0, lambda _: [], lambda _: None).blocks()))
    known = "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre small strong ul"
    assert {node["tag"] for node in nodes} <= {
        *known.split(),
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert all(0 <= node.get("at", 0) <= len(source) for node in nodes)


@pytest.mark.parametrize("source", ["*" * 900 + "fox" + "*" * 900, "- " * 40 + "fox"])
def test_deep_nesting_keeps_its_text(read, source):
    assert b"fox" in orjson.dumps(read({"deep.md": source})["blocks"])


@pytest.mark.parametrize("width", [45, 60, 72, 100])
def test_wrapped_prose_is_joined_again(articles, width):
    for article in articles:
        prose = " ".join(article.text.split())
        assert reflowed(textwrap.fill(prose, width, break_on_hyphens=False)) == prose


@pytest.mark.parametrize(
    "lines",
    [
        "Ann Lee\n12 Mill Road\nLeeds",
        "Things that have to be bought before the end of the week:\n- milk\n- a new hose\n1. eggs",
        "Summary\nThe pump was replaced in the spring, and has run since then.",
    ],
)
def test_lines_that_were_meant_are_kept(lines):
    assert reflowed(lines) == lines


def test_code_keeps_its_lines(read):
    code = "def a_function_with_a_long_name(argument, another):\nreturn_value = argument\n\n  x"
    assert texts(read({"tool.py": code}), "pre") == [code]


def test_a_very_long_document_comes_in_parts_that_cover_it(build, monkeypatch):
    monkeypatch.setattr(reader, "_PART", 5000)
    paragraphs = [
        f"{'wombat' if n in (3, 40) else 'item'} {n}. " + "More. " * 70 for n in range(50)
    ]
    index, shown, at = build({"book": "\n\n".join(paragraphs)}), [], 0
    while not shown or at < shown[-1]["length"]:
        shown.append(reader.read(index, "book", "wombat", at=at))
        at = shown[-1]["stop"]
    assert len(shown) == 5
    assert [text for part in shown for text in texts(part, "p")] == paragraphs
    later = reader.read(index, "book", "wombat", shown[0]["later_match"])
    assert index.get("book").text.startswith("wombat 40.", later["at"])
    assert (later["earlier_match"], later["later_match"]) == (1, None)
