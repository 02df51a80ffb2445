"""The words that only the places of their letters show.

PDF has no words. PDFium guesses them well, but misses narrow gaps, parts letters that are spaced
out, and leaves an accent beside the letter that it is drawn over. Asking for the place of every
character takes longer than the rest of reading a page, so the text decides where that is worth it.
Each repair gives replacements for characters, by their indices.
"""

import re
import unicodedata
from collections.abc import Iterable
from operator import sub
from statistics import median

from lsi.readers.formats.pdf.glyphs import Glyphs, sample

# A gap between words is wider than those between their letters by this share of the type's height.
WORD_GAP = 0.075
# Gaps that differ by less than this share count as the same.
EVEN_GAP = 0.01
# Letters are spaced out by no more than this share. Beyond it they are cells of a table.
LETTER_GAP = 0.35
# Missed gaps are looked for in every word of a file's first FULL_PROBE characters, and up to PROBE
# in the words that look glued. If none turns up, the rest is not checked. More is surer but slower.
FULL_PROBE, PROBE = 1000, 15_000
# A page this short is checked even if it has space characters.
SHORT_PAGE = 500
# An accent lies no more than this many characters from its letter in PDFium's order.
ACCENT_REACH = 40

Edits = dict[int, str]

# Accents that take up room, and the combining marks that they stand for.
_MARKS = {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"} | {
    accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¯˘˙¨˚˝¸˛"
}
_ACCENT = re.compile("[´ˆ˜¯˘˙¨˚˝ˇ¸˛`](?:(?<!`)|(?=[aeiouıAEIOU]))")
# Words of the scripts that put gaps between them: Latin, Greek, Cyrillic and Korean.
_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ӿ가-힣]{3,}")
_NUMBER_AFTER_WORD = re.compile(r"[0-9](?<=[a-z]{3}.)")
_SPACED_OUT = re.compile(r"\n[^\W\d]\w?(?: [^\W\d]\w?){3,}(?![^\r])")


class GapFinder:
    """Parts what PDFium took for one word, in the pages of one file."""

    def __init__(self) -> None:
        self._tried = 0
        self._has_missed_gaps = False
        self._known: set[str] = set()

    def edits(self, glyphs: Glyphs) -> Edits:
        text = glyphs.text
        is_cleared = self._tried > PROBE and not self._has_missed_gaps
        if is_cleared or (len(text) > SHORT_PAGE and not _has_drawn_gaps(glyphs)):
            return {}
        if not self._has_missed_gaps:
            opening = _WORD.finditer(text, 0, max(FULL_PROBE - self._tried, 0))
            self._tried += len(text)
            gaps = _gaps_in(glyphs, [*opening, *self._glued(text)])
            # One gap between words, and not in a formula, makes it worth looking at all of them.
            around = (text[max(at - 2, 0) : at + 2] for at in gaps)
            self._has_missed_gaps = any(part.isalpha() and part.islower() for part in around)
            if not self._has_missed_gaps:
                return gaps
        return _gaps_in(glyphs, _WORD.finditer(text))

    def _glued(self, text: str) -> Iterable[re.Match[str]]:
        """The new words that are two known ones put together."""
        known = self._known
        known |= (new := set(text.split()) - known)
        for word in filter(str.isalpha, new):
            # Enough such pairs have a word of two or three letters in it.
            for cut in (2, 3, -2, -3) if len(word) > 5 else ():
                if word[cut:] in known and word[:cut] in known:
                    yield from filter(None, [_WORD.match(text, text.find(word))])
                    break


def spaced_letters(glyphs: Glyphs) -> Edits:
    """Join the letters of a line of S P A C E D words. Kerning keeps a few of them in pairs."""
    edits: Edits = {}
    for line in _SPACED_OUT.finditer("\n" + glyphs.text):
        places = range(line.start(), line.end() - 1)
        spaces = [at for at in places if glyphs.text[at] == " " and glyphs.is_generated(at)]
        gaps = {at: _gap(glyphs, at - 1, at + 1) for at in spaces}
        if len(gaps) > len(places) / 3 and (usual := median(gaps.values())) < LETTER_GAP:
            edits |= {at: "" for at, gap in gaps.items() if abs(gap - usual) < WORD_GAP}
    return edits


def note_marks(glyphs: Glyphs) -> Edits:
    """Part a raised number from the word before it."""
    numbers = (match.start() for match in _NUMBER_AFTER_WORD.finditer(glyphs.text))
    raised = (at for at in numbers if glyphs.baseline(at) > glyphs.baseline(at - 1) + 1)
    return {at: " " + glyphs.text[at] for at in raised}


def loose_accents(glyphs: Glyphs) -> Edits:
    """Join each accent to the letter under it."""
    edits: Edits = {}
    text = glyphs.text
    for accent in _ACCENT.finditer(text):
        at = accent.start()
        if (index := _letter_under(glyphs, at)) is not None:
            letter = edits.get(index, text[index]).replace("ı", "i")
            edits[index] = unicodedata.normalize("NFC", letter + _MARKS[accent[0]])[0]
            edits[at] = ""
            # A step back to the accent, or on from it, is no gap between words.
            if abs(at - index) == 2 and text[(at + index) // 2] == " ":
                edits[(at + index) // 2] = ""
            if text[at - 1 : at] == " " and abs(_gap(glyphs, at - 2, index)) < WORD_GAP:
                edits[at - 1] = ""
    return edits


def _has_drawn_gaps(glyphs: Glyphs) -> bool:
    """Whether gaps may be made by position here, and not only by space characters."""
    if glyphs.objects > 2 * glyphs.text.count("\n") + 2:
        return True
    spaces = [glyphs.text.find(" ", start) for start in sample(len(glyphs.text), 8)]
    return 4 * sum(at < 0 or glyphs.is_generated(at) for at in spaces) > len(spaces)


def _gaps_in(glyphs: Glyphs, words: Iterable[re.Match[str]]) -> Edits:
    edits = {}
    for word in words:
        boxes = glyphs.boxes(*word.span())
        height, gaps = boxes[1] - boxes[3], list(map(sub, boxes[4::4], boxes[2::4]))
        # The letters of a ligature have the box of their ink, which is lower and narrower.
        least = WORD_GAP * height
        if max(gaps) <= least or max(boxes[3::4]) - min(boxes[3::4]) > least:
            continue
        # Letters may be spaced out. If they are uneven, the font's widths are not known.
        usual = sorted(gaps)[(len(gaps) - 1) // 2]
        if median(abs(gap - usual) for gap in gaps) < EVEN_GAP * height or len(gaps) == 2:
            for index, gap in enumerate(gaps, word.start() + 1):
                if gap - max(usual, 0) > least > 0:
                    edits[index] = " " + glyphs.text[index]
    return edits


def _letter_under(glyphs: Glyphs, accent: int) -> int | None:
    left, top, right, bottom = glyphs.boxes(accent, accent + 1)
    near = range(max(accent - ACCENT_REACH, 0), min(accent + ACCENT_REACH, len(glyphs.text)))
    for index in sorted(near, key=lambda index: abs(index - accent)):
        if glyphs.text[index].isalpha() and glyphs.text[index] not in _MARKS:
            box = glyphs.boxes(index, index + 1)
            if box[0] < (left + right) / 2 < box[2] and box[3] < (top + bottom) / 2 < box[1]:
                return index
    return None


def _gap(glyphs: Glyphs, first: int, second: int) -> float:
    """The room between two characters, as a share of the type's height."""
    _, top, right, bottom = glyphs.boxes(first, first + 1)
    return (glyphs.boxes(second, second + 1)[0] - right) / max(top - bottom, 0.1)
