"""The index's words by their spelling: exact, near, or by their prefix.

Nothing is stored for this. A correction keeps its first letter, so a search needs only the words
that share one, and those are picked out of the vocabulary's bytes when first asked for.
"""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from lsi.linalg.arrays import Array, run_starts
from lsi.store.collection import Collection, cached
from lsi.text import languages
from lsi.text.edits import LetterSets, within_edits
from lsi.text.words import words

UNKNOWN = -1


class Bucket:
    """The words with one initial, folded and sorted, with their `numbers` in the vocabulary."""

    def __init__(self, spellings: list[str], numbers: Array) -> None:
        folded = languages.fold("\0".join(spellings)).split("\0")
        order = sorted(range(len(spellings)), key=folded.__getitem__)
        self.spellings = [folded[place] for place in order]
        self.numbers = numbers[order]

    def find(self, spelling: str) -> int | None:
        place = bisect_left(self.spellings, spelling)
        return self.numbers.item(place) if self.spellings[place : place + 1] == [spelling] else None

    def completions(self, prefix: str) -> Array:
        """Return the numbers of the words that start so. An identifier is left to its first part,
        unless the prefix goes past that."""
        start = bisect_left(self.spellings, prefix)
        found = slice(start, bisect_left(self.spellings, prefix + "\U0010ffff", start))
        numbers: Array = self.numbers[found]
        return numbers if is_identifier(prefix) else numbers[~self._is_identifier[found]]

    def near(self, spelling: str, edits: int) -> list[tuple[int, str, int]]:
        """List each word within some edits, with its spelling and its distance, nearest first."""
        places = self._letter_sets.candidates(spelling, edits).tolist()
        spellings = [self.spellings[place] for place in places]
        return [
            (self.numbers.item(places[at]), spellings[at], distance)
            for distance, at in within_edits(spelling, spellings, edits)
        ]

    @cached_property
    def _is_identifier(self) -> Array:
        return np.fromiter(map(is_identifier, self.spellings), bool, len(self.spellings))

    @cached_property
    def _letter_sets(self) -> LetterSets:
        return LetterSets(self.spellings)


def is_identifier(word: str) -> bool:
    """Tell an identifier such as `max_count` or `setup.py`, which is indexed whole and in parts."""
    return "_" in word or "." in word or "-" in word


def bucket_for(collection: Collection, folded: str) -> Bucket:
    """Return the words that have the initial of a folded word."""
    return _bucket(collection, ord(folded[:1] or " "))


@cached(128)
def _bucket(collection: Collection, initial: int) -> Bucket:
    numbers = np.flatnonzero(_initials(collection) == initial)
    return Bucket(collection.snapshot.vocabulary.words.at(numbers), numbers)


@cached(1)
def _initials(collection: Collection) -> Array:
    """Return the code point of each word's first letter, without its accent."""
    words = collection.snapshot.vocabulary.words
    data, starts = words.values.all(), words.offsets.all()[:-1]
    initials = data.take(starts).astype(np.int32)
    # Outside ASCII, two or three bytes tell the letter. One word of each letter is decoded.
    others = np.flatnonzero(initials > 127)
    first, second, third = (data.take(starts[others] + i).astype(np.int32) for i in range(3))
    keys = first << 16 | second << 8 | third * (first >= 0xE0)
    order = keys.argsort()
    firsts = run_starts(keys[order])
    letters = [ord(languages.fold(word)[:1] or " ") for word in words.at(others[order[firsts]])]
    initials[others[order]] = np.repeat(letters, np.diff(firsts, append=len(order)))
    return initials


def words_of(collection: Collection, text: str) -> list[str]:
    """Split a text as the index's own were split."""
    return text.split() if collection.snapshot.settings.has_tokens else words(text)


def look_up(collection: Collection, spellings: list[str]) -> dict[str, tuple[int, int]]:
    """Find the number of each word, and of its term. Either may be UNKNOWN."""
    vocabulary = collection.snapshot.vocabulary
    find, term_of = vocabulary.words.find, vocabulary.word_terms.all().item
    found = {}
    for spelling in dict.fromkeys(spellings):
        word = find(spelling)
        term = _term_by_stem(collection, spelling) if word is None else None
        if word is None and term is None:
            folded = languages.fold(spelling)
            word = bucket_for(collection, folded).find(folded)
        if word is not None:
            term = term_of(word)
        found[spelling] = UNKNOWN if word is None else word, UNKNOWN if term is None else term
    return found


def _term_by_stem(collection: Collection, spelling: str) -> int | None:
    for language in main_languages(collection):
        [stem] = stems_of(collection, [spelling], language)
        term = collection.snapshot.vocabulary.stems.find(stem)
        if term is not None or stem[0] == languages.STOP_MARK:
            return term
    return None


def stems_of(collection: Collection, spellings: list[str], language: str) -> list[str]:
    """Stem words by the rules that the index was built with."""
    own, analyser = collection.snapshot.settings.stop_words, collection.snapshot.meta["analyser"]
    return languages.stems(spellings, language, own, analyser)


def is_stop_word(collection: Collection, spelling: str) -> bool:
    """Judge a word by the lists alone, so that the index need not hold it."""
    listed = languages.stop_words(main_languages(collection)[0])
    return spelling in listed or spelling in collection.snapshot.settings.stop_words


@cached(1)
def main_languages(collection: Collection) -> list[str]:
    """List the index's main languages, commonest first."""
    votes: dict[str, int] = collection.snapshot.meta["languages"]
    main = [name for name, uses in votes.items() if 200 * uses >= sum(votes.values())]
    chosen = collection.snapshot.settings.language
    return list(dict.fromkeys([*main, languages.ENGLISH])) if chosen == "auto" else [chosen]
