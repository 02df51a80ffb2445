import pytest

import lsi
from lsi.web.browsing import browse
from lsi.web.readable import readable_summary

FILLER = "Filler words stand here. " * 20


@pytest.fixture
def note(run, write):
    def indexed(text, name="a.md"):
        write({name: text, "other.txt": "An owl hoots."})
        return lsi.Index.build([name, "other.txt"], "a.db")

    return indexed


def shown(hit):
    return "".join(
        p if isinstance(p, str) else f"«{p['children'][0]}»" for p in hit["marked_snippet"]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "😀 **New to** `quokkas`? See [[a|the quokka]].",
            "😀 New to «quokkas»? See the «quokka».",
        ),
        ("Hi.\n\n## Pets\n\n- a *quokka*\n- a cat", "Hi. Pets · a «quokka» · a cat"),
        ("Run:\n\n```sh\nquokka **/*.md\n```", "Run: «quokka» **/*.md"),
        ("Hi.\n\n> [!info]+ Care\n> Feed the quokka.", "Hi. Care · Feed the «quokka»."),
        ("A quokka: 2 * 3, snake_case, <b>x</b>", "A «quokka»: 2 * 3, snake_case, <b>x</b>"),
        (f"A [quokka](https://example.org/{'x' * 300}) hops.", "A «quokka»…"),
    ],
)
def test_a_snippet_of_markdown_is_plain_text_with_its_marks(note, text, expected):
    with note(text) as index:
        hit = browse(index, "quokka")["hits"][0]
        assert shown(hit) == expected
        assert hit["snippet"] == index.search("quokka")[0].snippet


def test_a_snippet_keeps_its_place_in_a_long_passage(note):
    with note(f"**{FILLER}A quokka hops.** {FILLER}") as index:
        hit = browse(index, "quokka")["hits"][0]
    assert hit["snippet"].startswith("…A quokka hops.** Filler")
    assert shown(hit) == hit["snippet"].replace("**", "").replace("quokka", "«quokka»")


def test_a_snippet_keeps_its_place_in_code_within_a_list(note):
    lines = "".join(f"   run step{n} {'quokka' * (n == 26)}\n" for n in range(45))
    with note(f"1. Run this:\n\n   ```\n{lines}   ```\n") as index:
        assert "step26 «quokka»" in shown(browse(index, "quokka")["hits"][0])


@pytest.mark.parametrize(
    "text",
    [
        "See [the manual](https://example.org/quokka/setup) for it.",
        "```\n" + "total = total + more_to_add\n" * 200 + "def __init__(*a, **quokka): a*b*c\n```",
    ],
)
def test_a_snippet_stays_as_written_if_it_would_lose_its_match_or_its_code(note, text):
    with note(text) as index:
        hit = browse(index, "quokka")["hits"][0]
    assert (shown(hit), "quokka" in hit["snippet"]) == ("", True)


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_only_markdown_loses_its_syntax(note, name):
    raw = ["**A quokka hops.", "It eats [[plants|leaves]].**", "See [more](https://example.org)."]
    plain = ["A quokka hops.", "It eats leaves.", "See more."]
    with note(" ".join(raw), name) as index:
        texts = [sentence["text"] for sentence in readable_summary(index, name)["sentences"]]
        assert texts == (plain if name == "a.md" else raw)
        assert bool(shown(browse(index, "quokka")["hits"][0])) == (name == "a.md")
