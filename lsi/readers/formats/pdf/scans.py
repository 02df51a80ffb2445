"""Pages as pictures, for OCR."""

import math
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from xxhash import xxh3_128

from lsi.readers import limits
from lsi.readers.formats.pdf.pages import GARBLED, NO_TEXT, Line, Page
from lsi.readers.ocr import OCR_FAILED

if TYPE_CHECKING:
    from PIL.Image import Image

# Pictures of fewer bytes than this are plain colours, which many pages may share.
FEW_BYTES = 2000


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
                page.problem = OCR_FAILED if text is None else "OCR finds no text"
    return unread


def digest(page: pdfium.PdfPage) -> str:
    """Hash what a page draws, as a key for the OCR cache. Comments do not change it."""
    content = xxh3_128(page.get_textpage().get_text_range().encode(errors="replace"))
    picture_bytes = 0
    for drawn in page.get_objects():
        content.update(repr([round(edge) for edge in drawn.get_bounds()]).encode())
        if drawn.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            content.update(data := bytes(drawn.get_data()))
            picture_bytes += len(data)
    if picture_bytes < FEW_BYTES:  # Its content is in a mask, a font or vector outlines.
        small = page.render(grayscale=True, draw_annots=False, scale=_scale(page) / 3)
        content.update(bytes(small.buffer))
    return content.hexdigest()


def picture(page: pdfium.PdfPage) -> "Image":
    shown: Image = page.render(scale=_scale(page), draw_annots=False).to_pil().convert("RGB")
    return shown


def _scale(page: pdfium.PdfPage) -> float:
    width, height = page.get_size()
    return math.sqrt(limits.OCR_PIXELS / (width * height))
