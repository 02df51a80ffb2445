"""What else a query's words may mean: corrections, completions, compounds and joined spellings."""

import re
from itertools import pairwise, zip_longest

from lsi.query import compounds, spelling
from lsi.query.lexicon import has_joint, look_up
from lsi.query.spelling import Guess
from lsi.query.terms import UNKNOWN, Draft, Replacement
from lsi.text.words import words

# What a guessed word counts for, beside 1 for one that was typed right.
_TRUST = 0.9
# What one use of a variant counts for, beside 1 for the word itself.
_COMPOUND, _PART, _JOINED, _RUN_TOGETHER, _OTHER_COMPLETION = 0.7, 0.2, 1.0, 0.5, 0.5
# Another correction stays as a variant if its odds against the best are at least these.
_LEAST_ODDS = 0.2
# A word of this many letters is seldom near another by chance.
_SURE = 8
# U.N.E.S.C.O. has this many letters.
_LONGEST_ACRONYM = 6
# The most words that are corrected, and that get variants. A pasted page needs neither.
_MOST_GUESSED, _MOST_EXPANDED = 12, 24
# The most words that `word*` becomes for a ranker without variants.
_WILD_WORDS = 16

_JOINTED = re.compile(r"(?<![\w.-])\w++(?:[-.‐]\w++)+")
_CODE = re.compile(r"(?<!\S)[^\s\d]*+\d\S*")


def join_spellings(draft: Draft) -> None:
    """Let `vue.js`, `usa` and `data center` meet `vuejs`, `u.s.a` and `datacenter`."""
    vocabulary = draft.collection.snapshot.vocabulary
    find, term_of = vocabulary.words.find, vocabulary.word_terms.all().item
    if "-" in draft.text or "." in draft.text or not draft.text.isascii():
        for typed in dict.fromkeys(_JOINTED.findall(draft.text.lower())):
            # Without its joints, 1.2.3 would be 123 and 12.3 as well.
            joined = "".join(re.split(r"(?<!\d)[-.‐]|[-.‐](?!\d)", typed))
            if joined != typed and (word := find(joined)) is not None:
                _join(draft, typed, joined, term_of(word), _JOINED)
    first_few = draft.spellings[:_MOST_EXPANDED]
    for short in first_few:
        is_acronym = 1 < len(short) <= _LONGEST_ACRONYM and short.isalpha()
        if is_acronym and (word := find(dotted := ".".join(short))) is not None:
            _join(draft, short, dotted, term_of(word), _JOINED)
    for first, second in pairwise(first_few):
        word = find(first + second)
        if word is not None and first.isalpha() and not draft.is_stop(first):
            _join(draft, f"{first} {second}", first + second, term_of(word), _RUN_TOGETHER)


def _join(draft: Draft, typed: str, joined: str, term: int, weight: float) -> None:
    """Make a term a variant of the parts of `typed`. If one is unknown, it is the other way."""
    if draft.collection.snapshot.vocabulary.is_stop.all()[term]:
        return
    parts = [part for part in dict.fromkeys(words(typed)) if part in draft.terms]
    known = [part for part in parts if part not in draft.unknown]
    if len(known) < len(parts):
        draft.corrected[typed] = joined
        for part in parts:
            draft.replace(part, Replacement((term,) if part == parts[0] else ()))
        draft.add_variants(
            parts[0], {draft.terms[part]: _PART for part in known if not draft.is_stop(part)}
        )
    elif len(parts) > 1 and all(map(draft.is_stop, parts)):  # "to-do" is a word, "to do" is not
        draft.replace(parts[-1], Replacement((term,)))
    else:
        for part in parts:
            draft.add_variants(part, {term: weight})


def add_compounds(draft: Draft) -> None:
    """Give each known word the compounds that it is a part of, and its own parts."""
    collection = draft.collection
    if not compounds.has_compounds(collection):
        return
    known = [w for w, term in draft.terms.items() if term != UNKNOWN and not draft.is_stop(w)]
    for word in known[:_MOST_EXPANDED]:
        if not compounds.is_of_compounding_language(collection, draft.terms[word]):
            continue
        stem = collection.snapshot.vocabulary.stems[draft.terms[word]]
        draft.add_variants(word, dict.fromkeys(compounds.containing(collection, stem), _COMPOUND))
        if len(word) >= _SURE and word.isalpha():
            parts = compounds.split(collection, word)
            draft.add_variants(word, dict.fromkeys(parts.values(), _PART))


def _unfinished(draft: Draft, typed: str) -> str:
    """Return the word that a text ends in: all of `max_con`, if some identifier starts so."""
    *others, last = words(typed)
    wholes = [word for word in others if has_joint(word) and typed.lower().endswith(word)]
    if not (wholes and spelling.completions(draft.collection, wholes[-1], 1)):
        return last
    if last in draft.unknown:
        draft.replace(last, Replacement(()))
    return wholes[-1]


def complete(draft: Draft) -> None:
    """Read the last word as unfinished."""
    typed = draft.text.rsplit(maxsplit=1)[-1]
    if not draft.spellings or words(typed)[-1:] != draft.spellings[-1:]:
        return
    word = _unfinished(draft, typed)
    guesses = spelling.completions(draft.collection, word)
    is_stop = draft.is_stop(word)
    if guesses and (is_stop or word in draft.unknown):
        guesses = spelling.likeliest_first(draft.collection, guesses, draft.context(word))
        # "her" may be the start of "heroku", but the end of "The Who" is not that of "whole".
        if is_stop and len(draft.spellings) > 1 and guesses[0].support < 0.99:
            return
        _adopt(draft, word, guesses[0], 1.0)
        draft.add_variants(word, _runners_up(guesses))
    else:
        draft.add_variants(word, {guess.term: _OTHER_COMPLETION for guess in guesses})


def add_wildcard(draft: Draft, typed: str, as_variants: bool) -> str:
    """Let a word stand for all that start so, and say for which."""
    word = _unfinished(draft, typed)
    guesses = spelling.completions(draft.collection, word, spelling.MOST_WILD)
    draft.literal.add(word)
    if not guesses:
        return f"{word}* as no word, since none starts so"
    terms = tuple(dict.fromkeys(guess.term for guess in guesses))
    draft.replace(word, Replacement(terms[: 1 if as_variants else _WILD_WORDS]))
    if as_variants:
        draft.add_variants(word, dict.fromkeys(terms, 1.0))
    named = [draft.collection.snapshot.vocabulary.words[guess.word] for guess in guesses[:3]]
    more = f" and {len(guesses) - 3} more" if len(guesses) > 3 else ""
    return f"{word}* as {', '.join(named)}{more}"


def correct(draft: Draft) -> None:
    """Guess at the unknown words, but for numbers and codes."""
    if not draft.unknown:
        return
    for whole in [word for word in draft.unknown if "_" in word][:_MOST_GUESSED]:
        _correct_identifier(draft, whole)
    codes = {word for code in _CODE.findall(draft.text) for word in words(code)} | draft.literal
    unknown = [word for word in draft.unknown if word not in codes and _is_wordlike(word)]
    unknown = sorted(unknown, key=len, reverse=True)[:_MOST_GUESSED]
    guesses = {word: _guesses(draft, word) for word in unknown}
    # The longest is the surest, and is then context for the others.
    for word in unknown:
        is_among_strangers = any(not guesses[other] for other in unknown if other != word)
        _correct(draft, word, guesses[word], is_among_strangers)


def _correct_identifier(draft: Draft, whole: str) -> None:
    """Mend `sqlite3_busy_timout`, in which a part is unknown, but never `err_code_b`."""
    parts = whole.split("_")
    for guess in sorted(spelling.corrections(draft.collection, whole), key=lambda g: -g.likelihood):
        meant = draft.collection.snapshot.vocabulary.words[guess.word]
        slips = [pair for pair in zip_longest(parts, meant.split("_")) if pair[0] != pair[1]]
        if all(typed in draft.unknown and len(typed) > 3 and right for typed, right in slips):
            _adopt(draft, whole, guess, _TRUST)
            for typed, right in slips:
                _, term = look_up(draft.collection, [right])[right]
                draft.replace(typed, Replacement((term,), _TRUST))
            return


def _is_wordlike(word: str) -> bool:
    """Not so an identifier or a pair of Chinese letters, whose parts are searched anyway."""
    return not has_joint(word) and words(word) == [word]


def _guesses(draft: Draft, word: str) -> list[Guess]:
    collection = draft.collection
    # Capitals may be a code, such as a booking's, and then another letter makes another code.
    is_in_capitals = word.upper() != word and word.upper() in draft.text
    guesses = spelling.corrections(collection, word, may_replace=not is_in_capitals)
    if len(word) >= spelling.SHORTEST_BEGINNING:
        guesses += spelling.completions(collection, word)
    return guesses or spelling.other_forms(collection, word)


def _correct(draft: Draft, word: str, guesses: list[Guess], is_among_strangers: bool) -> None:
    collection, context = draft.collection, draft.context(word)
    guesses = spelling.likeliest_first(collection, guesses, context)
    # A short word lies near some known one by chance. Beside words that the index knows nothing
    # like, as in "flu shot", it needs a passage that holds it with the rest of the query.
    is_beginning = len(word) <= spelling.SHORTEST_BEGINNING
    if (is_among_strangers and not context and len(word) < _SURE) or (is_beginning and context):
        guesses = [guess for guess in guesses if guess.support]
    wholes = []
    if not guesses or compounds.has_compounds(collection):
        wholes = compounds.with_unknown_part(collection, word)

    if guesses:
        _adopt(draft, word, guesses[0], _TRUST)
        draft.add_variants(word, _runners_up(guesses))
    elif wholes:
        _adopt(draft, word, spelling.guess_at(collection, wholes[0]), _TRUST)
    elif parts := compounds.split(collection, word):
        draft.replace(word, Replacement(tuple(parts.values()), _TRUST), " ".join(parts))
    draft.add_variants(word, dict.fromkeys(wholes, _COMPOUND))


def _runners_up(guesses: list[Guess]) -> dict[int, float]:
    """Weigh the other guesses by their odds against the first. Every completion stays."""
    best, weights = guesses[0], {}
    for guess in guesses[1:]:
        if guess.is_completion and best.is_completion:
            weights[guess.term] = max(guess.odds(best), _OTHER_COMPLETION)
        elif guess.odds(best) >= _LEAST_ODDS:
            weights[guess.term] = guess.odds(best)
    return weights


def _adopt(draft: Draft, word: str, guess: Guess, trust: float) -> None:
    meant = draft.collection.snapshot.vocabulary.words[guess.word]
    draft.replace(word, Replacement((guess.term,), trust), meant)
