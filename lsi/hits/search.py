"""The hits for some queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lsi.document import Hit
from lsi.errors import UsageError
from lsi.hits.describe import hits, without_copies
from lsi.options import Options
from lsi.query.filters import allowed_passages
from lsi.query.reading import interpret
from lsi.query.terms import Query
from lsi.rank import latent, ranker_for
from lsi.rank.collector import Collector, Scored
from lsi.rank.ranker import Ranker
from lsi.store.collection import Collection
from lsi.store.encoded import remembered
from lsi.vectors.encoder import NONE
from lsi.vectors.encoder.choice import Chosen


def read(collection: Collection, text: str, options: Options) -> Query:
    """Return the query that a search with these options makes of a text."""
    return interpret(collection, text, options, ranker_for(options).expands)


def encoder_for(collection: Collection, options: Options) -> Chosen:
    """Choose the encoder that the options name, or else the open index's."""
    encoders = collection.encoders
    if ranker_for(options).takes_encoder:
        choice = encoders.default if options.encoder is None else options.encoder
        return encoders.choose(choice, remembered(collection.snapshot))
    if options.encoder not in (None, NONE):
        raise UsageError(f"--encoder applies to the default ranker. Drop --mode {options.mode}.")
    return Chosen()


def _ranker(collection: Collection, options: Options) -> Ranker:
    if encoder := encoder_for(collection, options).encoder:
        from lsi.rank.encoder.fusion import Fusion

        return Fusion(ranker_for(options), collection, encoder)
    return ranker_for(options)


def rank(
    collection: Collection, queries: Sequence[Query], options: Options, ranker: Ranker | None = None
) -> Iterator[Scored]:
    """Yield the best passages for each query, in order."""
    allowed = allowed_passages(collection, options.filters)
    collector = Collector(collection, allowed, options.passages)
    for scored in (ranker or _ranker(collection, options)).search_many(collector, queries, options):
        yield collector.top(scored, options)


def search(collection: Collection, queries: Sequence[Query], options: Options) -> list[list[Hit]]:
    ranker = _ranker(collection, options)
    pairs = zip(queries, rank(collection, queries, options, ranker), strict=True)
    return [_hits(collection, ranker, query, ranked, options) for query, ranked in pairs]


def _hits(
    collection: Collection, ranker: Ranker, query: Query, ranked: Scored, options: Options
) -> list[Hit]:
    cosines = ranked.scores
    if not ranker.takes_scaling:
        cosines = latent.cosines(collection, query.vector, ranked.passages)
    found = hits(collection.snapshot, ranked, cosines, query.marked, ranker.chooser(query))
    if options.explain:
        from lsi.rank.explain import explain

        found = [
            replace(hit, explanation=explain(collection, ranker, query, passage))
            for hit, passage in zip(found, ranked.passages.tolist(), strict=True)
        ]
    return without_copies(found, options, lambda more: search(collection, [query], more)[0])
