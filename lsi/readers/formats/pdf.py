"""PDF, page by page, with its bookmarks as headings."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2 as pdfium

from lsi.readers.formats.outline import Outline
from lsi.readers.source import Item, Source, Unreadable

# A sentence that ends before this share of the page's longest line also ends its paragraph.
SHORT_LINE = 0.8
# A first or last line is a running header or footer if it recurs on this many pages.
RUNNING_PAGES = 3
# Printed page numbers lag behind the true ones by fewer pages than this.
FRONT_PAGES = 30

# PDFium joins the lines at a hyphen that ends one, and leaves one of these marks in its place.
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe]\n?|\n?\xad\n|(?<=[^\W\d])-\n(?=[^\W\dA-Z])")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*)\x02(\w*)")
_COMPOUND = re.compile(r"(?<!\w)\w+-\w+")
_PAGE_NUMBER = re.compile(r"(?<!\S)(?<!of )(?<!/ )\d{1,4}(?![^\s/])")


def read(source: Source) -> Iterator[Item]:
    with closing(_open(source)) as pdf:
        pages = [_page_lines(pdf, index) for index in range(len(pdf))]
        headings = _bookmarks(pdf)
        title, author = (_metadata(pdf, key) for key in ("Title", "Author"))
    if not any(pages):
        raise Unreadable("no text: a scanned PDF needs OCR, for example with ocrmypdf")

    texts = _rejoin([_paragraphs(lines) for lines in _without_running_lines(pages)])
    outline = Outline()
    heading = ""
    for index, text in enumerate(texts):
        starting = headings.get(index, [heading])
        outline.page(index + 1, starting[0])
        outline.paragraph(text)
        heading = starting[-1]
    yield outline.document(title, {"author": author})


def _open(source: Source) -> pdfium.PdfDocument:
    # PDFium reads a plain file piecemeal, so that one full of pictures may be of any size.
    is_file = source.path.lower().endswith(".pdf") and os.path.isfile(source.path)
    content = source.path if is_file else source.data()
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        reason = "locked with a password" if is_locked else "damaged, cut off, or not a PDF"
        raise Unreadable(reason) from None


def _page_lines(pdf: pdfium.PdfDocument, index: int) -> list[str]:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
        return list(filter(None, map(str.strip, text.get_text_range().splitlines())))


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _bookmarks(pdf: pdfium.PdfDocument) -> dict[int, list[str]]:
    """The titles of the bookmarks that point at each page."""
    titles: dict[int, list[str]] = {}
    for bookmark in pdf.get_toc():
        if destination := bookmark.get_dest():
            with suppress(UnicodeDecodeError):
                title = bookmark.get_title()
                titles.setdefault(destination.get_index(), []).append(title)
    return titles


def _without_running_lines(pages: list[list[str]]) -> Iterator[list[str]]:
    """Keep a running header or footer only where it first appears."""
    edges = [
        {place: _unnumbered(lines[place], page) for place in (0, len(lines) - 1) if len(lines) > 2}
        for page, lines in enumerate(pages, 1)
    ]
    counts = Counter(line for edge in edges for line in set(edge.values()))
    seen: set[str] = set()
    for lines, edge in zip(pages, edges, strict=True):
        yield [line for place, line in enumerate(lines) if edge.get(place) not in seen]
        seen.update(line for line in edge.values() if counts[line] >= RUNNING_PAGES)


def _unnumbered(line: str, page: int) -> str:
    """Take out the numbers that may be the page's own."""
    return _PAGE_NUMBER.sub(lambda n: "" if 0 <= page - int(n[0]) < FRONT_PAGES else n[0], line)


def _paragraphs(lines: list[str]) -> str:
    short = SHORT_LINE * max(
        (len(part) for line in lines for part in line.split("\ufffe")), default=0
    )
    return "\n".join(
        f"{line}\n" if line[-1] in ".!?:。" and len(line.rpartition("\ufffe")[2]) < short else line
        for line in lines
    )


def _rejoin(pages: list[str]) -> list[str]:
    """Mend words that a line end broke. One keeps its hyphen if it has it elsewhere too."""
    compounds = {word.lower() for text in pages for word in _COMPOUND.findall(text)}

    def mend(match: re.Match[str]) -> str:
        hyphenated = f"{match[1]}-{match[2]}"
        is_compound = hyphenated.lower() in compounds or not match[2][:1].islower()
        return hyphenated if is_compound and not hyphenated.isupper() else match[1] + match[2]

    return [_BROKEN_WORD.sub(mend, _LINE_END_HYPHEN.sub("\x02", text)) for text in pages]
