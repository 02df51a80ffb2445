"""Plain text to terms and a folded-in vector."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array, Sparse, distinct, unit
from lsi.options import LONGEST_QUERY, Filters
from lsi.query.lexicon import UNKNOWN as UNKNOWN
from lsi.query.lexicon import is_stop_word, look_up, words_of
from lsi.store.collection import Collection

# The vector of a term without a row of U comes from this many of its passages at most.
_PASSAGES_FOR_A_TERM = 200
# More variants than these would drown the other words in the query's vector.
_VARIANTS_FOLDED = 3


class Variants(NamedTuple):
    """Other terms that stand for a query's terms, such as completions and compounds.

    One use of `terms[i]` counts as `weights[i]` uses of the query's term at `places[i]`.
    """

    terms: Array
    places: Array
    weights: Array


NO_VARIANTS = Variants(np.zeros(0, np.int32), np.zeros(0, int), np.zeros(0, np.float32))


class Literal(NamedTuple):
    filters: Filters
    is_negated: bool = False


# A document meets a clause if it meets any of its literals.
Clause = tuple[Literal, ...]


class Query(NamedTuple):
    """A text in the index's terms.

    `sequence` has a term or UNKNOWN for each word, stop words too. `terms` are those searched, in
    rising order, with how often each was typed in `counts`. `trust` is 1 for a term that was typed
    right and less for a correction. `vector` is q̂Σ at length 1. `ignored` are the unknown words,
    and `corrected` has what was searched in place of a typed one. Operators give `clauses` for
    hits to meet, and a `reading` for people.
    """

    text: str
    sequence: Array
    terms: Array
    counts: Array
    vector: Array
    ignored: list[str]
    trust: Array | float = 1.0
    variants: Variants = NO_VARIANTS
    corrected: Mapping[str, str] = {}
    clauses: tuple[Clause, ...] = ()
    reading: tuple[str, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def marked(self) -> Array:
        """The terms that count as a match, in rising order."""
        others = self.variants.terms
        return distinct(np.append(self.terms, others)) if len(others) else self.terms


class QueryBuilder:
    """A text's words, which query expansion may replace or give variants before `query`."""

    def __init__(self, collection: Collection, text: str) -> None:
        self.collection, self.text = collection, text
        self.vocabulary = collection.snapshot.vocabulary
        self.spellings = words_of(collection, text)
        self.terms = {word: term for word, (_, term) in look_up(collection, self.spellings).items()}
        # An ordered set. An unknown stop word is neither corrected nor reported.
        self.unknown = {
            word: None
            for word, term in self.terms.items()
            if term == UNKNOWN and not is_stop_word(collection, word)
        }
        self.corrected: dict[str, str] = {}
        # Words that must not be corrected.
        self.literal: set[str] = set()
        # The terms that stand in each word's place, and the trust in those that were replaced.
        self._searched: dict[str, tuple[int, ...]] = {w: (term,) for w, term in self.terms.items()}
        self._trusts: dict[str, float] = {}
        self._variants: dict[str, dict[int, float]] = {}
        self._is_stop = self.vocabulary.is_stop.all().item

    def is_stop(self, word: str) -> bool:
        term = self.terms[word]
        return is_stop_word(self.collection, word) if term == UNKNOWN else self._is_stop(term)

    def context(self, word: str) -> list[int]:
        """List the terms of the other words, but for stop words."""
        terms = {term for other in self.terms if other != word for term in self._searched[other]}
        return [term for term in terms if term != UNKNOWN and not self._is_stop(term)]

    def replace(
        self, word: str, terms: tuple[int, ...], trust: float = 1.0, shown: str = ""
    ) -> None:
        self._searched[word], self._trusts[word] = terms, trust
        self.unknown.pop(word, None)
        if shown and shown != word:
            self.corrected[word] = shown

    def add_variants(self, word: str, weights: Mapping[int, float]) -> None:
        variants = self._variants.setdefault(word, {})
        for term, weight in weights.items():
            variants[term] = max(weight, variants.get(term, 0))

    def merge(self, alternatives: list[str]) -> None:
        """Count some words as one, with the idf of the commonest, as a synonym query does."""
        heads = {
            word: found[0]
            for word in alternatives
            if len(found := self._searched.get(word, ())) == 1
            if found[0] != UNKNOWN and not self._is_stop(found[0])
        }
        first = max(heads, key=lambda word: self.collection.frequencies[heads[word]], default="")
        for word in heads.keys() - {first}:
            self.add_variants(first, {**self._variants.pop(word, {}), heads[word]: 1.0})
            self.replace(word, ())

    def query(self) -> Query:
        sequence = [term for word in self.spellings for term in self._searched[word]]
        tally = Counter(sequence)
        tally.pop(UNKNOWN, None)
        every = sorted(tally)
        # Stop words count only in a query that has nothing else, such as "The Who".
        kept = [term for term in every if not self._is_stop(term)]
        kept = kept if kept or self.unknown else every
        terms, counts = np.array([kept, [tally[term] for term in kept]], np.int32)
        variants = self._variants_of(kept)
        return Query(
            self.text, np.array(sequence, np.int32), terms, counts,
            self._vector(terms, counts, variants), list(self.unknown), self._trust(kept), variants,
            self.corrected,
        )  # fmt: skip

    def _vector(self, terms: Array, counts: Array, variants: Variants) -> Array:
        """Fold in the terms, and the first few variants that count as much as they do."""
        collection = self.collection
        if len(variants.terms):
            equals = variants.terms[variants.weights >= 1][:_VARIANTS_FOLDED]
            terms, counts = np.append(terms, equals), np.append(counts, np.ones_like(equals))
        folded = collection.snapshot.space.fold_in(Sparse(counts, terms, np.array([0, len(terms)])))
        vector: Array = folded.vectors[0]
        if length := folded.lengths.item():
            vector = vector / length
        elif len(terms):
            vector = unit(collection.idf(terms) @ unit(term_vectors(collection, terms)))
        return vector

    def _trust(self, terms: list[int]) -> Array | float:
        if not self._trusts:
            return 1.0
        trust = dict.fromkeys(terms, 0.0)
        for word in self.terms:
            for term in trust.keys() & self._searched[word]:
                trust[term] = max(trust[term], self._trusts.get(word, 1.0))
        return np.array(list(trust.values()), np.float32)

    def _variants_of(self, terms: list[int]) -> Variants:
        """A variant is never one of the query's own terms, and is listed once for each place."""
        if not self._variants:
            return NO_VARIANTS
        places = {term: place for place, term in enumerate(terms)}
        weights = {
            (term, places[head]): weight
            for word, variants in self._variants.items()
            for head in self._searched[word]
            if head in places
            for term, weight in variants.items()
            if term not in places and not self._is_stop(term)
        }
        if not weights:
            return NO_VARIANTS
        others, heads = zip(*weights, strict=True)
        shares = np.array(list(weights.values()), np.float32)
        return Variants(np.array(others, np.int32), np.array(heads), shares)


def parse(collection: Collection, text: str, longest: float = LONGEST_QUERY) -> Query:
    """Take a text word for word."""
    check_length(text, longest)
    return QueryBuilder(collection, text).query()


def check_length(text: str, longest: float = LONGEST_QUERY) -> None:
    if len(text) > longest:
        raise UsageError(
            f"The query is longer than {longest:,} characters. "
            "To compare a whole text, use lsi similar --file."
        )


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
