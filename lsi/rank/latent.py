"""The latent ranker of Deerwester et al. (1990): cos(q̂Σᴾ, vⱼΣᴾ), where q̂ = qᵀUΣ⁻¹."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from lsi.linalg.arrays import Array, largest, unit
from lsi.options import Options
from lsi.query.terms import Query
from lsi.rank.collector import NOTHING, Collector, Scored
from lsi.rank.ranker import Ranker
from lsi.store.collection import Collection
from lsi.vectors.scan import MARGIN, Scanner

_BELOW_ANY_COSINE = -2.0
# From this many queries on, one matrix product is quicker than a scan for each.
_BATCH = 32
# Bounds on memory: the vectors that are decoded at once, and the hits of a batch sought at once.
_ROWS_AT_ONCE, _HITS_AT_ONCE = 1024, 10_240
# A batch samples one document in 16. A larger sample takes longer, and lets fewer passages through.
_SAMPLE_STRIDE = 16
# A sketch shortlists one passage in 128, and at least 1,024. A longer list misses less.
_SHORTLIST_RATIO, _SHORTEST_LIST = 128, 1024
# A shortlist is trusted if this many of its best by the full cosine were in its upper half.
_CHECKED = 10


class Latent(Ranker):
    takes_scaling = True

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        collection, vector = collector.collection, query.vector
        # The scan is for P = 1, so any other scaling compares every passage exactly.
        count = options.n if options.scaling == 1 else collection.size
        passages, _ = nearest(collector, vector, collection.scanner.estimates(vector), count)
        return Scored(passages, cosines(collection, vector, passages, options.scaling))

    def search_many(
        self, collector: Collector, queries: Sequence[Query], options: Options
    ) -> Iterator[Scored]:
        """Scan for a block of queries in one matrix product."""
        collection, n = collector.collection, options.n
        sample = collection.snapshot.documents.first_passages.all()[:-1:_SAMPLE_STRIDE]
        if collector.allowed is not None:
            sample = sample[collector.allowed[sample]]
        if len(queries) < _BATCH or options.scaling != 1 or len(sample) < n:
            yield from super().search_many(collector, queries, options)
            return
        step = max(_HITS_AT_ONCE // max(n, 10), _BATCH)
        for start in range(0, len(queries), step):
            vectors = np.array([query.vector for query in queries[start : start + step]])
            (passages, offsets), scanned = collection.scanner.contenders(vectors, sample, n)
            shortlists = []
            for first, last in pairwise(offsets.tolist()):
                found = Scored(passages[first:last], scanned[first:last])
                if collector.allowed is not None:
                    found = found.take(collector.allowed[found.passages])
                least = collector.kth_score(found, n) - MARGIN
                shortlists.append(found.passages[found.scores >= least])
            sizes = np.array(list(map(len, shortlists)))
            owners = np.arange(len(vectors)).repeat(sizes)
            exact = cosines(collection, vectors, np.concatenate(shortlists), owners=owners)
            yield from map(Scored, shortlists, np.split(exact, sizes.cumsum()[:-1]))


def cosines(
    collection: Collection,
    vector: Array,
    passages: Array,
    scaling: float = 1,
    read: Callable[[Array], Array] | None = None,
    owners: Array | None = None,
) -> Array:
    """Return the exact cosines of a unit vector q̂Σ with passages, or what `read` gives for them.

    For a batch, `vector` has a row for each query, and `owners` names each passage's query.
    """
    snapshot = collection.snapshot
    found = np.empty(len(passages), np.float32)
    for start in range(0, len(passages), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows = (read or snapshot.vectors.units)(passages[part])
        query = vector if owners is None else vector[owners[part]]
        if scaling != 1:
            rows, query = (unit(snapshot.space.rescale(side, scaling)) for side in (rows, query))
        # Unlike BLAS, einsum rounds a row in the same way wherever it stands, so ties stay ties.
        np.einsum("...j,...j->...", rows, query, out=found[part])
    return np.minimum(found, 1, out=found)


def nearest(
    collector: Collector,
    vector: Array,
    estimates: Array,
    count: int,
    oversampling: int = 32,
    scanner: Scanner | None = None,
) -> Scored:
    """Find the passages that may be the best `count` hits, with cosines to within MARGIN.

    If the estimates are a sketch, it shortlists at least `oversampling` passages for each hit.
    `scanner` is the one that made them, if not that of the latent vectors.
    """
    if not vector.any():
        return NOTHING
    scanner, size = scanner or collector.collection.scanner, len(estimates)
    if scanner.sketches:
        by_passage = collector._replace(by_passage=True)
        length = max(size // _SHORTLIST_RATIO, _SHORTEST_LIST, count * oversampling)
        while length < size // 4:
            listed = by_passage.candidates(estimates, _BELOW_ANY_COSINE, length)
            found = listed._replace(scores=scanner.cosines(vector[None], listed.passages)[0])
            if len(listed.scores) < length or _is_trusted(collector, listed, found, count):
                return found.take(found.scores >= collector.kth_score(found, count) - MARGIN)
            length *= 4
        [estimates] = scanner.cosines(vector[None])
    return collector.candidates(estimates, _BELOW_ANY_COSINE, count, MARGIN)


def _is_trusted(collector: Collector, sketched: Scored, found: Scored, count: int) -> bool:
    """Refuse a shortlist that nearly missed its best, or that a few long documents fill."""
    least = sketched.scores[largest(found.scores, _CHECKED)].min()
    in_upper_half = 2 * np.count_nonzero(sketched.scores > least) < len(sketched.scores)
    return bool(in_upper_half) and len(collector.best_of_each(found).scores) >= 4 * count
