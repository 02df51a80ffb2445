"""What the page's reader shows of a document: its formatted text, its outline and its matches."""

import posixpath
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any
from urllib.parse import unquote

import numpy as np

from lsi import Document, Index
from lsi.document import Section
from lsi.hits import snippets
from lsi.hits.describe import Provenance, matched_spellings
from lsi.hits.excerpts import number_of
from lsi.hits.search import read as read_query
from lsi.options import Options
from lsi.readers.registry import suffix_of
from lsi.store.collection import Collection
from lsi.web.blocks import Matcher, Node, marked, matcher_of, node, paragraphs
from lsi.web.markdown import Renderer, is_markdown

# A longer document is sent in parts of about this many characters, to keep a browser quick.
_PART = 400_000
_LONGEST_OUTLINE = 2000
# Formats whose lines end where a page or an editor wrapped them. Other files of lines are code.
_WRAPPED = "pdf", "txt", "text", "rst", "rest", "tex", "eml", "mbox", "mbx", "msg", ""


def read(
    index: Index, id: str, q: str = "", passage: int = 1, at: int | None = None, **options: Any
) -> dict[str, Any]:
    """Return the part of a document that holds a passage, or the offset `at`.

    `earlier_match` and `later_match` are the nearest passages with a match in other parts.
    """
    with index.collection() as collection:
        snapshot = collection.snapshot
        number = number_of(snapshot, id)
        document = snapshot.document(number)
        origin = Provenance.of(snapshot, int(snapshot.documents.files[number]))
        passages = np.array(snapshot.documents.passages_of(number))
        bounds = [*snapshot.passages.starts[passages].tolist(), len(document.text)]
        query = read_query(collection, q, Options(**options))
        each = matched_spellings(collection, passages, [query.marked], [len(passages)])
        spellings = {spelling: weight for held in each for spelling, weight in held.items()}
        matching = [place for place, held in enumerate(each) if held]
        place = min(max(passage, 1), len(passages)) - 1
        if at is None:
            text = document.text[bounds[place] : bounds[place + 1]]
            at = bounds[place] + snippets.snippet(text, spellings).anchor
        at = min(max(at, 0), len(document.text))
        start, stop = _part_around(bounds, at)
        earlier = [place + 1 for place in matching if bounds[place] < start]
        later = [place + 1 for place in matching if bounds[place] >= stop]
        matcher = matcher_of(spellings)
        blocks = _blocks(collection, document, origin.path, range(start, stop), matcher)
        page_starts = _firsts(document.sections, "part", "page")
        return {
            "id": document.id,
            "title": snapshot.documents.shown_titles(np.array([number]))[0],
            "path": origin.path,
            "stale": origin.stale,
            "row": document.row,
            "fields": origin.fields(document.fields),
            "words": list(map(collection.spelling, query.terms)),
            "at": at,
            "passage_stop": bounds[place + 1],
            "start": start,
            "stop": stop,
            "length": len(document.text),
            "earlier_match": max(earlier, default=None),
            "later_match": min(later, default=None),
            "blocks": _without_title(blocks, document) if start == 0 else blocks,
            "outline": _outline(document)[:_LONGEST_OUTLINE],
            "pages": [(section.page, section.start) for section in page_starts if section.page],
        }


def _part_around(bounds: list[int], at: int) -> tuple[int, int]:
    """Return the bounds of the part that holds `at`. Parts are fixed runs of whole passages."""
    starts = [next(run) for _, run in groupby(bounds[:-1], lambda start: start // _PART)]
    place = max(bisect_right(starts, at), 1)
    return starts[place - 1], [*starts, bounds[-1]][place]


def _blocks(
    collection: Collection, document: Document, path: str, span: range, matcher: Matcher
) -> list[Node]:
    """Format each member of the document, such as a mail and its attachments, by its own type."""
    sections = document.sections or (Section(0),)
    blocks: list[Node] = []
    pieces = zip(sections, [*(s.start for s in sections[1:]), len(document.text)], strict=True)
    for member, run in groupby(pieces, lambda piece: piece[0].part):
        shown = [
            (s, min(end, span.stop)) for s, end in run if s.start < span.stop and end > span.start
        ]
        if not shown:
            continue
        first = shown[0][0]
        start, suffix = max(first.start, span.start), suffix_of(member or path)
        text = document.text[start : shown[-1][1]]
        if member:
            blocks.append(node("header", [member], at=start))
        if is_markdown(member or path):
            blocks += Renderer(text, start, matcher, partial(_linked, collection, path)).blocks()
        elif first.line and not document.row and suffix not in _WRAPPED:
            blocks.append(node("pre", marked(text, start, matcher), at=start))
        else:
            is_wrapped = bool(path) and suffix in _WRAPPED
            blocks += _prose(document.text, shown, start, matcher, is_wrapped)
    return blocks


def _prose(
    text: str, sections: list[tuple[Section, int]], start: int, matcher: Matcher, is_wrapped: bool
) -> Iterator[Node]:
    page = 0
    for section, end in sections:
        at = max(section.start, start)
        if section.page != page:
            page = section.page
            yield node("header", [f"Page {page}"], at=at)
        heading = section.heading
        if heading and f"{text[at:end]}\n".startswith(f"{heading}\n"):
            yield node(f"h{min(section.level or 2, 6)}", marked(heading, at, matcher), at=at)
            at += len(heading)
        yield from paragraphs(text[at:end], at, matcher, is_wrapped)


def _without_title(blocks: list[Node], document: Document) -> list[Node]:
    """The page shows the title itself, so an opening line that only repeats it goes."""
    for place, block in enumerate(blocks[:2]):
        if _text_of(block).strip() == document.title:
            return blocks[:place] + blocks[place + 1 :]
    return blocks


def _text_of(block: Node) -> str:
    return block if isinstance(block, str) else "".join(map(_text_of, block["children"]))


def _linked(collection: Collection, path: str, target: str) -> str | None:
    """Return the id of the document that a relative link leads to, if it is in the index."""
    name = unquote(target.partition("#")[0])
    id = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
    return id if collection.snapshot.documents.ids.find(id) is not None else None


def _outline(document: Document) -> list[dict[str, Any]]:
    return [
        {"heading": section.heading or section.part, "level": section.level, "at": section.start}
        for section in _firsts(document.sections, "part", "heading")
        if (section.heading or section.part)
        and (section.start or section.heading != document.title)
    ]


def _firsts(sections: tuple[Section, ...], *names: str) -> list[Section]:
    """Keep the first of each run of sections that agree in some attributes."""
    runs = groupby(sections, lambda section: [getattr(section, name) for name in names])
    return [next(run) for _, run in runs]
