"""A snapshot, with the statistics that searches derive from it and keep."""

import weakref
from collections.abc import Callable
from functools import cached_property, lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse, run_starts
from lsi.store.snapshot import Snapshot
from lsi.vectors.encoder.choice import Encoders
from lsi.vectors.scan import Scanner

P = ParamSpec("P")
R = TypeVar("R")


def idf(frequencies: Array, size: int) -> Array:
    """BM25's inverse document frequency, in the form that is never negative."""
    idfs: Array = np.log(np.float32(size + 1) / (frequencies.astype(np.float32) + 0.5))
    return idfs


class Collection:
    """These statistics are live: they follow every update, unlike the weights of the fit."""

    def __init__(self, snapshot: Snapshot, encoders: Encoders | None = None) -> None:
        self.snapshot = snapshot
        self.encoders = encoders or Encoders()
        self.scanner = Scanner(snapshot.vectors.coarse)
        self.size = len(snapshot.passages)
        self.live_passages: int = self.size - snapshot.meta["removed_passages"]
        self.caches: dict[object, Callable[..., Any]] = {}

    @cached_property
    def frequencies(self) -> Array:
        """How many passages hold each term."""
        return self.snapshot.postings.frequencies()

    @cached_property
    def label_frequencies(self) -> Array:
        """How many passages have each term in a label."""
        return self.snapshot.label_postings.frequencies()

    def idf(self, terms: Array) -> Array:
        return self._idfs.take(terms)

    @cached_property
    def any_frequencies(self) -> Array:
        """How many passages hold each term, or if none does, how many have it in a label."""
        return np.where(self.frequencies, self.frequencies, self.label_frequencies)

    @cached_property
    def _idfs(self) -> Array:
        return idf(self.any_frequencies, self.live_passages)

    @cached_property
    def content_idfs(self) -> Array:
        """Each term's idf, and 0 for a stop word."""
        idfs: Array = self._idfs * ~self.snapshot.vocabulary.is_stop.all()
        return idfs

    @cached_property
    def mean_length(self) -> float:
        return max(
            float(self.snapshot.passages.lengths.all().sum()) / max(self.live_passages, 1), 1
        )

    @cached_property
    def live(self) -> Array | None:
        """Mark the passages that were not removed. None stands for all."""
        return (
            None
            if self.live_passages == self.size
            else self.spread(self.snapshot.documents.alive.all())
        )

    def spread(self, by_document: Array) -> Array:
        """Give each passage its document's value."""
        return by_document.repeat(self.snapshot.documents.sizes)

    def passages_of(self, documents: Array) -> Ragged:
        """Return a row of passages for each document."""
        firsts = self.snapshot.documents.first_passages[documents]
        return Ragged.of_ranges(firsts, self.snapshot.documents.sizes.take(documents))

    def without_stop_words(self, terms: Ragged) -> Ragged:
        return terms.where(~self.snapshot.vocabulary.is_stop.all().take(terms.values))

    def tfidf(self, counts: Sparse) -> Sparse:
        """Weigh rows of counts, and scale them to length 1."""
        weights = np.log1p(counts.values, dtype=np.float32) * self.idf(counts.columns)
        return counts._replace(values=weights).normalized()[0]

    @cached_property
    def commonest_words(self) -> Array:
        """Each term's commonest spelling."""
        word_terms = self.snapshot.vocabulary.word_terms.all()
        order = np.lexsort((-self.snapshot.vocabulary.word_uses.all().astype(np.int64), word_terms))
        return order.take(run_starts(word_terms[order]))

    def spelling(self, term: int) -> str:
        return self.snapshot.vocabulary.words[self.commonest_words[term]]


Derivation = Callable[Concatenate[Collection, P], R]


def cached(most: int) -> Callable[[Derivation[P, R]], Derivation[P, R]]:
    """Like `lru_cache`, for a function of a collection. Its results go when the collection does."""

    def decorate(function: Derivation[P, R]) -> Derivation[P, R]:
        @wraps(function)
        def call(collection: Collection, /, *arguments: P.args, **named: P.kwargs) -> R:
            if function not in collection.caches:
                owner = weakref.ref(collection)  # a cycle would keep a stale index in memory
                collection.caches[function] = lru_cache(most)(
                    lambda *given, **by_name: function(cast(Collection, owner()), *given, **by_name)
                )
            result: R = collection.caches[function](*arguments, **named)
            return result

        return call

    return decorate
