"""Numbers for words, and the term of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from lsi.linalg.arrays import Array, Ragged
from lsi.settings import Settings
from lsi.text.batches import Analysis
from lsi.text.detection import UNSURE
from lsi.text.languages import ENGLISH, NAMES, STOP_MARK, is_latin, stems


@dataclass(frozen=True)
class NewWords:
    """The words and terms that a run met for the first time, and how often it used every word."""

    words: list[str]
    word_terms: Array
    stems: list[str]
    is_stop: Array
    uses: Array
    languages: dict[str, int]


class _Numbering:
    """Gives each new string the next number."""

    def __init__(self, known: Sequence[str]) -> None:
        self._numbers = defaultdict(count(len(known)).__next__, zip(known, count()))
        self._distinct = len(self._numbers)  # erased entries may be equal
        self.known = len(known)

    def __len__(self) -> int:
        return self.known + len(self._numbers) - self._distinct

    def __call__(self, strings: list[str]) -> Array:
        return np.fromiter(map(self._numbers.__getitem__, strings), np.int32, len(strings))

    def new(self) -> list[str]:
        return list(islice(self._numbers, self._distinct, None))


class Vocabulary:
    """Grows batch by batch. Stemming waits until the end, so that each word is stemmed once.

    A spelling has one term, that of the language which uses it most. So a query, which is too
    short to show its language, can simply look its words up.
    """

    def __init__(self, words: Sequence[str] = (), languages: dict[str, int] | None = None) -> None:
        self._words = _Numbering(words)
        self._spoken = Counter(languages)
        self._uses = np.zeros(0, np.int64)
        self._votes = np.zeros(0, np.int64)
        self._languages = np.zeros(0, np.uint8)

    def __len__(self) -> int:
        return len(self._words)

    def add(self, analysis: Analysis) -> Ragged:
        """Return a batch's passages as rows of word numbers."""
        numbers = self._words(analysis.words)
        more = 0, len(self._words) - len(self._uses)
        self._uses, self._votes = np.pad(self._uses, more), np.pad(self._votes, more)
        self._languages = np.pad(self._languages, more, constant_values=UNSURE)
        np.add.at(self._uses, numbers, analysis.uses)
        np.maximum.at(self._votes, numbers, analysis.votes)
        leads = analysis.votes == self._votes[numbers]
        self._languages[numbers[leads]] = analysis.languages[leads]
        tally = np.bincount(analysis.languages, analysis.votes, len(NAMES)).astype(int).tolist()
        self._spoken += Counter(dict(zip(NAMES, tally, strict=False)))
        return Ragged(numbers.take(analysis.tokens.values), analysis.tokens.offsets)

    def settle(self, settings: Settings, known_stems: Sequence[str] = ()) -> NewWords:
        """Find the terms of the new words."""
        words, terms = self._words.new(), _Numbering(known_stems)
        spoken = dict(self._spoken.most_common())
        fallback = ENGLISH if settings.language == "auto" else settings.language
        languages = self._languages[self._words.known :]
        languages[languages == UNSURE] = NAMES.index(next(iter(spoken), fallback))
        in_other_script = np.array([not is_latin(name) for name in NAMES])[languages]
        for place in in_other_script.nonzero()[0].tolist():
            if words[place].isascii():
                languages[place] = NAMES.index(ENGLISH)

        word_terms = np.empty(len(words), np.int32)
        for language in np.unique(languages):
            places = np.flatnonzero(languages == language)
            spellings = [words[place] for place in places.tolist()]
            word_terms[places] = terms(stems(spellings, NAMES[language], settings.stop_words))
        new_stems = terms.new()
        is_stop = np.array([stem[0] == STOP_MARK for stem in new_stems], bool)
        uses = np.pad(self._uses, (0, len(self._words) - len(self._uses)))
        return NewWords(words, word_terms, new_stems, is_stop, uses, spoken)
