"""Tell text from the codes that come out of a font which does not say what its glyphs mean."""

import re

from lsi.readers.formats.pdf.glyphs import Glyphs, sample

# Text is garbled if this share of it is odd characters. Icelandic prose has about 12%.
ODD_SHARE = 0.3
FEWEST_ODD = 3
# The codes of TeX's bitmap fonts are ASCII. They are known by this share of plain characters, and
# of the six commonest letters among the letters, which chance would put at 23%.
PLAIN_SHARE = 0.75
COMMON_SHARE = 0.33
FEWEST_LETTERS = 30
SAMPLES = 16

# Control codes, the upper half of Latin-1, dingbats, private use and the replacement character.
_ODD = re.compile("[\0-\x08\x0e-\x1a\x7f-\x9f¡-¶¸-ÿ\u2460-\u24ff\u2600-\u27bf\ue000-\uf8ff\ufffd]")
_PLAIN = re.compile(r"[a-z0-9.,:=<()\x1b-\x1f-]")
# A subset of a font often numbers its glyphs from 33, which reads as these.
_FIRST_CODES = "!\"#$%&'()*+"


def unreadable(glyphs: Glyphs) -> list[int]:
    """The indices of the characters that are mere codes, on a page that may also have text."""
    text = glyphs.text
    if _is_garbled(text[::3] if len(text) > 1000 else text) and _is_garbled(text):
        return [index for index, character in enumerate(text) if not character.isspace()]
    # Whole words are judged, since a ligature may be all that is unmapped in one.
    words = [
        _word_at(text, index) for index in sample(len(text), SAMPLES) if glyphs.is_unmapped(index)
    ]
    if len(words) < 2 or _is_ascii_text("".join(words).lower()):
        return []
    unmapped = list(filter(glyphs.is_unmapped, range(len(text))))
    return [] if _is_ascii_text("".join(text[index] for index in unmapped).lower()) else unmapped


def _word_at(text: str, index: int) -> str:
    start = max(text.rfind(" ", 0, index), text.rfind("\n", 0, index)) + 1
    return re.split("[ \r]", text[start : index + 20], maxsplit=1)[0]


def _is_garbled(text: str) -> bool:
    odd = len(_ODD.findall(text))
    length = len(text) - text.count(" ") - 2 * text.count("\n")
    if all(code in text for code in _FIRST_CODES[:6]) and not re.search("[a-z]{4}", text):
        odd += sum(map(text.count, _FIRST_CODES))
    return odd >= max(ODD_SHARE * length, FEWEST_ODD) and not _is_accented_text(text)


def _is_ascii_text(codes: str) -> bool:
    codes = codes.replace(" ", "")
    letters, common = len(re.findall("[a-z]", codes)), sum(map(codes.count, "etaoin"))
    is_language = letters < FEWEST_LETTERS or common >= COMMON_SHARE * letters
    return is_language and len(_PLAIN.findall(codes)) >= PLAIN_SHARE * len(codes)


def _is_accented_text(text: str) -> bool:
    """A few words can be as rich in accents as codes are, but are made of letters alone."""
    words = [word.strip(".,:;!?") or "a" for word in text.split()]
    return all(map(str.isalpha, words)) and bool(re.search("[A-Za-z]", text))
