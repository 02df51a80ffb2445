"""The hits for some queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lsi.document import Hit
from lsi.hits.describe import hits, without_copies
from lsi.options import Options
from lsi.query.filters import allowed_passages
from lsi.query.reading import interpret
from lsi.query.terms import Query
from lsi.rank import latent, ranker_for
from lsi.rank.collector import Collector, Scored
from lsi.store.collection import Collection


def read(collection: Collection, text: str, options: Options) -> Query:
    """Return the query that a search with these options makes of a text."""
    return interpret(collection, text, options, ranker_for(options).expands)


def rank(collection: Collection, queries: Sequence[Query], options: Options) -> Iterator[Scored]:
    """Yield the best passages for each query, in order."""
    allowed = allowed_passages(collection, options.filters)
    collector = Collector(collection, allowed, options.passages)
    for scored in ranker_for(options).search_many(collector, queries, options):
        yield collector.top(scored, options)


def search(collection: Collection, queries: Sequence[Query], options: Options) -> list[list[Hit]]:
    pairs = zip(queries, rank(collection, queries, options), strict=True)
    return [_hits(collection, query, ranked, options) for query, ranked in pairs]


def _hits(collection: Collection, query: Query, ranked: Scored, options: Options) -> list[Hit]:
    ranker, cosines = ranker_for(options), ranked.scores
    if not ranker.takes_scaling:
        cosines = latent.cosines(collection, query.vector, ranked.passages)
    found = hits(collection.snapshot, ranked, cosines, query.marked)
    if options.explain:
        from lsi.rank.explain import explain

        found = [
            replace(hit, explanation=explain(collection, ranker, query, passage))
            for hit, passage in zip(found, ranked.passages.tolist(), strict=True)
        ]
    return without_copies(found, options, lambda more: search(collection, [query], more)[0])
