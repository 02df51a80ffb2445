"""A file's title and headings, from its bookmarks or else from its type."""

import re
from collections import Counter
from contextlib import suppress
from itertools import takewhile, zip_longest
from typing import NamedTuple

import pypdfium2 as pdfium

from lsi.readers.formats.outline import is_junk_title
from lsi.readers.formats.pdf.pages import Line, Page, Type

# Type is larger than the body's from this ratio.
LARGER = 1.12
TITLE_CHARACTERS = 250
# A heading's line of this length may have been too long for its column.
WRAPPED_CHARACTERS = range(25, 120)
# A title in the metadata is this file's if its first pages have this share of its words.
TITLE_WORDS = 0.75

_NUMBER = re.compile(r"(?:(?:\d{1,2}|[A-Z](?=\.))(?:\.\d{1,2})*\.?|[IVX]+\.)\s+(?=[^\Wa-z\d])")
_REFERENCES = re.compile(
    r"""(?:[\dIVX]{1,4}\.?\s*)?
    (?:r\ ?eferences(?:\ cited|\ and\ notes)?|bibliogra(?:phy|phie|f[ií]a)
      |(?:literature|works)\ cited|literatur(?:verzeichnis)?|références|refer[eê]ncias
      |(?:список\ )?литератур[аы]|参考文献):?""",
    re.VERBOSE | re.IGNORECASE,
)
_CONTENTS_ENTRY = re.compile(r"\. ?\. ?\.|\s\d+$")


class Bookmark(NamedTuple):
    title: str
    level: int


def bookmarks(pdf: pdfium.PdfDocument) -> dict[int, list[Bookmark]]:
    """The bookmarks that point at each page, by its index."""
    found: dict[int, list[Bookmark]] = {}
    for bookmark in pdf.get_toc():
        if destination := bookmark.get_dest():
            with suppress(UnicodeDecodeError):
                entry = Bookmark(bookmark.get_title(), bookmark.level + 1)
                found.setdefault(destination.get_index(), []).append(entry)
    return found


def mark_bookmarked(page: Page, marks: list[Bookmark]) -> list[Bookmark]:
    """Mark the lines that print these bookmarks' titles. Return those that are not printed."""
    lines: dict[str, Line] = {}
    endings = {mark.title.strip()[-1:].lower() for mark in marks}
    for line in page.lines if marks else ():
        if line.text[-1].lower() in endings:
            lines.setdefault(_name(line.text), line)
    for mark in marks:
        if printed := lines.get(_name(mark.title) or "none"):
            printed.level = mark.level
    return [mark for mark in marks if _name(mark.title) not in lines]


def mark_by_type(pages: list[Page]) -> None:
    """Mark what stands out from the text, if it has a number or a full line of text under it."""
    body = _body_size(pages)
    found: list[tuple[Line, float]] = []
    for page in pages:
        _join_wrapped(page, body)
        half = page.longest_line / 2
        for line, below in zip_longest(page.lines, page.lines[1:]):
            if line.type and _stands_out(line, body) and not _CONTENTS_ENTRY.search(line.text):
                has_text = below and len(below.text) > half and not _stands_out(below, body)
                if _NUMBER.match(line.text) or (has_text and len(_squash(line.text)) > 2):
                    found.append((line, line.type.size))
    sizes = sorted({size for _, size in found}, reverse=True)
    for line, size in found:
        number = _NUMBER.match(line.text)
        line.level = len(re.findall(r"\w+", number[0])) if number else sizes.index(size) + 1


def _join_wrapped(page: Page, body: float) -> None:
    lines = page.lines[:1]
    for line in page.lines[1:]:
        above = lines[-1]
        goes_on = line.type == above.type and not _NUMBER.match(line.text)
        if goes_on and _stands_out(above, body) and len(above.text) in WRAPPED_CHARACTERS:
            above.text += f" {line.text}"
        else:
            lines.append(line)
    page.lines = lines


def mark_references(pages: list[Page]) -> None:
    """A reference list is often set plainly and has no bookmark, but ranks below the text."""
    for page in pages:
        for line in page.lines:
            if _REFERENCES.fullmatch(line.text) and not line.text.islower():
                line.level = line.level or 1


def title(declared: str, pages: list[Page]) -> str:
    """The title in the metadata, unless it is missing or another document's."""
    printed = _printed_title(pages)
    if is_junk_title(declared):
        return printed
    if len(printed.split()) < 2 and printed.isascii():
        return declared
    opening = _squash(" ".join(line.text for page in pages[:2] for line in page.lines))
    words = re.findall(r"\w+", declared.casefold())
    is_own = sum(word in opening for word in words) >= TITLE_WORDS * len(words)
    return declared if is_own else printed


def _printed_title(pages: list[Page]) -> str:
    """The first run of lines in the largest type of the first page that has any text."""
    lines = next((page.lines for page in pages if page.lines), [])
    typed = [(n, line.type) for n, line in enumerate(lines) if line.type and _squash(line.text)[2:]]
    start, type = max(typed, key=lambda found: found[1], default=(0, Type(0, False)))
    is_large = type.size >= LARGER * _body_size(pages)
    if not is_large and not (type.is_bold and start == 0):
        return ""

    def goes_on(line: Line) -> bool:
        is_as_large = line.type is not None and line.type.size > 0.97 * type.size
        return line.type == type or (is_large and is_as_large)

    text = re.sub("[\x02\ufffe]", "-", " ".join(n.text for n in takewhile(goes_on, lines[start:])))
    is_section = _NUMBER.match(text) and text[0].isdigit()
    return "" if len(text) > TITLE_CHARACTERS or is_section else text.rstrip(" *∗†‡")


def _stands_out(line: Line, body: float) -> bool:
    """Whether a line is larger than the text, or as large, bold and numbered."""
    size, is_bold = line.type or (0, False)
    is_bold_and_full_size = is_bold and size > body / LARGER
    return size >= LARGER * body or bool(is_bold_and_full_size and _NUMBER.match(line.text))


def _body_size(pages: list[Page]) -> float:
    sizes: Counter[float] = Counter()
    for page in pages:
        sizes[page.body_size] += len(page.lines) * bool(page.body_size)
    return max(sizes, key=sizes.__getitem__, default=0) or float("inf")


def _name(heading: str) -> str:
    """A heading without its number, which only one of a page and a bookmark may show."""
    number = _NUMBER.match(heading)
    return _squash(heading[number.end() if number else 0 :])


def _squash(text: str) -> str:
    """A text's letters and digits, by which it is known in any case and spacing."""
    return re.sub(r"\W+", "", text.casefold())
