"""Plain text and source code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lsi.document import Document, Section
from lsi.readers.registry import suffix_of
from lsi.readers.source import Empty, Item, LeftOut, Source
from lsi.readers.values import clean

# Code whose lines are this long on average was written by a program.
MINIFIED_LINE_LENGTH = 500
MINIFIED_SUFFIXES = ("js", "mjs", "cjs", "css")

# A terminal's codes for colour, the cursor, titles and links (ECMA-48). In a saved log, the letter
# that ends one would stick to the next word.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[@-~]|\(B|\][^\a\x1b\n]*(?:\a|\x1b\\))")


def read(source: Source) -> Iterator[Item]:
    text = without_terminal_codes(source.text())
    is_dense = len(text) > MINIFIED_LINE_LENGTH * (text.count("\n") + 1)
    if is_dense and not source.named and suffix_of(source.path) in MINIFIED_SUFFIXES:
        raise LeftOut("minified code")
    yield lined_document(text)


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text)


def lined_document(
    text: str,
    headings: Sequence[Section] = (),
    title: str = "",
    fields: Mapping[str, Any] | None = None,
    first_line: int = 1,
    may_be_blank: bool = False,
) -> Document:
    """Make a document that keeps its file's lines. The headings' lines are counted here."""
    body = text.lstrip("\n")
    if (not body or body.isspace()) and not (title or may_be_blank):
        raise Empty("empty")
    start = blank = len(text) - len(body)
    line = first_line + blank
    sections = [] if headings and headings[0].start == start else [Section(0, line=line)]
    for found in headings:
        line += text.count("\n", start, found.start)
        start = found.start
        heading = clean(found.heading)
        sections.append(found._replace(start=start - blank, heading=heading, line=line))
    title = clean(title) or sections[0].heading
    return Document("", clean(body), title, fields or {}, tuple(sections))
