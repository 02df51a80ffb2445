"""The hits for some queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from lsi.document import Hit
from lsi.errors import UsageError
from lsi.hits.describe import Answer, hits, without_copies
from lsi.hits.results import Hits, Suggest
from lsi.linalg.arrays import Array
from lsi.options import Options
from lsi.query.filters import allowed_passages, documents_of, holding_a_word
from lsi.query.rewrite import interpret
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
    ranker = ranker or _ranker(collection, options)
    # Queries that allow the same passages go to the ranker together.
    for _, alike in groupby(queries, id if options.filters.phrase else attrgetter("clauses")):
        batch = list(alike)
        collector = _collector(collection, batch[0], options)
        for scored in ranker.search_many(collector, batch, options):
            yield collector.top(scored, options)


def search(
    collection: Collection,
    queries: Sequence[Query],
    options: Options,
    suggest: Suggest | None = None,
) -> list[Hits]:
    ranker, chosen = _ranker(collection, options), encoder_for(collection, options)
    by_score = rank(
        collection, [q for q in queries if not _is_listing(q, options)], options, ranker
    )
    answers, totals = [], []
    for query in queries:
        if _is_listing(query, options):
            from lsi.hits.listing import listed

            ranked, total = listed(_collector(collection, query, options), ranker, query, options)
        else:
            ranked, total = next(by_score), None
        cosines = ranked.scores
        if not ranker.takes_scaling:
            cosines = latent.cosines(collection, query.vector, ranked.passages)
        answers.append(Answer(ranked, cosines, query.marked, ranker.chooser(query)))
        totals.append(total)
    results = []
    for query, answer, total, described in zip(
        queries, answers, totals, hits(collection, answers), strict=True
    ):
        described = _finished(collection, ranker, query, answer.ranked, described, options)
        found = Hits(described, query.ignored, suggest)
        found.corrected, found.reading = dict(query.corrected), list(query.reading)
        found.total, found.is_ranked = total, not query.is_blank
        found.encoder, found.notes = chosen.name, list(chosen.notes)
        results.append(found)
    return results


def matching_documents(collection: Collection, query: Query, options: Options) -> Array:
    """Mark the documents that pass the filters and hold a word of the query, if it has any."""
    allowed = _collector(collection, query, options).allowed
    passages = holding_a_word(collection, query)
    return documents_of(collection, passages if allowed is None else passages & allowed)


def _collector(collection: Collection, query: Query, options: Options) -> Collector:
    allowed = allowed_passages(collection, options.filters, query.clauses)
    if options.filters.phrase and allowed is not None and collection.snapshot.documents.has_long:
        # A document is shown at its phrase, unless the query's words are all elsewhere in it.
        holders = holding_a_word(collection, query)
        apart = documents_of(collection, allowed) & ~documents_of(collection, allowed & holders)
        allowed = allowed | (holders & collection.spread(apart))
    return Collector(collection, allowed, options.passages)


def _is_listing(query: Query, options: Options) -> bool:
    return bool(options.sort or (query.is_blank and (query.clauses or any(options.filters))))


def _finished(
    collection: Collection,
    ranker: Ranker,
    query: Query,
    ranked: Scored,
    found: list[Hit],
    options: Options,
) -> list[Hit]:
    """Explain the hits and drop copies, if the options ask for that."""
    if options.explain and not query.is_blank:
        from lsi.rank.explain import explain

        found = [
            replace(hit, explanation=explain(collection, ranker, query, passage))
            for hit, passage in zip(found, ranked.passages.tolist(), strict=True)
        ]
    return without_copies(found, options, lambda more: search(collection, [query], more)[0])
