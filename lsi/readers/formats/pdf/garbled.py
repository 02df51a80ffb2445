"""Tell text from the codes that come out of a font which does not say what its glyphs mean."""

import re

from lsi.readers.formats.pdf.glyphs import Glyphs, sample

# Text is garbled if this share of it is odd characters. Icelandic prose has about 12%.
ODD_SHARE = 0.3
FEWEST_ODD, FEWEST_ODD_IN_LINE = 3, 5
# Fewer kinds of symbols than this are bullets and ticks.
SYMBOL_KINDS = 6
# The codes of TeX's bitmap fonts are ASCII. They are known by this share of plain characters, and
# of the six commonest letters among the letters, which chance would put at 23%.
PLAIN_SHARE = 0.75
COMMON_SHARE = 0.33
FEWEST_LETTERS = 30
# The characters of a page that are asked for their Unicode map. More catch shorter runs, slowly.
SAMPLES = 16

# Control codes, the upper half of Latin-1, dingbats, private use and the replacement character.
_ODD = re.compile("[\0-\x08\x0e-\x1a\x7f-\x9f¡-¶¸-ÿ\u2460-\u24ff\u2600-\u27bf\ue000-\uf8ff\ufffd]")
_PLAIN = re.compile(r"[a-z0-9.,:=<()\x1b-\x1f-]")
# A subset of a font often numbers its glyphs from 33, which reads as these.
_FIRST_CODES = "!\"#$%&'()*+"


def unreadable(glyphs: Glyphs) -> list[int]:
    """The indices of the characters that are mere codes, on a page that may also have text."""
    return _odd_lines(glyphs.text) or _unmapped(glyphs)


def _odd_lines(text: str) -> list[int]:
    sampled = text[::3] if len(text) > 1000 else text
    if len(_ODD.findall(sampled)) < ODD_SHARE * len(sampled) / 6 and not _has_first_codes(text):
        return []
    is_all_odd = _is_garbled(text)
    indices: list[int] = []
    for line in re.finditer(r"[^\r\n]+", text):
        has_words = re.search(r"\b[a-z]{4}", line[0]) and not _ODD.search(line[0])
        if (is_all_odd and not has_words) or _is_garbled(line[0], fewest=FEWEST_ODD_IN_LINE):
            indices += (index for index in range(*line.span()) if text[index] != " ")
    return indices


def _unmapped(glyphs: Glyphs) -> list[int]:
    text = glyphs.text
    # Whole words are judged, since a ligature may be all that is unmapped in one.
    words = [_word_at(text, at) for at in filter(glyphs.is_unmapped, sample(len(text), SAMPLES))]
    if len(words) < 2 or _is_ascii_text("".join(words).lower()):
        return []
    unmapped = list(filter(glyphs.is_unmapped, range(len(text))))
    return [] if _is_ascii_text("".join(text[index] for index in unmapped).lower()) else unmapped


def _word_at(text: str, index: int) -> str:
    start = max(text.rfind(" ", 0, index), text.rfind("\n", 0, index)) + 1
    return re.split("[ \r]", text[start : index + 20], maxsplit=1)[0]


def _is_garbled(text: str, fewest: int = FEWEST_ODD) -> bool:
    found = _ODD.findall(text)
    symbols = [character for character in found if "ÿ" < character < "\ufffd"]
    odd = len(found) - len(symbols) * (len(set(symbols)) < SYMBOL_KINDS)
    length = len(text) - text.count(" ") - 2 * text.count("\n")
    if _has_first_codes(text):
        odd += sum(map(text.count, _FIRST_CODES))
    return odd >= max(ODD_SHARE * length, fewest) and not _is_accented_text(text)


def _has_first_codes(text: str) -> bool:
    return all(code in text for code in _FIRST_CODES[:6]) and not re.search("[a-z]{4}", text)


def _is_ascii_text(codes: str) -> bool:
    codes = codes.replace(" ", "")
    letters, common = len(re.findall("[a-z]", codes)), sum(map(codes.count, "etaoin"))
    is_language = letters < FEWEST_LETTERS or common >= COMMON_SHARE * letters
    return is_language and len(_PLAIN.findall(codes)) >= PLAIN_SHARE * len(codes)


def _is_accented_text(text: str) -> bool:
    """A few words can be as rich in accents as codes are, but are made of letters alone."""
    words = [word.strip(".,:;!?") or "a" for word in text.split()]
    return all(map(str.isalpha, words)) and bool(re.search("[A-Za-z]", text))
