"""Numbers for words, and the term of each."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lsi.linalg.arrays import Array, Ragged, distinct
from lsi.settings import Settings
from lsi.text.batches import Analysis
from lsi.text.detection import UNSURE
from lsi.text.languages import ENGLISH, NAMES, STOP_MARK, TURKISH, is_latin, stems
from lsi.text.numbering import Numbering, keys_of
from lsi.text.strings import StringList, pack, unpack

_Stems = tuple[Ragged, Array]


@dataclass(frozen=True)
class NewWords:
    """The words and terms that a run met for the first time, and how often it used every word."""

    words: StringList
    word_keys: Array
    word_terms: Array
    stems: StringList
    stem_keys: Array
    is_stop: Array
    uses: Array
    languages: dict[str, int]


class Vocabulary:
    """Grows batch by batch. Stemming waits until the end, so that each word is stemmed once.

    A spelling has one term, that of the language which uses it most. So a query, which is too
    short to show its language, can simply look its words up.
    """

    def __init__(self, words: Iterable[str] = (), languages: dict[str, int] | None = None) -> None:
        self._words = Numbering(words)
        self._language_uses = Counter(languages)
        self._uses = np.zeros(0, np.uint32)
        self._votes = np.zeros(0, np.int32)
        self._languages = np.zeros(0, np.uint8)

    def __len__(self) -> int:
        return len(self._words)

    def add(self, analysis: Analysis) -> Ragged:
        """Return a batch's passages as rows of word numbers."""
        numbers = self._words(analysis.words, analysis.keys)
        more = 0, len(self._words) - len(self._uses)
        self._uses, self._votes = np.pad(self._uses, more), np.pad(self._votes, more)
        self._languages = np.pad(self._languages, more, constant_values=UNSURE)
        self._uses[numbers] += analysis.uses.astype(np.uint32)
        leads = analysis.votes >= self._votes[numbers]
        self._votes[numbers[leads]] = analysis.votes[leads]
        self._languages[numbers[leads]] = analysis.languages[leads]
        tally = np.bincount(analysis.languages, analysis.votes, len(NAMES)).astype(int).tolist()
        self._language_uses += Counter(dict(zip(NAMES, tally, strict=False)))
        return Ragged(numbers.take(analysis.tokens.values), analysis.tokens.offsets)

    def settle(
        self,
        settings: Settings,
        known_stems: Iterable[str] = (),
        run: Callable[..., Iterable[_Stems]] = map,
    ) -> NewWords:
        """Find the terms of the new words. `run` may share the stemming among workers."""
        words, terms = self._words.new, Numbering(known_stems)
        by_language = dict(self._language_uses.most_common())
        fallback = ENGLISH if settings.language == "auto" else settings.language
        languages = self._languages[self._words.known :]
        if TURKISH in by_language:
            _join_turkish_capitals(words, languages)
        languages[languages == UNSURE] = NAMES.index(next(iter(by_language), fallback))
        in_other_script = np.array([not is_latin(name) for name in NAMES])[languages]
        if in_other_script.any():
            is_ascii = ~words.rows.sums(words.rows.values > 127, bool)
            languages[in_other_script & is_ascii] = NAMES.index(ENGLISH)

        word_terms = np.empty(len(words), np.int32)
        for language in distinct(languages):
            places = np.flatnonzero(languages == language)
            stemmer = partial(_stems, language=NAMES[language], own=settings.stop_words)
            word_terms[places] = np.concatenate(
                [terms(*found) for found in run(stemmer, words.parts(places))]
            )
        new_stems = terms.new
        is_stop = new_stems.rows.values[new_stems.rows.offsets[:-1]] == ord(STOP_MARK)
        uses = np.pad(self._uses, (0, len(self._words) - len(self._uses)))
        word_keys, stem_keys = self._words.keys()[self._words.known :], terms.keys()[terms.known :]
        return NewWords(
            words, word_keys, word_terms, new_stems, stem_keys, is_stop, uses, by_language
        )


def _join_turkish_capitals(words: StringList, languages: Array) -> None:
    """A word of no known language is Turkish if it is a Turkish word but for the dots on its i."""
    turkish, unsure = (np.flatnonzero(languages == n) for n in (NAMES.index(TURKISH), UNSURE))
    known = {word.replace("ı", "i") for word in unpack(words.rows.take(turkish))}
    is_turkish = [word.replace("ı", "i") in known for word in unpack(words.rows.take(unsure))]
    languages[unsure[np.array(is_turkish, bool)]] = NAMES.index(TURKISH)


def _stems(spellings: Ragged, language: str, own: tuple[str, ...]) -> _Stems:
    found = stems(unpack(spellings), language, own)
    return pack(found), keys_of(found)
