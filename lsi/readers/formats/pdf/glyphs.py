"""A page's characters with their places and type, and the words that only their places show.

PDF has no words. PDFium guesses them well, but misses narrow gaps, and leaves an accent that is
drawn over a letter beside it. Asking for the place of every character takes longer than the rest
of reading a page, so a few samples decide where that is worth it.
"""

import ctypes
import re
import unicodedata
from collections.abc import Collection
from itertools import repeat
from math import hypot
from operator import sub
from statistics import median
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

SAMPLES = 24
# A gap between words is wider than those between their letters by this share of the type's height.
WORD_GAP = 0.075
# Gaps between letters that differ by less than this share count as the same.
EVEN_GAP = 0.01
# An accent lies no more than this many characters from its letter in PDFium's order.
ACCENT_REACH = 40

# Accents that take up room, and the combining marks that they stand for.
_MARKS = {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"} | {
    accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¯˘˙¨˚˝¸˛"
}
_ACCENT = re.compile("[´ˆ˜¯˘˙¨˚˝ˇ¸˛]|`(?=[aeiouıAEIOU])")
# Words of the scripts that put gaps between them: Latin, Greek, Cyrillic and Korean.
_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ӿ가-힣]{3,}")
_NUMBER_AFTER_WORD = re.compile(r"[0-9](?<=[a-z]{3}.)")
_UNSPACED = re.compile("[\u2e80-\ud7ff]")
_BOLD = re.compile(rb"bold|black|demi|medi|bx|-bd", re.IGNORECASE)
_FontName = ctypes.c_char * 128


def _unchecked(function: Any) -> Any:
    """A call without declared argument types takes a third of the time."""
    copy: Any = ctypes.cast(function, type(function))
    copy.argtypes, copy.restype = None, function.restype
    return copy


_get_box, _get_code = _unchecked(raw.FPDFText_GetLooseCharBox), _unchecked(raw.FPDFText_GetUnicode)


class Glyphs:
    """`text` has one character for each of PDFium's, so that they share their indices."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self._load()
        if self._reveal_missing_glyphs():
            self._load()

    def _load(self) -> None:
        # The page closes its text pages with itself.
        self._text_page = self._page.get_textpage()
        self._handle = self._text_page.raw
        count = self._text_page.count_chars()
        self.text: str = self._text_page.get_text_range(count=count, errors="replace")
        if len(self.text) != count:
            codes = map(_get_code, repeat(self._handle), range(count))
            self.text = "".join(map(chr, codes))

    def _reveal_missing_glyphs(self) -> bool:
        """PDFium passes over text of no width, as is that in a font which the system lacks.

        An outline gives it a width.
        """
        count = raw.FPDFPage_CountObjects(self._page)
        indices = range(count) if _UNSPACED.search(self.text) else sample(count, SAMPLES // 3)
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
        raw.FPDFText_GetMatrix(self._handle, index, matrix := raw.FS_MATRIX())
        size = raw.FPDFText_GetFontSize(self._handle, index) * hypot(matrix.c, matrix.d)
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

    def has_drawn_gaps(self) -> bool:
        """Whether gaps may be made by position here, and not only by space characters."""
        if raw.FPDFPage_CountObjects(self._page) > 2 * self.text.count("\n") + 2:
            return True
        spaces = [self.text.find(" ", start) for start in sample(len(self.text), SAMPLES // 3)]
        drawn = sum(at < 0 or raw.FPDFText_IsGenerated(self._handle, at) for at in spaces)
        return 4 * drawn > len(spaces)

    def missed_gaps(self, only: Collection[str] | None = None) -> dict[int, str]:
        """Replacements that put a space into what PDFium took for one word, or for `only` these."""
        edits = {}
        for word in _WORD.finditer(self.text):
            if only is not None and word[0] not in only:
                continue
            boxes = self._boxes(*word.span())
            height, gaps = boxes[1] - boxes[3], list(map(sub, boxes[4::4], boxes[2::4]))
            if max(gaps) <= WORD_GAP * height:
                continue
            # Letters may be spaced out. If they are uneven, the font's widths are not known.
            usual = sorted(gaps)[(len(gaps) - 1) // 2]
            if median(abs(gap - usual) for gap in gaps) < EVEN_GAP * height or len(gaps) == 2:
                for index, gap in enumerate(gaps, word.start() + 1):
                    if gap - usual > WORD_GAP * height > 0:
                        edits[index] = " " + self.text[index]
        return edits

    def note_marks(self) -> dict[int, str]:
        """Replacements that part a raised number from the word before it."""
        numbers = (match.start() for match in _NUMBER_AFTER_WORD.finditer(self.text))
        raised = (at for at in numbers if self.baseline(at) > self.baseline(at - 1) + 1)
        return {at: " " + self.text[at] for at in raised}

    def loose_accents(self) -> dict[int, str]:
        """Replacements that join each accent to the letter under it."""
        edits: dict[int, str] = {}
        for accent in _ACCENT.finditer(self.text):
            at = accent.start()
            if (index := self._letter_under(at)) is not None:
                letter = edits.get(index, self.text[index]).replace("ı", "i")
                joined = unicodedata.normalize("NFC", letter + _MARKS[accent[0]])
                edits[index], edits[at] = joined[0], ""
                # A step back to the accent, or on from it, is no gap between words.
                if abs(at - index) == 2 and self.text[(at + index) // 2] == " ":
                    edits[(at + index) // 2] = ""
                if self.text[at - 1 : at] == " " and self._touch(at - 2, index):
                    edits[at - 1] = ""
        return edits

    def _letter_under(self, accent: int) -> int | None:
        left, top, right, bottom = self._boxes(accent, accent + 1)
        near = range(max(accent - ACCENT_REACH, 0), min(accent + ACCENT_REACH, len(self.text)))
        for index in sorted(near, key=lambda index: abs(index - accent)):
            if self.text[index].isalpha() and self.text[index] not in _MARKS:
                box = self._boxes(index, index + 1)
                if box[0] < (left + right) / 2 < box[2] and box[3] < (top + bottom) / 2 < box[1]:
                    return index
        return None

    def _touch(self, first: int, second: int) -> bool:
        _, top, right, bottom = self._boxes(first, first + 1)
        return abs(self._boxes(second, second + 1)[0] - right) < WORD_GAP * (top - bottom)

    def _boxes(self, start: int, stop: int) -> list[float]:
        """The left, top, right and bottom of each character's full width and height."""
        boxes = (ctypes.c_float * (4 * (stop - start)))()
        for index in range(start, stop):
            _get_box(self._handle, index, ctypes.byref(boxes, 16 * (index - start)))
        return boxes[:]


def sample(length: int, count: int = SAMPLES) -> range:
    """About `count` indices, evenly spread."""
    step = length // count | 1
    return range(step // 2, length, step)


def _widthless(drawn: Any) -> list[Any]:
    """The texts of no width in a page's object, which may be a form that holds others."""
    kind = raw.FPDFPageObj_GetType(drawn)
    if kind == raw.FPDF_PAGEOBJ_FORM:
        inner = (
            raw.FPDFFormObj_GetObject(drawn, n) for n in range(raw.FPDFFormObj_CountObjects(drawn))
        )
        return [text for each in inner for text in _widthless(each)]
    if kind != raw.FPDF_PAGEOBJ_TEXT:
        return []
    left, right, other = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(drawn, left, other, right, other)
    return [drawn] if right.value - left.value < 0.01 else []
