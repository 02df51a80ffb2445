"""One page's lines, with what the rest of the reader needs to know of their type and place."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from statistics import mode
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from lsi.readers.formats.pdf import garbled, words
from lsi.readers.formats.pdf.glyphs import Glyphs, sample
from lsi.readers.source import Member

# This many lines at each end of a page may be a running header or footer.
EDGE_LINES = 3
# A line of fewer characters may be a heading even on a page of short lines.
SHORT_HEADING = 45
# A page with more than this share of garbled characters is reported.
GARBLED_SHARE = 0.2
# A scan may bear a stamp, such as a page number or the scanner's name, of this many characters.
STAMP_CHARACTERS = 50

NO_TEXT = "no text; a scan needs OCR: index with --ocr"
GARBLED = "garbled text, from a font with no Unicode map: index with --ocr"

_HEADING = re.compile(r"(?:[\dA-Z][\d.IVX]* )?[^\Wa-z\d_](?:\w\w|\w? \w\w|\w$)")
_LETTER = re.compile(r"[^\W\d_]")
# TeX's bitmap fonts give their ligatures as these control codes.
_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_LIGATURES |= {"\x0b": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl"}
_CONTROL = re.compile(r"[\0\1\3-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")


class Type(NamedTuple):
    size: float
    is_bold: bool


@dataclass(slots=True)
class Line:
    """`type` is known only for what might be a heading, and `baseline` only at a page's edges."""

    text: str
    type: Type | None = None
    baseline: float | None = None
    # The depth of the heading that this line is, from 1.
    level: int = 0


@dataclass
class Page:
    """`problem` says why text that a person sees is missing."""

    lines: list[Line] = field(default_factory=list)
    body_size: float = 0
    problem: str = ""
    remarks: list[str] = field(default_factory=list)
    attached: list[Member] = field(default_factory=list)

    @property
    def longest_line(self) -> int:
        """In characters, as printed: PDFium joins two lines at a hyphen."""
        text = "\ufffe".join([line.text for line in self.lines])
        return max(map(len, text.split("\ufffe")))


class PageReader:
    """Reads the pages of one file, in order."""

    def __init__(self, finds_headings: bool) -> None:
        self._finds_headings = finds_headings
        self._gaps = words.GapFinder()
        self._is_before_text = True

    def read(self, page: pdfium.PdfPage) -> Page:
        with closing(Glyphs(page)) as glyphs:
            return self._read(page, glyphs)

    def _read(self, page: pdfium.PdfPage, glyphs: Glyphs) -> Page:
        length = len("".join(glyphs.text.split())) if len(glyphs.text) < 200 else len(glyphs.text)
        codes = garbled.unreadable(glyphs)
        problem = GARBLED if len(codes) > GARBLED_SHARE * length else ""
        if not problem and length < STAMP_CHARACTERS and _shows_more(page, has_text=length > 0):
            problem = NO_TEXT
        edits = self._gaps.edits(glyphs) | words.spaced_letters(glyphs)
        edits |= words.note_marks(glyphs) | words.loose_accents(glyphs)
        edits |= dict(_controls(glyphs.text)) | dict.fromkeys(codes, " ")
        lines = list(_lines(glyphs.text, edits))
        for start, printed, line in (*lines[:EDGE_LINES], *lines[-EDGE_LINES:]):
            line.baseline = glyphs.baseline(start + len(printed) - len(printed.lstrip()))
        body_size = self._add_types(glyphs, lines) if lines else 0
        return Page([line for _, _, line in lines], body_size, problem)

    def _add_types(self, glyphs: Glyphs, lines: list[tuple[int, str, Line]]) -> float:
        """Give the lines that may be a title or heading their type. Return the size of the rest."""
        is_title_page, self._is_before_text = self._is_before_text, False
        sizes = [glyphs.size(at) for at in sample(len(glyphs.text), 5) if glyphs.text[at].isalnum()]
        body_size = mode(sizes) if sizes else 0
        # Larger type leaves room for fewer characters than a line of the text has.
        usual = sorted(len(line) for _, line, _ in lines)[len(lines) * 3 // 4]
        short, goes_on = max(0.85 * usual, SHORT_HEADING), False
        for start, printed, line in lines if is_title_page or self._finds_headings else ():
            is_short = len(printed) < short and not line.text[0].islower()
            may_be_title = is_title_page and (is_short or start < 200)
            if goes_on or may_be_title or _may_be_heading(line.text, is_short):
                line.type = _type_of(glyphs, start, printed, body_size)
            goes_on = line.type is not None and line.type > (body_size, False)
        return body_size


def _lines(text: str, edits: dict[int, str]) -> Iterator[tuple[int, str, Line]]:
    """Each line that has text: where it starts, what PDFium gave, and what the edits make of it."""
    pieces: list[str] = []
    start = 0
    for index in sorted(edits):
        if text[index] != "\n":
            pieces += text[start:index], edits[index]
            start = index + 1
    edited = "".join([*pieces, text[start:]])
    if not edited.isascii():  # Join surrogate pairs, which PDFium gives as two characters.
        edited = edited.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    start = 0
    for printed, line in zip(text.split("\n"), edited.split("\n"), strict=True):
        if line := line.strip():
            yield start, printed, Line(" ".join(line.split()) if "  " in line else line)
        start += len(printed) + 1


def _controls(text: str) -> Iterator[tuple[int, str]]:
    for control in _CONTROL.finditer(text):
        at = control.start()
        is_in_word = any(text[near : near + 1].islower() for near in (at - 1, at + 1))
        yield at, _LIGATURES.get(control[0], " ") if is_in_word else " "


def _may_be_heading(text: str, is_short: bool) -> bool:
    return (is_short or text[0].isdigit()) and text[-1] not in ".,;" and bool(_HEADING.match(text))


def _type_of(glyphs: Glyphs, start: int, line: str, body_size: float) -> Type | None:
    """The lesser type of a line's first and last letters, so that a drop cap does not count."""
    if not (first := _LETTER.search(line)):
        return None
    size, is_bold = glyphs.size(start + first.start()), glyphs.is_bold(start + first.start())
    if (size > body_size or is_bold) and (last := _LETTER.search(line[::-1])):
        end = start + len(line) - last.end()
        return Type(min(size, glyphs.size(end)), is_bold and glyphs.is_bold(end))
    return Type(size, is_bold)


def _shows_more(page: pdfium.PdfPage, has_text: bool) -> bool:
    """Whether a page is not blank or, if it has a little text, is mostly a picture."""
    if not has_text:
        return any(drawn.type != raw.FPDF_PAGEOBJ_TEXT for drawn in page.get_objects(max_depth=1))
    area = 0.0
    for drawn in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = drawn.get_bounds()
        area += (right - left) * (top - bottom)
    return bool(2 * area > page.get_width() * page.get_height())
