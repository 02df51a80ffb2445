"""A document's text as a tree for the page to show, with the query's words marked.

The tree is data, not HTML: its text can only ever become text nodes. A node's `at` is its offset in
the document's text, which the page scrolls to.
"""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import Any

from lsi.hits.snippets import find_words

Node = str | dict[str, Any]
# Finds the spans to mark in a text, in order.
Matcher = Callable[[str], list[tuple[int, int]]]

_PARAGRAPH = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.MULTILINE)
# A line that starts like this is an item of a list, a quotation, code or a table's row.
_OWN_LINE = re.compile(r"[\s>|]|[-*•◦▪–]\s|\(?(?:\d{1,2}|[a-z])[.)]\s")
# A line was wrapped if the next word would have taken it past this share of the longest line.
_FULL_LINE = 0.85
# Lines shorter than this, in characters, are an address or a verse rather than a column of prose.
_NARROWEST_COLUMN = 35


def node(tag: str, children: list[Node], **attributes: Any) -> dict[str, Any]:
    return {"tag": tag, "children": children, **attributes}


def matcher_of(spellings: Collection[str]) -> Matcher:
    return lambda text: [match[:2] for match in find_words(text, spellings, len(text))]


def marked(text: str, at: int, matcher: Matcher) -> list[Node]:
    """Cut a text at its matches. Merge those that overlap, or are a space or a dash apart."""
    spans: list[list[int]] = []
    for start, stop in matcher(text):
        if spans and not text[spans[-1][1] : start].strip(" -"):
            spans[-1][1] = max(spans[-1][1], stop)
        else:
            spans.append([start, stop])
    cuts = [0, *(edge for span in spans for edge in span), len(text)]
    return [
        node("mark", [text[start:stop]], at=at + start) if place % 2 else text[start:stop]
        for place, (start, stop) in enumerate(pairwise(cuts))
        if start < stop
    ]


def paragraphs(text: str, at: int, matcher: Matcher, is_wrapped: bool) -> Iterator[Node]:
    for match in _PARAGRAPH.finditer(text):
        paragraph, start = reflowed(match[0]) if is_wrapped else match[0], at + match.start()
        yield node("p", marked(paragraph, start, matcher), at=start)


def reflowed(paragraph: str) -> str:
    """Turn the line ends that only wrapped the text into spaces, so that offsets stay true."""
    lines = paragraph.split("\n")
    width = max(map(len, lines))
    if width < _NARROWEST_COLUMN:
        return paragraph

    def end(line: str, following: str) -> str:
        is_full = len(line) + 1 + len(following.partition(" ")[0]) > _FULL_LINE * width
        runs_on = following[0].islower() and len(line) >= _NARROWEST_COLUMN
        return " " if (is_full or runs_on) and not _OWN_LINE.match(following) else "\n"

    return "".join(line + end(line, following) for line, following in pairwise(lines)) + lines[-1]
