"""`similar` with the encoder: the mean of the default's score and the encoder's similarity."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from lsi.linalg.arrays import Array, offsets_of, ranges, unit
from lsi.options import Options
from lsi.parallel.threads import usable_cpus
from lsi.rank.collector import Collector, Scored
from lsi.rank.encoder.embeddings import Embeddings
from lsi.rank.similar import UNLIKE
from lsi.store.collection import Collection
from lsi.text.passages import SHORT
from lsi.vectors.encoder.model import Encoder

_RESCORED, _WEIGHT = 50, 0.5
# So many passages, evenly spread, stand for a long document or text. This bounds the encoding.
_SAMPLED = 4


class Likeness:
    """The examples as one of the encoder's vectors, by Rocchio's formula."""

    def __init__(
        self,
        collection: Collection,
        encoder: Encoder,
        liked: Array,
        texts: Sequence[str],
        disliked: Array,
    ) -> None:
        self._embeddings = Embeddings(collection, encoder)
        examples = [*self._of_documents(liked), *map(self._of_text, texts)]
        against = self._of_documents(disliked)
        vector = sum(examples) / len(examples) - UNLIKE * sum(against) / max(len(against), 1)
        self._vector = unit(np.asarray(vector))
        # The part of each rescored hit's score that the encoder brought.
        self.shares: dict[int, float] = {}

    def rerank(
        self, collector: Collector, neighbours: Callable[[Options], Scored], options: Options
    ) -> Scored:
        """Reorder a fixed number of the default's `neighbours`. Its others follow them."""
        found = neighbours(replace(options, n=max(options.n, _RESCORED), min_score=None))
        items, scores = found.take(slice(_RESCORED))
        if not len(items):
            return found
        if collector.is_grouping:
            cosines = np.einsum(
                "ij,j->i", self._of_documents(collector.groups(items)), self._vector
            )
        else:
            cosines = self._embeddings.cosines(self._vector, items)
        added = _WEIGHT * self._embeddings.encoder.similarities(cosines)
        scores = (1 - _WEIGHT) * scores + added
        self.shares = dict(zip(items.tolist(), (added / scores).tolist(), strict=True))
        head = collector.ranked(Scored(items, scores.round(6).astype(np.float32)), _RESCORED)
        return collector.top(head.plus(collector.below(head, found)), options)

    def _of_documents(self, documents: Array) -> Array:
        if not len(documents):
            return np.zeros((0, 1))
        firsts = self._embeddings.collection.snapshot.documents.first_passages
        starts, sizes = firsts[documents], firsts[documents + 1] - firsts[documents]
        counts = np.minimum(sizes, _SAMPLED)
        steps = (
            ranges(np.zeros_like(counts), counts) * sizes.repeat(counts) // counts.repeat(counts)
        )
        vectors = self._embeddings.vectors(starts.repeat(counts) + steps)
        return unit(np.add.reduceat(vectors, offsets_of(counts)[:-1]))

    def _of_text(self, text: str) -> Array:
        step = max(len(text) // _SAMPLED + 1, SHORT)
        parts = [text[start : start + SHORT] for start in range(0, len(text) or 1, step)]
        vectors = self._embeddings.encoder.passages([""] * len(parts), parts, usable_cpus())
        return unit(vectors.sum(axis=0))
