"""What a word is. Documents, queries and snippets all come through `chunk_words`.

Text is first cut into chunks at ASCII characters that no word contains. That cut needs no
knowledge of Unicode, so a build can make it on bytes and analyse each distinct chunk only once.
"""

import re
import unicodedata
from functools import cache
from typing import Any, TypeGuard

from lsi.errors import UsageError

# A SHA-256 in hexadecimal is the longest thing that people search for.
LONGEST_WORD = 64

# For bytes.translate: turns whatever ends a chunk into a space.
_CHUNK_BYTES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_-.'+#/" else 32
    for byte in range(256)
)

# A saved log may still hold the codes that coloured it.
_COLOUR = re.compile(rb"\x1b\[[0-9;]{0,32}[mK]")

# By the time this is used, all that is left outside ASCII is letters, marks and digits.
_LETTER = r"[^\x00-/:-@\[-`{-\x7f]"
_COMPOUND = re.compile(
    rf"([A-Za-z](?:\+\+|#))(?![A-Za-z])"
    rf"|({_LETTER}+(?:(?:[-.]|_+){_LETTER}+)*)('(?i:[stdm]|ll|re|ve)(?!{_LETTER}))?"
)
# Most chunks are plain words in Latin or Cyrillic letters, perhaps with hyphens or a possessive.
_WORD = "(?:[A-ZÀ-ÖØ-ÞЀ-Я]?[a-zß-öø-ÿа-џ]{1,30}+|[A-Z]{1,30}+)"
_SIMPLE = re.compile(f"['-]*+({_WORD}(?:-{_WORD})?+)(?:['’]s?)?")
_JOINT = re.compile(r"[-._]+|(?<=[a-z][a-z])(?=[A-Z])|(?<=[A-Z][A-Z])(?=[A-Z][a-z][a-z])")
_FLIP = re.compile(r"[a-z][A-Z]|[A-Za-z][0-9]")


class _Characters(dict[int, str]):
    """For str.translate: keeps letters, marks and digits, and drops what is invisible."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Cf" or 0xFE00 <= code <= 0xFE0F:
            character = ""
        elif code > 127 and category[0] not in "LMN":
            character = " "
        self[code] = character
        return character


# lower() would turn the Turkish İ into two characters.
_CHARACTERS = _Characters({0x0130: "I", 0x2019: "'", 0x02BC: "'", 0x2010: "-", 0x200B: " "})


@cache
def _unspaced() -> re.Pattern[str]:
    """Match Thai, Lao, Burmese, Khmer, kana, Han or Hangul. Slow to compile, and seldom needed."""
    return re.compile(
        "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff"
        "\uac00-\ud7af\U00020000-\U000323af]+)"
    )


def spaced(text: bytes) -> bytes:
    """Turn all that lies between chunks into as many spaces."""
    if b"\x1b" in text:
        text = _COLOUR.sub(lambda code: b" " * len(code[0]), text)
    return text.translate(_CHUNK_BYTES)


def words(text: str) -> list[str]:
    """Return the words of a text, in order."""
    chunks = spaced(text.encode(errors="replace")).decode().split(" ")
    return [word for chunk in chunks for word in chunk_words(chunk)]


def is_token_list(item: object) -> TypeGuard[list[str]]:
    return isinstance(item, list) and all(isinstance(token, str) for token in item)


def joined(tokens: list[str]) -> str:
    """Make a text that splits at its spaces into these tokens, with _ for a space inside one."""
    return " ".join(["_".join(token.split()) for token in tokens])


def as_texts(given: Any) -> list[str]:
    """Take one text, or many, each of which may be a list of tokens."""
    if hasattr(given, "columns") or not hasattr(given, "__iter__"):
        raise UsageError("Expected texts. Give a list or one column of strings.")
    texts = [given] if isinstance(given, str) else list(given)
    for place, text in enumerate(texts):
        if is_token_list(text):
            texts[place] = joined(text)
        elif not isinstance(text, str):
            raise UsageError(
                f"Expected texts, and item {place + 1:,} is {text!r:.40}. "
                "Give strings or lists of tokens, with none missing."
            )
    return texts


def chunk_words(chunk: str) -> list[str]:
    """Return the words of one chunk: an identifier or code whole, and then its parts."""
    if match := _SIMPLE.fullmatch(chunk):
        return match[1].lower().split("-")
    if chunk.isascii():
        return _spaced_words(chunk)
    # Apostrophes and invisible characters go first, and what NFKC brings in goes afterwards.
    chunk = unicodedata.normalize("NFKC", chunk.translate(_CHARACTERS)).translate(_CHARACTERS)
    if max(chunk, default="") < "\u0e00":
        return _spaced_words(chunk)
    found = []
    for place, run in enumerate(_unspaced().split(chunk)):
        found += _letters_and_pairs(run) if place % 2 else _spaced_words(run)
    return found


def _spaced_words(chunk: str) -> list[str]:
    if len(chunk) >= 60 and _is_base64(chunk):
        return []
    found: list[str] = []
    for language, compound, contraction in _COMPOUND.findall(chunk):
        parts = [language] if language else _parts(compound)
        if contraction and contraction not in "'s'S":
            parts[-1] += contraction
        found += parts
    return [word.lower() for word in found if len(word) <= LONGEST_WORD]


def _is_base64(chunk: str) -> bool:
    is_one_case = chunk.islower() or chunk.isupper()  # as a hash in hexadecimal is
    return not is_one_case and "." not in chunk and len(_FLIP.findall(chunk)) > len(chunk) // 6


def _parts(compound: str) -> list[str]:
    if compound.isalnum() and (compound.islower() or compound.isupper() or compound.isdigit()):
        return [compound]
    parts = _JOINT.split(compound)
    if len(parts) == 1:
        return parts
    if "-".join(parts) == compound and compound.replace("-", "").isalpha():
        return parts
    is_abbreviation = len(compound) == 2 * len(parts) - 1
    if is_abbreviation or (compound.isalnum() and is_noise(compound)):
        return [compound]
    return [compound, *parts]


def _letters_and_pairs(run: str) -> list[str]:
    """Without spaces, every word is still a sequence of these, so no dictionary is needed."""
    letters: list[str] = []
    for character in run:
        if letters and unicodedata.category(character)[0] == "M":
            letters[-1] += character
        else:
            letters.append(character)
    found = letters[:1]
    for place in range(1, len(letters)):
        found += letters[place - 1] + letters[place], letters[place]
    return found


def is_noise(word: str) -> bool:
    """Tell hashes, keys and long numbers, which can be found but carry no meaning."""
    if len(word) < 7:
        return False
    digits = sum(map(str.isdigit, word))
    return digits > 6 or (digits > 1 and len(_FLIP.findall(word)) > 2)
