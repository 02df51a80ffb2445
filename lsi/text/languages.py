"""Stems and stop words, by language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lsi.errors import UsageError
from lsi.settings import TOKENS
from lsi.text import VERSION

# The languages that have a Snowball stemmer or a stop list, by ISO 639-1 code.
_LATIN = {
    "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "en": "english",
    "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish",
    "fr": "french", "ga": "irish", "gl": "galician", "hu": "hungarian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "lv": "latvian", "nl": "dutch", "no": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "sk": "slovak", "sl": "slovenian",
    "sr": "serbian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
_OTHER_SCRIPTS = {
    "ar": "arabic", "bg": "bulgarian", "el": "greek", "fa": "persian", "hi": "hindi",
    "hy": "armenian", "mr": "marathi", "ne": "nepali", "ru": "russian", "ta": "tamil",
    "uk": "ukrainian", "ur": "urdu", "yi": "yiddish",
}  # fmt: skip
# Their terms are letters and pairs of letters, to which neither stems nor stop lists apply.
_UNSPACED = {"ja": "japanese", "ko": "korean", "th": "thai", "zh": "chinese"}

BY_CODE = _LATIN | _OTHER_SCRIPTS | _UNSPACED
ENGLISH, TURKISH, NONE = "english", "turkish", "none"
NAMES = (NONE, *BY_CODE.values(), TOKENS)
# Starts the stem of a stop word, so that "own" and the stem of "owned" stay apart.
STOP_MARK = "!"

# Accents of Latin, Greek and Cyrillic letters but й, and the vowel points of Hebrew and Arabic.
_ACCENTS = re.compile("(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u05b0-\u05c7\u0640\u064b-\u0655]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def language_named(name: str) -> str:
    """Return the full name for a value of `--language`."""
    name = BY_CODE.get(name.lower(), name.lower())
    if name != "auto" and name not in NAMES:
        known = ", ".join(sorted(BY_CODE.values()))
        raise UsageError(f"No language is called {name}. Use auto, none, tokens or: {known}.")
    return name


def is_latin(language: str) -> bool:
    return language in (NONE, TOKENS) or language in _LATIN.values()


def fold(word: str) -> str:
    """Remove accents, and the differences of case that lower() leaves, such as ß."""
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare.translate(_STROKED))


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return a language's function words. Empty if it has no list."""
    lists = Path(__file__).with_name("stop_words.txt").read_text("utf-8")
    listed = lists.partition(f"[{language}]")[2].partition("\n\n")[0].split()
    if language == TURKISH:  # as capitals come out of lower()
        listed += [word.replace("ı", "i") for word in listed]
    elif language == "greek":  # whose capitals carry no accents
        listed += [_ACCENTS.sub("", unicodedata.normalize("NFD", word)) for word in listed]
    return frozenset(listed)


def stems(
    spellings: list[str], language: str, own_stop_words: Iterable[str] = (), version: int = VERSION
) -> list[str]:
    """Return the key of each word's term, in an index whose text was analysed by `version`."""
    if language == TOKENS:  # the space keeps a token such as "!" from passing for a stop word
        return [(STOP_MARK if word in own_stop_words else " ") + word for word in spellings]
    import Stemmer

    from lsi.text import inflections

    found = spellings
    if language == ENGLISH:  # its stemmer knows no accents, and other stemmers need theirs
        found = [word if word.isascii() else fold(word) for word in found]
    rules = language if version > 1 else NONE
    if rules == ENGLISH:
        found = inflections.english_bases(found)
    elif rules == TURKISH:
        found = list(map(inflections.turkish_harmony, found))
    if language in Stemmer.algorithms():
        found = Stemmer.Stemmer(language, 0).stemWords(found)
    if rules == TURKISH:
        found = list(map(inflections.turkish_root, found))
    stops = stop_words(language).union(own_stop_words)
    return [
        STOP_MARK + word if word in stops else (stem if stem.isascii() else fold(stem)) or word
        for word, stem in zip(spellings, found, strict=True)
    ]
