"""Query expansion: corrections, completions, compounds and joined spellings."""

import re
from itertools import pairwise, zip_longest

from lsi.query import compounds, spelling
from lsi.query.lexicon import is_identifier, look_up
from lsi.query.spelling import Candidate
from lsi.query.terms import UNKNOWN, QueryBuilder
from lsi.text.words import words

# The weight of a corrected word, against 1 for one that was typed right.
_TRUST = 0.9
# The weight of one occurrence of each kind of variant, against 1 for the word itself.
_COMPOUND, _PART, _JOINED, _RUN_TOGETHER, _OTHER_COMPLETION = 0.7, 0.2, 1.0, 0.5, 0.5
# A runner-up correction stays as a variant if its odds against the best are at least these.
_LEAST_ODDS = 0.2
# From this length on, a word is seldom within an edit of another, or made of two, by chance.
_LONG_WORD = 8
# The longest word that is also looked up with dots, as U.N.E.S.C.O. is.
_LONGEST_ACRONYM = 6
# The most words that are corrected, and that get variants. This bounds the time for a pasted page.
_MOST_CORRECTED, _MOST_EXPANDED = 12, 24
# The most terms that `word*` becomes for a ranker without variants.
_WILDCARD_TERMS = 16

_PUNCTUATED = re.compile(r"(?<![\w.-])\w++(?:[-.‐]\w++)+")
_CODE = re.compile(r"(?<!\S)[^\s\d]*+\d\S*")


def join_spellings(builder: QueryBuilder) -> None:
    """Let `vue.js`, `usa` and `data center` meet `vuejs`, `u.s.a` and `datacenter`."""
    find, term_of = builder.vocabulary.words.find, builder.vocabulary.word_terms.all().item
    if "-" in builder.text or "." in builder.text or not builder.text.isascii():
        for typed in dict.fromkeys(_PUNCTUATED.findall(builder.text.lower())):
            # Without its dots, 1.2.3 would be 123 and 12.3 as well.
            joined = "".join(re.split(r"(?<!\d)[-.‐]|[-.‐](?!\d)", typed))
            if joined != typed and (word := find(joined)) is not None:
                _join(builder, typed, joined, term_of(word), _JOINED)
    first_few = builder.spellings[:_MOST_EXPANDED]
    for short in first_few:
        is_acronym = 1 < len(short) <= _LONGEST_ACRONYM and short.isalpha()
        if is_acronym and (word := find(dotted := ".".join(short))) is not None:
            _join(builder, short, dotted, term_of(word), _JOINED)
    for first, second in pairwise(first_few):
        word = find(first + second)
        if word is not None and first.isalpha() and not builder.is_stop(first):
            _join(builder, f"{first} {second}", first + second, term_of(word), _RUN_TOGETHER)


def _join(builder: QueryBuilder, typed: str, joined: str, term: int, weight: float) -> None:
    """Make a term a variant of the parts of `typed`, or replace them by it if one is unknown."""
    if builder.vocabulary.is_stop.all()[term]:
        return
    parts = [part for part in dict.fromkeys(words(typed)) if part in builder.terms]
    known = [part for part in parts if part not in builder.unknown]
    if len(known) < len(parts):
        builder.corrected[typed] = joined
        for part in parts:
            builder.replace(part, (term,) if part == parts[0] else ())
        builder.add_variants(
            parts[0], {builder.terms[part]: _PART for part in known if not builder.is_stop(part)}
        )
    elif len(parts) > 1 and all(map(builder.is_stop, parts)):  # "to-do" is a word, "to do" is not
        builder.replace(parts[-1], (term,))
    else:
        for part in parts:
            builder.add_variants(part, {term: weight})


def add_compounds(builder: QueryBuilder) -> None:
    """Give each known word the compounds that it is a part of, and its own parts."""
    collection = builder.collection
    if not compounds.has_compounds(collection):
        return
    known = [w for w, term in builder.terms.items() if term != UNKNOWN and not builder.is_stop(w)]
    for word in known[:_MOST_EXPANDED]:
        if not compounds.is_of_compounding_language(collection, builder.terms[word]):
            continue
        stem = builder.vocabulary.stems[builder.terms[word]]
        builder.add_variants(word, dict.fromkeys(compounds.containing(collection, stem), _COMPOUND))
        if len(word) >= _LONG_WORD and word.isalpha():
            parts = compounds.split(collection, word)
            builder.add_variants(word, dict.fromkeys(parts.values(), _PART))


def _unfinished(builder: QueryBuilder, typed: str) -> str:
    """Return the word that a text ends in: all of `max_con`, if some identifier starts so."""
    *others, last = words(typed)
    wholes = [word for word in others if is_identifier(word) and typed.lower().endswith(word)]
    if not (wholes and spelling.completions(builder.collection, wholes[-1], 1)):
        return last
    if last in builder.unknown:
        builder.replace(last, ())
    return wholes[-1]


def complete(builder: QueryBuilder) -> None:
    """Read the last word as unfinished."""
    typed = builder.text.rsplit(maxsplit=1)[-1]
    if not builder.spellings or words(typed)[-1:] != builder.spellings[-1:]:
        return
    word = _unfinished(builder, typed)
    candidates = spelling.completions(builder.collection, word)
    is_stop = builder.is_stop(word)
    if candidates and (is_stop or word in builder.unknown):
        candidates = spelling.likeliest_first(builder.collection, candidates, builder.context(word))
        # "her" may be the start of "heroku", but the end of "The Who" is not that of "whole".
        if is_stop and len(builder.spellings) > 1 and candidates[0].support < 0.99:
            return
        _adopt(builder, word, candidates[0], 1.0)
        builder.add_variants(word, _runners_up(candidates))
    else:
        builder.add_variants(word, {candidate.term: _OTHER_COMPLETION for candidate in candidates})


def add_wildcard(builder: QueryBuilder, typed: str, as_variants: bool) -> str:
    """Expand `word*` to the words with that prefix, and describe the expansion for the user."""
    word = _unfinished(builder, typed)
    candidates = spelling.completions(builder.collection, word, spelling.WILDCARD_WORDS)
    builder.literal.add(word)
    if not candidates:
        return f"{word}* as no word, since none starts so"
    terms = tuple(dict.fromkeys(candidate.term for candidate in candidates))
    builder.replace(word, terms[: 1 if as_variants else _WILDCARD_TERMS])
    if as_variants:
        builder.add_variants(word, dict.fromkeys(terms, 1.0))
    named = [builder.vocabulary.words[candidate.word] for candidate in candidates[:3]]
    more = f" and {len(candidates) - 3} more" if len(candidates) > 3 else ""
    return f"{word}* as {', '.join(named)}{more}"


def correct(builder: QueryBuilder) -> None:
    """Correct the unknown words, except numbers and codes."""
    if not builder.unknown:
        return
    for whole in [word for word in builder.unknown if "_" in word][:_MOST_CORRECTED]:
        _correct_identifier(builder, whole)
    codes = {word for code in _CODE.findall(builder.text) for word in words(code)} | builder.literal
    unknown = [word for word in builder.unknown if word not in codes and _is_wordlike(word)]
    unknown = sorted(unknown, key=len, reverse=True)[:_MOST_CORRECTED]
    candidates = {word: _candidates(builder, word) for word in unknown}
    # The longest word's correction is the most reliable, and serves as context for the others.
    for word in unknown:
        is_off_topic = any(not candidates[other] for other in unknown if other != word)
        _correct(builder, word, candidates[word], is_off_topic)


def _correct_identifier(builder: QueryBuilder, whole: str) -> None:
    """Mend `sqlite3_busy_timout`, in which a part is unknown, but never `err_code_b`."""
    parts = whole.split("_")
    for candidate in sorted(
        spelling.corrections(builder.collection, whole), key=lambda g: -g.likelihood
    ):
        meant = builder.vocabulary.words[candidate.word]
        typos = [pair for pair in zip_longest(parts, meant.split("_")) if pair[0] != pair[1]]
        if all(typed in builder.unknown and len(typed) > 3 and right for typed, right in typos):
            _adopt(builder, whole, candidate, _TRUST)
            for typed, right in typos:
                _, term = look_up(builder.collection, [right])[right]
                builder.replace(typed, (term,), _TRUST)
            return


def _is_wordlike(word: str) -> bool:
    """Rule out identifiers and CJK bigrams, whose parts are searched anyway."""
    return not is_identifier(word) and words(word) == [word]


def _candidates(builder: QueryBuilder, word: str) -> list[Candidate]:
    collection = builder.collection
    # Capitals may be a code, such as a booking's, and then another letter makes another code.
    is_in_capitals = word.upper() != word and word.upper() in builder.text
    candidates = spelling.corrections(collection, word, may_replace=not is_in_capitals)
    if len(word) >= spelling.SHORTEST_PREFIX:
        candidates += spelling.completions(collection, word)
    return candidates or spelling.other_forms(collection, word)


def _correct(
    builder: QueryBuilder, word: str, candidates: list[Candidate], is_off_topic: bool
) -> None:
    collection, context = builder.collection, builder.context(word)
    candidates = spelling.likeliest_first(collection, candidates, context)
    # A short word is within an edit of some known one by chance. If another word of the query has
    # no candidate at all, as in "flu shot", a passage must hold it with the rest of the query.
    is_prefix = len(word) <= spelling.SHORTEST_PREFIX
    if (is_off_topic and not context and len(word) < _LONG_WORD) or (is_prefix and context):
        candidates = [candidate for candidate in candidates if candidate.support]
    wholes = []
    if not candidates or compounds.has_compounds(collection):
        wholes = compounds.with_unknown_part(collection, word)

    if candidates:
        _adopt(builder, word, candidates[0], _TRUST)
        builder.add_variants(word, _runners_up(candidates))
    elif wholes:
        _adopt(builder, word, spelling.candidate_of(collection, wholes[0]), _TRUST)
    elif parts := compounds.split(collection, word):
        builder.replace(word, tuple(parts.values()), _TRUST, " ".join(parts))
    builder.add_variants(word, dict.fromkeys(wholes, _COMPOUND))


def _runners_up(candidates: list[Candidate]) -> dict[int, float]:
    """Weigh the other candidates by their odds against the first. Every completion stays."""
    best, weights = candidates[0], {}
    for candidate in candidates[1:]:
        if candidate.is_completion and best.is_completion:
            weights[candidate.term] = max(candidate.odds(best), _OTHER_COMPLETION)
        elif candidate.odds(best) >= _LEAST_ODDS:
            weights[candidate.term] = candidate.odds(best)
    return weights


def _adopt(builder: QueryBuilder, word: str, candidate: Candidate, trust: float) -> None:
    builder.replace(word, (candidate.term,), trust, builder.vocabulary.words[candidate.word])
