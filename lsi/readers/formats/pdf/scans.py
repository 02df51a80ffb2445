"""Pages as pictures, for OCR."""

from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from xxhash import xxh3_128

from lsi.readers import limits
from lsi.readers.formats.pdf.pages import GARBLED, NO_TEXT, Line, Page

if TYPE_CHECKING:
    from PIL.Image import Image


def fill_in(
    pdf: pdfium.PdfDocument, pages: list[Page], recognised: Mapping[str, str | None]
) -> dict[str, int]:
    """Give the pages without usable text what OCR has read. Return those that it has yet to."""
    unread = {}
    for index, page in enumerate(pages):
        if page.problem in (NO_TEXT, GARBLED):
            with closing(pdf[index]) as drawn:
                key = digest(drawn)
            if key not in recognised:
                unread[key] = index
            elif text := recognised[key]:
                page.lines, page.problem = [Line(line) for line in text.split("\n") if line], ""
            else:
                page.problem = (
                    "damaged, or too much for OCR" if text is None else "OCR finds no text"
                )
    return unread


def digest(page: pdfium.PdfPage) -> str:
    """Know a page by what it draws, in any file and under any comments, without drawing it."""
    content = xxh3_128(page.get_textpage().get_text_range().encode(errors="replace"))
    for drawn in page.get_objects():
        content.update(repr([round(edge) for edge in drawn.get_bounds()]).encode())
        if drawn.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            content.update(bytes(drawn.get_data()))
    return content.hexdigest()


def picture(page: pdfium.PdfPage) -> "Image":
    width, height = page.get_size()
    scale = (limits.OCR_PIXELS / (width * height)) ** 0.5
    shown: Image = page.render(scale=scale, draw_annots=False).to_pil().convert("RGB")
    return shown
