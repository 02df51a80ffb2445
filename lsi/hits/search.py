"""Queries to ranked passages, by the chosen mode."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lsi.document import Hit
from lsi.hits.describe import hits, without_copies
from lsi.linalg.arrays import Array
from lsi.options import Options
from lsi.query.filters import allowed_passages
from lsi.query.terms import Query
from lsi.rank import bm25, hybrid, latent
from lsi.rank.collector import Scope, Scored
from lsi.store.collection import Collection

# A batch of queries is scanned in one matrix product, with up to this many cosines in it.
_COSINES_AT_ONCE = 2**23


def rank(collection: Collection, queries: Sequence[Query], options: Options) -> Iterator[Scored]:
    scope = Scope(collection, allowed_passages(collection, options.filters), options.passages)
    step = max(_COSINES_AT_ONCE // max(collection.size, 1), 1)
    for start in range(0, len(queries), step):
        batch = queries[start : start + step]
        vectors = np.array([query.vector for query in batch])
        scans = vectors if options.mode == "lexical" else collection.scanner.estimates(vectors)
        for query, scanned in zip(batch, scans, strict=True):
            yield cut(scope, _score(scope, query, scanned, options), options)


def _score(scope: Scope, query: Query, scanned: Array, options: Options) -> Scored:
    if options.mode == "latent":
        nearest = partial(latent.nearest, scope, query.vector, scanned)
        return latent.rank(scope, query.vector, nearest, options.n, options.scaling)
    weights = bm25.term_weights(scope.collection, query.terms, query.counts)
    scores = bm25.scores(scope.collection, query.terms, weights)
    if options.mode == "hybrid":
        return hybrid.rank(scope, query, scanned, scores, options.n)
    return scope.contenders(scores, 0, options.n)


def cut(scope: Scope, scored: Scored, options: Options) -> Scored:
    """Keep the best `n` that reach `min_score`, in order."""
    if options.min_score is not None:
        scored = scored.take(scored.scores >= options.min_score)
    return scope.ranked(scored, options.n)


def search(collection: Collection, queries: Sequence[Query], options: Options) -> list[list[Hit]]:
    pairs = zip(queries, rank(collection, queries, options), strict=True)
    return [_hits(collection, query, ranked, options) for query, ranked in pairs]


def _hits(collection: Collection, query: Query, ranked: Scored, options: Options) -> list[Hit]:
    cosines = ranked.scores
    if options.mode != "latent":
        cosines = latent.cosines(collection, query.vector, ranked.passages)
    found = hits(collection.snapshot, ranked, cosines, query.terms)
    if options.explain:
        from lsi.rank.explain import explain

        found = [
            replace(hit, explanation=explain(collection, query, passage, options.mode))
            for hit, passage in zip(found, ranked.passages.tolist(), strict=True)
        ]
    return without_copies(found, options, lambda more: search(collection, [query], more)[0])
