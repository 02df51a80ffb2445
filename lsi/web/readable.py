"""Snippets and sentences of Markdown as plain text, for the page."""

import re
from collections.abc import Iterator
from typing import Any

from lsi import Hit, Index
from lsi.hits.describe import Provenance
from lsi.hits.excerpts import number_of
from lsi.store.snapshot import Snapshot
from lsi.web.blocks import Node
from lsi.web.markdown import Renderer, is_markdown

# The most characters of its paragraph that are parsed on either side of a sentence.
_CONTEXT = 2000
# Blocks that run together on one line are set apart, unless punctuation does so already.
_BLOCKS = {"p", "li", "pre", "th", "td", *(f"h{level}" for level in range(1, 7))}
_SEPARATOR, _PUNCTUATION = " · ", tuple(".,:;!?。！？")
_FENCE = re.compile(r"\n[ \t>]*(?:```|~~~)")


def readable_snippet(snapshot: Snapshot, hit: Hit) -> str:
    """Return a hit's snippet without Markdown's syntax, or "" if it is best shown as it is."""
    if not is_markdown(hit.part or hit.path) or _starts_in_code(snapshot, hit):
        return ""
    # A snippet may start or stop within a link or a fence, so its whole passage is parsed.
    places = [place for place, character in enumerate(hit.text) if not character.isspace()]
    shown = "".join(hit.snippet.strip("…").split())
    first = "".join(hit.text.split()).find(shown)
    if first < 0 or not shown:
        return ""
    text = readable(hit.text, places[first], places[first + len(shown) - 1] + 1)
    before, after = "…" * hit.snippet.startswith("…"), "…" * hit.snippet.endswith("…")
    return text and before + text + after


def _starts_in_code(snapshot: Snapshot, hit: Hit) -> bool:
    if hit.passage == 1:
        return False
    first = snapshot.documents.passages_of(number_of(snapshot, hit.id)).start
    before = "".join(snapshot.passages.texts.part(first, first + hit.passage - 1))
    return len(_FENCE.findall(f"\n{before}")) % 2 == 1


def readable_summary(index: Index, id: str) -> dict[str, Any]:
    """Return a summary's sentences, each with its offset in the document's text."""
    sentences = index.summary(id)
    with index.collection() as collection:
        snapshot = collection.snapshot
        number = number_of(snapshot, id)
        path = Provenance.of(snapshot, int(snapshot.documents.files[number])).path
        document = snapshot.document(number)

    def shown(start: int, sentence: str) -> str:
        parts = [section.part for section in document.sections if section.start <= start]
        if not is_markdown((parts and parts[-1]) or path):
            return sentence
        # Emphasis or a link may span sentences, so the whole paragraph is parsed.
        before = document.text[max(start - _CONTEXT, 0) : start].rpartition("\n\n")[2]
        stop = start + len(sentence)
        after = document.text[stop : stop + _CONTEXT].partition("\n\n")[0]
        before = before.lstrip()  # or an indented paragraph of a list would be taken for code
        span = len(before), len(before) + len(sentence)
        return readable(before + sentence + after, *span) or sentence

    return {"sentences": [{"start": s.start, "text": shown(s.start, s)} for s in sentences]}


def readable(source: str, start: int, stop: int) -> str:
    """Return, on one line, the text that a span of some Markdown shows."""
    # Only a mark knows its offset in the source, so everything is marked.
    tree = Renderer(source, 0, lambda text: [(0, len(text))], lambda _: None).blocks()
    blocks = [""]
    for piece in _pieces(tree, start, stop):
        if piece is None:
            blocks.append("")
        else:
            blocks[-1] += piece
    line = ""
    for block in filter(str.strip, blocks):
        line += " " if not line or line.endswith(_PUNCTUATION) else _SEPARATOR
        line += block.strip()
    return " ".join(line.split())


def _pieces(nodes: list[Node], start: int, stop: int) -> Iterator[str | None]:
    """Yield the text within a span, and None where a block starts."""
    for each in nodes:
        if isinstance(each, str) or each["tag"] == "br":  # a line's end, or a task's box
            yield " "
        elif each["tag"] == "mark":
            yield each["children"][0][max(start - each["at"], 0) : max(stop - each["at"], 0)]
        else:
            is_title = "is_title" in each
            yield from [None] * (is_title or each["tag"] in _BLOCKS)
            yield from _pieces(each["children"], start, stop)
            yield from [None] * is_title
