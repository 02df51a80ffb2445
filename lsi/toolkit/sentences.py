"""Where a document's sentences start and end."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lsi.document import Document

# Text with no punctuation, such as a transcript, is cut into runs of at most this many characters.
_LONGEST = 1000
# A line shorter than _WRAPPED characters was ended by its writer, and so ends a sentence. If the
# next line starts in lower case, it must be shorter than _NARROWEST.
_WRAPPED, _NARROWEST = 45, 20

_MARKER = r"(?:[-*+•>]|#{1,6}|\d{1,3}[.)])[ \t]+"
_OPENING = re.compile(rf"\s*(?:{_MARKER})*")
_NEW_BLOCK = re.compile(rf"[ \t\r]*(?:\n|\||```|~~~|(?!>){_MARKER})")
_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_CLOSERS = "\"'”’»)]*_」』"
_STOPS = ".!?…।؟。！？"
_END = re.compile(rf"[{_STOPS}][{re.escape(_CLOSERS)}]{{0,3}}(?=\s)|[。！？][」』”]?|\n")
_NEXT = re.compile(r"\s*(\S?)")
_ABBREVIATION = re.compile(
    r"(?<![^\s(])(?:[A-Z]|(?:[^\W\d]\.)+[^\W\d]|Mrs?|Ms|Dr|Prof|St|Jr|Figs?|Eq|Nr|[Vv]ol|pp?"
    r"|al|vs|cf|ca|approx|bzw|vgl)\Z"
)
# These are words too, and so are abbreviations only before a number, as in "no. 213".
_BEFORE_NUMBER = re.compile(r"\b(?:nos?|art|sec|ch|para|figs?|eqs?|ref)\.(?=\s+\d)", re.I)
_PIECE = re.compile(rf"\S(?:.{{0,{_LONGEST - 2}}}\S)?(?!\S)|\S{{1,{_LONGEST}}}", re.DOTALL)


class Span(NamedTuple):
    """Headings, code, table rows and other fragments are not prose."""

    start: int
    stop: int
    is_prose: bool


def sentences(document: Document) -> list[Span]:
    text = document.text
    # A sentence may run on to the next page, but not into a heading or out of one.
    cuts = {0, len(text)}
    for start, heading, *_ in document.sections:
        if heading and text.startswith(f"{heading}\n", start):
            cuts |= {start, start + len(heading)}
    code = {match.span() for match in _FENCED.finditer(text)}
    cuts |= {edge for span in code for edge in span} | set(_ends(text))
    spans, code_stops, code_stop = [], dict(code), 0
    for start, stop in pairwise(sorted(cuts)):
        code_stop = code_stops.get(start, code_stop)
        opening = _OPENING.match(text, start, stop)
        assert opening
        may_be_prose = start >= code_stop and "#" not in opening[0]
        for piece in _PIECE.finditer(text, opening.end(), stop):
            if any(map(str.isalnum, piece[0])):
                is_whole = piece[0].rstrip(_CLOSERS).endswith(tuple(_STOPS))
                spans.append(Span(*piece.span(), may_be_prose and is_whole))
    return spans


def _ends(text: str) -> Iterator[int]:
    has_capitals, line = not text.islower(), 0
    before_numbers = {match.end() for match in _BEFORE_NUMBER.finditer(text)}
    for match in _END.finditer(text):
        start, stop = match.span()
        if match[0] == "\n":
            is_short = start - line < (_NARROWEST if text[stop : stop + 1].islower() else _WRAPPED)
            if is_short or text[line] in "#|" or _NEW_BLOCK.match(text, stop):
                yield stop
            line = stop
        elif text[start] != ".":
            yield stop
        elif not (stop in before_numbers or _ABBREVIATION.search(text, max(start - 12, 0), start)):
            following = _NEXT.match(text, stop)
            is_item_number = start - line < 8 and text[line:start].strip().isdigit()
            if not (is_item_number or (has_capitals and following and following[1].islower())):
                yield stop
