"""PDF, page by page, on PDFium.

`pages` turns each page's glyphs into lines, with words repaired and garbled text left out. From all
the lines, `margins` drops running headers and `headings` marks titles. The rest become paragraphs.
"""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium

from lsi.readers.formats.outline import Outline
from lsi.readers.formats.pdf import annotations, headings, scans
from lsi.readers.formats.pdf.headings import Bookmark
from lsi.readers.formats.pdf.margins import remove_running_lines
from lsi.readers.formats.pdf.pages import NO_TEXT, Page, PageReader
from lsi.readers.source import Empty, Item, Member, Scans, Source, Unreadable, locked

# A sentence that ends before this share of the page's longest line also ends its paragraph.
SHORT_LINE = 0.8
LISTED_RANGES = 8

# PDFium joins the lines at a hyphen that ends one, and leaves one of these marks in its place.
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe]\n?|\xad\n|-\n(?<=[^\W\d]-\n)(?=[^\W\dA-Z])")
_BROKEN_WORD = re.compile(r"\x02(\w*)")
_NOT_WORD = re.compile(r"\W")
_COMPOUND = re.compile(r"-(?<=\w-)\w+")


def read(source: Source) -> Iterator[Item | Member | Scans]:
    data = b"" if _is_plain_file(source) else source.data()
    with closing(_open(source, data)) as pdf:
        form = list(annotations.xfa_text(pdf))
        annotations.load_form(pdf)
        bookmarks = headings.bookmarks(pdf)
        pages = list(_pages(pdf, PageReader(finds_headings=not bookmarks)))
        if source.options.ocr and (unread := scans.fill_in(pdf, pages, source.recognised)):
            yield Scans.of(source, data, render, unread)
            return
        attached = [*annotations.attachments(pdf), *(m for page in pages for m in page.attached)]
        declared, author = (_metadata(pdf, key) for key in ("Title", "Author"))
    if pages:
        pages[0].remarks += form
    problems = _problems(pages)
    if any(page.lines or page.remarks for page in pages):
        title = headings.title(declared, pages)
        remove_running_lines(pages)
        if not bookmarks:
            headings.mark_by_type(pages)
        headings.mark_references(pages)
        yield _outline(pages, bookmarks).document(title, {"author": author})
    elif not attached:
        reasons = "; ".join(map(": ".join, problems))
        raise Empty(reasons or ("no text" if source.options.ocr else NO_TEXT))
    for part, reason in problems:
        yield source.bad_part(part, reason)
    yield from attached


def render(source: Source, index: int) -> tuple[str, Any]:
    with closing(_open(source, source.data())) as pdf, closing(pdf[index]) as page:
        return scans.digest(page), scans.picture(page)


def _is_plain_file(source: Source) -> bool:
    """Whether PDFium can open the path itself. It reads on demand, so no size limit applies."""
    return source.path.lower().endswith(".pdf") and os.path.isfile(source.path)


def _open(source: Source, data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.path if _is_plain_file(source) else data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise (locked() if is_locked else Unreadable("damaged, cut off, or not a PDF")) from None


def _pages(pdf: pdfium.PdfDocument, reader: PageReader) -> Iterator[Page]:
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as drawn:
                page = reader.read(drawn)
                annotations.add_to(page, pdf, drawn)
        except pdfium.PdfiumError:
            page = Page(problem="damaged")
        yield page


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _problems(pages: list[Page]) -> list[tuple[str, str]]:
    """For each reason, the pages that it holds for: `4 pages (2-4, 9)`."""
    numbers: dict[str, list[int]] = {}
    for number, page in enumerate(pages, 1):
        if page.problem:
            numbers.setdefault(page.problem, []).append(number)
    return [(_name_pages(found), reason) for reason, found in numbers.items()]


def _name_pages(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    listed = ", ".join(ranges[:LISTED_RANGES]) + (", …" if ranges[LISTED_RANGES:] else "")
    return f"{len(numbers)} pages ({listed})" if numbers[1:] else f"1 page ({listed})"


def _outline(pages: list[Page], bookmarks: dict[int, list[Bookmark]]) -> Outline:
    outline, current = Outline(), Bookmark("", 0)
    mend = _Hyphens(pages).mend
    for index, page in enumerate(pages):
        marks = bookmarks.get(index, [])
        unprinted = headings.mark_bookmarked(page, marks)
        # A bookmark that is not printed is taken to start the page, or else to end it.
        if unprinted and unprinted[0] is marks[0]:
            current = marks[0]
        outline.page(index + 1, *current)
        longest = page.longest_line
        for level, lines in groupby(page.lines, lambda line: line.level):
            if level:
                for line in lines:
                    current = Bookmark(mend(line.text), level)
                    outline.heading(*current)
            else:
                outline.paragraph(mend("\n".join(_ended(n.text, longest) for n in lines)))
        for remark in page.remarks:
            outline.paragraph(remark)
        if unprinted and unprinted[-1] is marks[-1] and len(marks) > 1:
            current = marks[-1]
    return outline


def _ended(line: str, longest: int) -> str:
    is_short = line[-1] in ".!?:。" and len(line.rpartition("\ufffe")[2]) < SHORT_LINE * longest
    return f"{line}\n" if is_short else line


class _Hyphens:
    """Rejoins words broken at a line end. The hyphen stays if the file has that compound too."""

    def __init__(self, pages: list[Page]) -> None:
        text = "\n".join([line.text for page in pages for line in page.lines]).lower()
        self._compounds = {_word_before(match) + match[0] for match in _COMPOUND.finditer(text)}

    def mend(self, text: str) -> str:
        return _BROKEN_WORD.sub(self._join, _LINE_END_HYPHEN.sub("\x02", text))

    def _join(self, match: re.Match[str]) -> str:
        hyphenated = f"{_word_before(match)}-{match[1]}"
        is_compound = not match[1][:1].islower() or hyphenated.lower() in self._compounds
        return f"-{match[1]}" if is_compound and not hyphenated.isupper() else match[1]


def _word_before(match: re.Match[str]) -> str:
    """Looking back from a hyphen is much quicker than looking for one after every word."""
    backwards = match.string[max(match.start() - 40, 0) : match.start()][::-1]
    return _NOT_WORD.split(backwards, maxsplit=1)[0][::-1]
