"""A page's characters, with their places and type."""

import ctypes
import re
from itertools import repeat
from math import hypot
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_UNSPACED = re.compile("[\u2e80-\ud7ff]")
_BOLD = re.compile(rb"bold|black|demi|medi|bx|-bd", re.IGNORECASE)
_FontName = ctypes.c_char * 128


def _unchecked(function: Any) -> Any:
    """A call without declared argument types takes a third of the time."""
    copy: Any = ctypes.cast(function, type(function))
    copy.argtypes, copy.restype = None, function.restype
    return copy


_get_box, _get_code = _unchecked(raw.FPDFText_GetLooseCharBox), _unchecked(raw.FPDFText_GetUnicode)
_get_matrix, _get_size = _unchecked(raw.FPDFText_GetMatrix), _unchecked(raw.FPDFText_GetFontSize)


class Glyphs:
    """`text` has one character for each of PDFium's, so that they share their indices."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.raw
        self.objects: int = raw.FPDFPage_CountObjects(page)
        self._load()
        if self._reveal_missing_glyphs():
            self.close()
            self._load()

    def _load(self) -> None:
        self._handle = raw.FPDFText_LoadPage(self._page)
        count = max(raw.FPDFText_CountChars(self._handle), 0)
        units = (ctypes.c_ushort * (count + 1))()
        length = max(raw.FPDFText_GetText(self._handle, 0, count, units) - 1, 0)
        self.text = str(memoryview(units)[:length], "utf-16-le", "replace")
        if len(self.text) != count:  # PDFium leaves out a few control codes.
            self.text = "".join(map(chr, map(_get_code, repeat(self._handle), range(count))))

    def close(self) -> None:
        raw.FPDFText_ClosePage(self._handle)

    def _reveal_missing_glyphs(self) -> bool:
        """Make PDFium extract text in a font that the system lacks. Return whether there is any.

        Such text has no width, so PDFium skips it. Stroking its outline gives it one.
        """
        count = self.objects
        # In a missing CJK font only lone characters lack a width, and a sample may miss them.
        unspaced = _UNSPACED.search(self.text)
        drawn = unspaced and raw.FPDFText_GetTextObject(self._handle, unspaced.start())
        indices = range(count) if drawn and not _has_font(drawn) else sample(count, 5)
        if not any(_widthless(raw.FPDFPage_GetObject(self._page, index)) for index in indices):
            return False
        for index in range(count):
            for text in _widthless(raw.FPDFPage_GetObject(self._page, index)):
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
                raw.FPDFPageObj_SetStrokeWidth(text, 1)
                raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)  # Works out its bounds again.
        return True

    def is_unmapped(self, index: int) -> bool:
        """Whether the font does not say what a character means, so that we have only its code."""
        return bool(raw.FPDFText_HasUnicodeMapError(self._handle, index) == 1)

    def size(self, index: int) -> float:
        """The size of a character's type, or 0 if it is not upright."""
        _get_matrix(self._handle, index, ctypes.byref(matrix := raw.FS_MATRIX()))
        size = _get_size(self._handle, index) * hypot(matrix.c, matrix.d)
        return round(abs(size), 1) if abs(matrix.b) < abs(matrix.a) / 10 else 0

    def is_bold(self, index: int) -> bool:
        name = _FontName()
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        # A subset's name starts with six random letters and a plus.
        return bool(_BOLD.search(name.value.rpartition(b"+")[2]))

    def baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return y.value

    def is_generated(self, index: int) -> bool:
        """Whether a space is PDFium's guess at a gap, and no character of the file."""
        return bool(raw.FPDFText_IsGenerated(self._handle, index) == 1)

    def boxes(self, start: int, stop: int) -> list[float]:
        """The left, top, right and bottom of each character's full width and height."""
        boxes = (ctypes.c_float * (4 * (stop - start)))()
        for index in range(start, stop):
            _get_box(self._handle, index, ctypes.byref(boxes, 16 * (index - start)))
        return boxes[:]


def sample(length: int, count: int) -> range:
    """About `count` indices, evenly spread."""
    step = length // count | 1
    return range(step // 2, length, step)


def _has_font(text: Any) -> bool:
    return bool(raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text)) == 1)


def _widthless(drawn: Any) -> list[Any]:
    """The texts of no width in a page's object, which may be a form that holds others."""
    kind = raw.FPDFPageObj_GetType(drawn)
    if kind == raw.FPDF_PAGEOBJ_FORM:
        inner = range(raw.FPDFFormObj_CountObjects(drawn))
        return [text for n in inner for text in _widthless(raw.FPDFFormObj_GetObject(drawn, n))]
    if kind != raw.FPDF_PAGEOBJ_TEXT or _has_font(drawn):
        return []
    left, right, other = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(drawn, left, other, right, other)
    return [drawn] if right.value - left.value < 0.01 else []
