"""The known words that an unknown or unfinished one may stand for.

A noisy channel model (Kernighan, Church and Gale 1990). A candidate's log-likelihood is

    log(1 + its occurrences) − the cost of its edits + its gain from the query's other terms.
"""

import re
from math import exp, log
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, largest
from lsi.query.lexicon import bucket_for, main_languages, stems_of
from lsi.store.collection import Collection
from lsi.text.languages import fold

# The fewest letters for a completion, for one edit and for two. Shorter words have many neighbours.
SHORTEST_PREFIX, _ONE_EDIT, _TWO_EDITS = 3, 5, 9
# Costs, in nats. A replaced letter costs extra, since it most often makes another real word.
_EDIT, _REPLACEMENT, _COMPLETION = 5.0, 1.5, 5.5
# The gain, in nats, for sharing a passage with all the other words of the query.
_CONTEXT = 6.0
# The most completions of an unfinished word, and of `word*`. More reach rarer words, more slowly.
_COMPLETIONS, WILDCARD_WORDS = 16, 256
# The most terms of the query that serve as context, rarest first. Each costs its postings.
_CONTEXT_TERMS = 12
_DIGITS = re.compile(r"\d+")


class Candidate(NamedTuple):
    """A term, in the spelling of `word`. `likelihood` is a logarithm, and `support` the largest
    share of the query's other words that one passage holds with it."""

    term: int
    word: int
    likelihood: float
    is_completion: bool
    support: float = 0.0

    def odds(self, other: "Candidate") -> float:
        return exp(self.likelihood - other.likelihood)


def corrections(collection: Collection, spelling: str, may_replace: bool = True) -> list[Candidate]:
    """List the words within one or two edits that have the same initial and the same digits."""
    folded = fold(spelling)
    if len(folded) < _ONE_EDIT:
        return []
    vocabulary = collection.snapshot.vocabulary
    terms, uses = vocabulary.word_terms.all(), vocabulary.word_uses.all()
    found, most = [], 1 if len(folded) < _TWO_EDITS else 2
    for word, known, edits in bucket_for(collection, folded).near(folded, most):
        is_replaced = len(known) == len(folded) and sorted(known) != sorted(folded)
        if _DIGITS.findall(known) == _DIGITS.findall(folded) and (may_replace or not is_replaced):
            cost = _EDIT * edits + _REPLACEMENT * is_replaced
            found.append(Candidate(terms.item(word), word, log(uses.item(word) + 1) - cost, False))
    return found


def other_forms(collection: Collection, spelling: str) -> list[Candidate]:
    """Correct to an inflection that the index lacks: `protets`, where it has only `protect`.

    Each string one edit away is stemmed. A replaced letter is not tried, as too many would fit.
    """
    if len(spelling) < _ONE_EDIT:
        return []
    # An edit near the end can make any word look inflected, so it must lie within a long stem.
    least_stems = {}
    for at in range(len(spelling) - 2, 0, -1):
        head, letter, tail = spelling[:at], spelling[at], spelling[at + 1 :]
        for missing in ascii_lowercase:
            least_stems[head + missing + letter + tail] = max(at, _ONE_EDIT) + 1
        least_stems[head + tail[0] + letter + tail[1:]] = max(at + 1, _ONE_EDIT - 1)
        if letter == head[-1]:
            least_stems[head + tail] = max(at + 1, _ONE_EDIT - 1)
    stems = stems_of(collection, list(least_stems), main_languages(collection)[0])
    pairs = zip(stems, least_stems.values(), strict=True)
    long_enough = dict.fromkeys(stem for stem, least in pairs if len(stem) >= least)
    terms = map(collection.snapshot.vocabulary.stems.find, long_enough)
    return [candidate_of(collection, term) for term in terms if term is not None]


def candidate_of(collection: Collection, term: int) -> Candidate:
    """Make a candidate of a term, in its commonest spelling."""
    vocabulary = collection.snapshot.vocabulary
    words = np.flatnonzero(vocabulary.word_terms.all() == term)
    uses = vocabulary.word_uses.all().take(words)
    return Candidate(term, words.item(uses.argmax()), log(int(uses.sum()) + 1) - _EDIT, False)


def completions(collection: Collection, prefix: str, most: int = _COMPLETIONS) -> list[Candidate]:
    """List the commonest words that start so, but for stop words."""
    vocabulary, folded = collection.snapshot.vocabulary, fold(prefix)
    words = bucket_for(collection, folded).completions(folded)
    words = words[~vocabulary.is_stop.all().take(vocabulary.word_terms.all().take(words))]
    uses = vocabulary.word_uses.all().take(words).astype(float)
    chosen = largest(uses, most)
    words, likelihoods = words[chosen], np.log1p(uses[chosen]) - _COMPLETION
    rows = vocabulary.word_terms.all().take(words).tolist(), words.tolist(), likelihoods.tolist()
    return [Candidate(*row, True) for row in zip(*rows, strict=True)]


def likeliest_first(
    collection: Collection, candidates: list[Candidate], context: list[int]
) -> list[Candidate]:
    """Keep each term's best candidate, and add its gain from the query's other terms."""
    by_term = {
        candidate.term: candidate for candidate in sorted(candidates, key=lambda g: g.likelihood)
    }
    candidates = list(by_term.values())
    if context and candidates:
        gains, shares = _context_gains(collection, np.array(list(by_term)), np.array(context))
        candidates = [
            candidate._replace(likelihood=candidate.likelihood + gain, support=share)
            for candidate, gain, share in zip(
                candidates, gains.tolist(), shares.tolist(), strict=True
            )
        ]
    return sorted(candidates, key=lambda candidate: -candidate.likelihood)


def _context_gains(collection: Collection, terms: Array, context: Array) -> tuple[Array, Array]:
    """Return log mean exp(c · s) and max s for each term, over the passages that hold it, where s
    is a passage's share of the context's idf."""
    postings = collection.snapshot.postings
    context = context[largest(collection.idf(context), _CONTEXT_TERMS)]
    weights = collection.idf(context)
    places, passages, _ = postings.of(context)
    held = np.zeros(collection.size, np.float32)
    np.add.at(held, passages, (weights / weights.sum()).take(places))
    places, passages, _ = postings.of(terms)
    shares, best = held.take(passages), np.zeros(len(terms), np.float32)
    np.maximum.at(best, places, shares)
    sums = np.bincount(places, np.exp(_CONTEXT * shares), len(terms))
    return np.log((sums + 1) / (collection.frequencies[terms] + 1)), best


def close_spellings(collection: Collection, unknown: list[str]) -> dict[str, str]:
    """Suggest a word for each of the first few. A suggestion may be bolder than a correction."""
    vocabulary, found = collection.snapshot.vocabulary, {}
    for spelling in [word for word in unknown if len(word) > 3][:10]:
        folded = fold(spelling)
        if near := bucket_for(collection, folded).near(folded, 1 if len(folded) < 8 else 2):
            uses = vocabulary.word_uses.all().item
            word, _, _ = min(near, key=lambda match: (match[2], -uses(match[0])))
            found[spelling] = vocabulary.words[word]
    return found
