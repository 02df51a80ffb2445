"""Which language each passage is in, by its function words and the letters of its other words."""

import re
from collections import defaultdict
from functools import cache

import numpy as np

from lsi.linalg.arrays import Array, Ragged, offsets_of, places_in
from lsi.text.counts import count
from lsi.text.languages import BY_CODE, ENGLISH, NAMES, stop_words
from lsi.text.numbering import keys_of
from lsi.text.strings import unpack

UNSURE = 255
# A clue is a stop word, or a word with a telling letter. A passage's language is certain if its
# distinct clues reach clip(_SHARE · its words, _LEAST, _AMPLE). Lower bounds mislabel short ones.
_LEAST, _SHARE, _AMPLE = 3, 0.1, 8
# No other language comes near this share of English function words. Such passages are not scored.
_PLAINLY_ENGLISH = 0.27
# Initials, variables and "et al." look like the words of many languages, and so count for less.
_WEAK_CLUE, _WEAK_WEIGHT = re.compile(".|et|al"), 0.25
# A prior, in clues, times a language's share of the other passages. This keeps close relatives,
# such as Spanish and Galician, from splitting one collection between them.
_PRIOR = 2.0
# A tie goes to the earliest of these.
_COMMONEST = "en", "es", "de", "fr", "pt", "it", "nl", "ru", "ar", "hi", "zh"

# The languages that write each group of letters. A word counts for the first group that it has.
_ALPHABETS = {
    "ığ": "tr", "ßẞ": "de", "ñ": "es gl eu", "ãõ": "pt et", "łśźż": "pl", "řůě": "cs", "ľĺŕ": "sk",
    "őű": "hu", "țșţă": "ro", "ėįų": "lt", "āēīģķļņ": "lv", "ĉĝĥĵŝŭ": "eo", "øæ": "da no",
    "å": "sv da no", "ä": "de sv fi et sk", "ö": "de sv fi et tr hu", "ü": "de et tr hu",
    "іїєґ": "uk", "ыэё": "ru", "ђјљњћџ": "sr", "а-я": "ru uk bg sr", "ά-ώ": "el", "ա-ֆ": "hy",
    "ٹڈڑںےھہ": "ur", "پچژگکی": "fa ur", "ء-ي": "ar fa ur", "ऀ-ॿ": "hi mr ne", "அ-்": "ta",
    "ก-๛": "th", "ぁ-ヿ": "ja", "가-힣": "ko", "一-鿿": "zh ja",
}  # fmt: skip


def detect(words: Ragged, keys: Array, rows: Ragged) -> Array:
    """Return each passage's place in NAMES, or UNSURE. `rows` are places among packed `words`."""
    _, is_listed = places_in(np.sort(keys_of(list(stop_words(ENGLISH)))), keys)
    listed = rows.sums(is_listed.take(rows.values), np.int32)
    is_open = listed < np.maximum(_PLAINLY_ENGLISH * rows.sizes, _AMPLE)
    languages = np.full(len(is_open), NAMES.index(ENGLISH), np.uint8)
    if is_open.any():
        rows = rows.take(np.flatnonzero(is_open))
        languages[is_open] = _choose(_scores(words, rows), rows.sizes, languages[~is_open])
    return languages


def _choose(scores: Array, sizes: Array, others: Array) -> Array:
    """Choose each row's language, knowing those of the `others` in its batch."""
    ties = [NAMES.index(BY_CODE[code]) for code in reversed(_COMMONEST)]
    prior = np.zeros(len(NAMES), np.float32)
    prior[ties] = np.arange(1, len(ties) + 1) / 1000
    is_clear = scores.max(axis=1, initial=0) >= (_SHARE * sizes).clip(_LEAST, _AMPLE)
    votes = np.concatenate([others, (scores[is_clear] + prior).argmax(axis=1)])
    # Passages that are all too short may still show a language together.
    if not len(votes) and scores.sum(axis=0).max() >= max(_LEAST - 1, _SHARE * sizes.sum()):
        votes = (scores.sum(axis=0) + prior).argmax(keepdims=True)
    shares = np.bincount(votes, minlength=len(NAMES)) / max(len(votes), 1)
    best = (scores + (prior + _PRIOR * shares).astype(np.float32)).argmax(axis=1)
    # Less evidence will do for the collection's main languages.
    is_likely = (shares[best] >= _SHARE) & (scores[np.arange(len(best)), best] >= 1)
    return np.where(is_clear | is_likely, best, UNSURE)


def _scores(words: Ragged, rows: Ragged) -> Array:
    """Count the distinct words of each row that point to each language: (rows, languages)."""
    listed, clues = _function_words(), {}
    used = np.flatnonzero(np.bincount(rows.values))
    spellings = dict(zip(used.tolist(), unpack(words.take(used)), strict=True))
    for place, word in spellings.items():
        if word in listed:
            clues[place] = listed[word]
        elif not word.isascii() and (writers := min(map(_writers, word))[1]):
            clues[place] = writers
    numbers = np.full(len(words.sizes), -1, np.int32)
    numbers[list(clues)] = np.arange(len(clues))
    tokens = numbers.take(rows.values)
    held = count(Ragged(tokens, rows.offsets).where(tokens >= 0))

    pointed = Ragged(
        np.array([language for clue in clues.values() for language in clue], np.int32),
        offsets_of(np.array(list(map(len, clues.values())), np.int64)),
    ).take(held.columns)
    weights = np.array([_WEAK_WEIGHT if _WEAK_CLUE.fullmatch(spellings[n]) else 1 for n in clues])
    size = len(rows.sizes) * len(NAMES)
    starts = np.arange(0, size, len(NAMES)).repeat(np.diff(pointed.offsets[held.offsets]))
    scores = np.bincount(starts + pointed.values, weights[held.columns].repeat(pointed.sizes), size)
    return scores.reshape(-1, len(NAMES)).astype(np.float32)


@cache
def _function_words() -> dict[str, list[int]]:
    """The languages that have each function word."""
    languages = defaultdict(list)
    for place, name in enumerate(NAMES):
        for word in stop_words(name):
            languages[word].append(place)
    return dict(languages)


@cache
def _writers(letter: str) -> tuple[int, list[int]]:
    """The place of a letter's group in the table of alphabets, and the group's languages."""
    for place, (letters, codes) in enumerate(_ALPHABETS.items()):
        first, is_range, last = letters.partition("-")
        if first <= letter <= last if is_range else letter in letters:
            return place, [NAMES.index(BY_CODE[code]) for code in codes.split()]
    return len(_ALPHABETS), []
