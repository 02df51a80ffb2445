"""What lies on top of the pages: comments, the values of a form's fields, and attachments."""

import ctypes
import html
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

import pypdfium2 as pdfium
from pypdfium2 import raw

from lsi.readers.formats.package import outermost, parse_xml
from lsi.readers.formats.pdf.pages import Page
from lsi.readers.source import Member

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TEXT_FIELDS = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)
_TAG = re.compile(r"<[^<>]*>")
# XFA keeps pictures among its values, in Base64.
_PICTURE = re.compile(r"[\w+/\n]{200}")


def load_form(pdf: pdfium.PdfDocument) -> None:
    """Call this before any page is loaded."""
    # pypdfium2 would advise the user to install a build that can draw XFA.
    logger = logging.getLogger("pypdfium2")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        pdf.init_forms()
    finally:
        logger.setLevel(level)


def add_to(page: Page, pdf: pdfium.PdfDocument, drawn: pdfium.PdfPage) -> None:
    """Give a page its comments, the values of its fields, and the files that are pinned to it."""
    texts = []
    for index in range(raw.FPDFPage_GetAnnotCount(drawn)):
        annotation = raw.FPDFPage_GetAnnot(drawn, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            is_field = kind == raw.FPDF_ANNOT_WIDGET
            texts.append(_value(pdf, annotation) if is_field else _comment(annotation))
            if file := raw.FPDFAnnot_GetFileAttachment(annotation):
                page.attached += _member(pdfium.PdfAttachment(file, pdf))
        raw.FPDFPage_CloseAnnot(annotation)
    page.remarks = ["\n".join(text.splitlines()) for text in dict.fromkeys(texts) if text]


def attachments(pdf: pdfium.PdfDocument) -> Iterator[Member]:
    """The files in the attachments panel, which are all that a portfolio has."""
    for index in range(pdf.count_attachments()):
        with suppress(pdfium.PdfiumError):
            yield from _member(pdf.get_attachment(index))


def _member(file: pdfium.PdfAttachment) -> Iterator[Member]:
    with suppress(pdfium.PdfiumError):  # It only points at a file elsewhere.
        if not (name := file.get_name()).endswith(".joboptions"):  # Distiller's own settings.
            yield Member.of(name, bytes(file.get_data()))


def xfa_text(pdf: pdfium.PdfDocument) -> Iterator[str]:
    """The labels and values of a form that Acrobat lays out from XML, in place of its pages."""
    if pdf.get_formtype() != raw.FORMTYPE_XFA_FULL:
        return
    packets = []
    for index in range(raw.FPDF_GetXFAPacketCount(pdf)):
        length = ctypes.c_ulong()
        raw.FPDF_GetXFAPacketContent(pdf, index, None, 0, length)
        packet = ctypes.create_string_buffer(length.value)
        raw.FPDF_GetXFAPacketContent(pdf, index, packet, length, length)
        packets.append(packet.raw)
    with suppress(ParseError):  # The page that stands in for the form is still read.
        for element in outermost(parse_xml(b"".join(packets)), "caption", "draw", "data"):
            for shown in [element] if element.tag == "data" else element.iterfind("value"):
                yield " ".join(text for text in shown.itertext() if not _PICTURE.search(text))


def _comment(annotation: Any) -> str:
    get = partial(raw.FPDFAnnot_GetStringValue, annotation)
    return _string(get, b"Contents") or html.unescape(_TAG.sub(" ", _string(get, b"RC")))


def _value(pdf: pdfium.PdfDocument, widget: Any) -> str:
    """What a field shows. Its value may be its parent's, or the code of one of its options."""
    if not (form := pdf.formenv):
        is_text = _string(raw.FPDFAnnot_GetStringValue, widget, b"FT") in ("Tx", "Ch")
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V") if is_text else ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    flags = raw.FPDFAnnot_GetFormFieldFlags(form, widget)
    if kind not in _TEXT_FIELDS or flags & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, widget, option)
        for option in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, option)
    ]
    return "\n".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions twice: for the length of a string, and for the string."""
    length = get(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (length // 2))()
    get(*arguments, buffer, length)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
