"""Plain text to terms and a folded-in vector."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array, Sparse, unit
from lsi.options import LONGEST_QUERY
from lsi.store.collection import Collection
from lsi.text import languages
from lsi.text.words import words

UNKNOWN = -1
# The vector of a term without a row of U comes from this many of its passages at most.
_PASSAGES_FOR_A_TERM = 200


class Variants(NamedTuple):
    """Other terms that stand for a query's terms, such as completions and compounds.

    One use of `terms[i]` counts as `weights[i]` uses of the query's term at `places[i]`.
    """

    terms: Array
    places: Array
    weights: Array


NO_VARIANTS = Variants(np.zeros(0, np.int32), np.zeros(0, int), np.zeros(0, np.float32))


class Query(NamedTuple):
    """A text in the index's terms.

    `sequence` has a term or UNKNOWN for each word, stop words too. `terms` are those searched, in
    rising order, with how often each was typed in `counts`. `trust` is 1 for a term that was typed
    right and less for a correction. `vector` is q̂Σ at length 1. `ignored` are the unknown words.
    """

    text: str
    sequence: Array
    terms: Array
    counts: Array
    vector: Array
    ignored: list[str]
    trust: Array | float = 1.0
    variants: Variants = NO_VARIANTS


def parse(collection: Collection, text: str, longest: float = LONGEST_QUERY) -> Query:
    if len(text) > longest:
        raise UsageError(
            f"The query is longer than {longest:,} characters. "
            "To compare a whole text, use lsi similar --file."
        )
    spellings = words(text)
    found = look_up(collection, spellings)
    sequence = [found[word][1] for word in spellings]
    tally = Counter(sequence)
    tally.pop(UNKNOWN, None)
    terms, counts = np.array(sorted(tally.items()), np.int32).reshape(-1, 2).T
    vector = fold_in(collection, Sparse(counts, terms, np.array([0, len(terms)])))[0]

    ignored = unknown_words(collection, found)
    is_content = ~collection.snapshot.vocabulary.is_stop.all().take(terms)
    # Stop words count only in a query that has nothing else, such as "The Who".
    if ignored or is_content.any():
        terms, counts = terms[is_content], counts[is_content]
    if len(terms) and not vector.any():
        vector = unit(collection.idf(terms) @ unit(term_vectors(collection, terms)))
    return Query(text, np.array(sequence, np.int32), terms, counts, vector, ignored)


def fold_in(collection: Collection, counts: Sparse) -> Array:
    """Return q̂Σ for each row of counts, at length 1."""
    return unit(collection.snapshot.space.fold_in(counts).vectors)


def look_up(collection: Collection, spellings: list[str]) -> dict[str, tuple[int, int]]:
    """Find the number of each word, and of its term. Either may be UNKNOWN."""
    snapshot = collection.snapshot
    found = {}
    for spelling in dict.fromkeys(spellings):
        word = snapshot.vocabulary.words.find(spelling)
        term = _by_stem(collection, spelling) if word is None else None
        if word is None and term is None:
            word = collection.accented_words.get(languages.fold(spelling))
        if word is not None:
            term = int(snapshot.vocabulary.word_terms.all()[word])
        found[spelling] = UNKNOWN if word is None else word, UNKNOWN if term is None else term
    return found


def unknown_words(collection: Collection, found: dict[str, tuple[int, int]]) -> list[str]:
    """List the words that the index lacks, but for stop words, which nobody misses."""
    missing = [word for word, (_, term) in found.items() if term == UNKNOWN]
    own = collection.snapshot.settings.stop_words
    language = _languages(collection)[0]
    return [w for w in missing if w not in own and w not in languages.stop_words(language)]


def _languages(collection: Collection) -> list[str]:
    """List the index's main languages, commonest first."""
    spoken: dict[str, int] = collection.snapshot.meta["languages"]
    main = [name for name, uses in spoken.items() if 200 * uses >= sum(spoken.values())]
    chosen = collection.snapshot.settings.language
    return [*main, languages.ENGLISH] if chosen == "auto" else [chosen]


def _by_stem(collection: Collection, spelling: str) -> int | None:
    snapshot = collection.snapshot
    for language in _languages(collection):
        own, version = snapshot.settings.stop_words, snapshot.meta["analyser"]
        [stem] = languages.stems([spelling], language, own, version)
        if (term := snapshot.vocabulary.stems.find(stem)) is not None or stem[
            0
        ] == languages.STOP_MARK:
            return term
    return None


def term_vectors(collection: Collection, terms: Array) -> Array:
    """Return rows of UΣ. Rare and new terms have no row of U: theirs follow from UΣ = AV."""
    snapshot, space = collection.snapshot, collection.snapshot.space
    rows = space.weigher.term_rows[terms]
    vectors = np.zeros((len(terms), len(space.singular_values)), np.float32)
    vectors[rows >= 0] = space.term_vectors[rows[rows >= 0]] * space.singular_values
    for place in np.flatnonzero((rows < 0) & ~snapshot.vocabulary.is_stop[terms]):
        _, passages, counts = snapshot.postings.of(terms[place : place + 1])
        passages, counts = passages[:_PASSAGES_FOR_A_TERM], counts[:_PASSAGES_FOR_A_TERM]
        weights = np.log1p(counts, dtype=np.float32) * snapshot.vectors.lengths[passages]
        vectors[place] = weights @ snapshot.vectors.units(passages) / space.singular_values
    return vectors


def close_spellings(collection: Collection, unknown: list[str]) -> dict[str, str]:
    """For each unknown word, find the commonest of the nearest known ones, if any is near."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    known, uses = (
        collection.snapshot.vocabulary.words.all(),
        collection.snapshot.vocabulary.word_uses.all(),
    )
    found = {}
    for word in [word for word in unknown if len(word) > 3][:10]:
        edits = 1 if len(word) < 8 else 2
        if near := extract(word, known, scorer=OSA.distance, score_cutoff=edits, limit=None):
            found[word] = min(near, key=lambda match: (match[1], -int(uses[match[2]])))[0]
    return found
