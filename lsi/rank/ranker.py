"""The interface of a ranker."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from lsi.linalg.arrays import Array
from lsi.options import Options
from lsi.query.terms import Query
from lsi.rank.collector import Collector, Scored
from lsi.store.collection import Collection


class Pairs(Protocol):
    """What is known of b examples and p candidates for each. The vectors have length 1."""

    @property
    def example_vectors(self) -> Array: ...  # (b, k)
    @property
    def vectors(self) -> Array: ...  # (b, p, k)
    @property
    def cosines(self) -> Array: ...  # (b, p)
    @property
    def word_cosines(self) -> Array: ...  # (b, p), by tf-idf


class WordCandidates(NamedTuple):
    """How `similar` finds candidates by shared words: the best `size` by the example's `terms`
    heaviest terms, among those that at most `frequency` passages hold."""

    size: int
    terms: int
    frequency: int


class Ranker(ABC):
    """Scores passages for a query, and documents for an example. A subclass needs only `search`."""

    takes_scaling = takes_encoder = False
    # Whether its queries have their unknown words corrected, and other spellings added.
    expands = False
    # How a score divides between shared words and the latent space, unless `split` knows better.
    shares = 0.0, 1.0
    word_candidates: WordCandidates | None = None

    @abstractmethod
    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        """Score at least the passages of the best `options.n` hits, in any order.

        Return only those that the filters allow, as `collector.candidates` does.
        """

    def search_many(
        self, collector: Collector, queries: Sequence[Query], options: Options
    ) -> Iterable[Scored]:
        return (self.search(collector, query, options) for query in queries)

    def split(self, collection: Collection, query: Query, passage: int) -> tuple[float, float]:
        """Divide a passage's score into what the query's words earned, and what the space did."""
        return self.shares

    def encoder_share(self, query: Query, passage: int) -> float:
        """Return the part of a hit's score that a sentence encoder brought, after a search."""
        return 0

    def chooser(self, query: Query) -> Callable[[str, int], int] | None:
        """Return a way to find where a text answers the query, if it holds none of its words."""
        return None

    def similarity(self, pairs: Pairs) -> Array:
        """Score each example's candidates (examples, candidates). NaN means no hit."""
        return pairs.cosines
