"""The hits for some examples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lsi.document import Hit
from lsi.hits.describe import Answer, hits, without_copies
from lsi.hits.excerpts import number_of
from lsi.hits.search import encoder_for
from lsi.linalg.arrays import Array
from lsi.options import Options
from lsi.query.filters import allowed_passages
from lsi.query.terms import parse
from lsi.rank import latent, ranker_for
from lsi.rank.collector import Collector, Scored
from lsi.rank.items import Items
from lsi.rank.similar import Examples, combine, neighbours
from lsi.store.collection import Collection

if TYPE_CHECKING:
    from lsi.rank.encoder.similar import Likeness

_MARKED_TERMS = 10


def similar(
    collection: Collection,
    ids: Sequence[str],
    texts: Sequence[str],
    unlike: Sequence[str],
    options: Options,
) -> tuple[list[Hit], list[str]]:
    """Return the hits, among which no example is, and the texts' words that the index lacks."""
    liked, disliked = (
        np.array([number_of(collection.snapshot, id) for id in group], int)
        for group in (ids, unlike)
    )
    queries = [parse(collection, text, longest=np.inf) for text in texts]
    allowed = allowed_passages(collection, options.filters)
    allowed = np.ones(collection.size, bool) if allowed is None else allowed.copy()
    allowed[collection.passages_of(np.append(liked, disliked)).values] = False
    items = Items(Collector(collection, allowed, options.passages))
    likeness = None
    if (encoder := encoder_for(collection, options).encoder) and (ids or texts):
        from lsi.rank.encoder.similar import Likeness

        likeness = Likeness(collection, encoder, liked, texts, disliked)
    ask = partial(_hits, items, combine(collection, liked, queries, disliked), likeness)
    ignored = [word for query in queries for word in query.ignored]
    return without_copies(ask(options), options, ask), ignored


def _hits(
    items: Items, example: Examples, likeness: "Likeness | None", options: Options
) -> list[Hit]:
    collection, ranker, [vector] = items.collection, ranker_for(options), example.vectors
    find = partial(neighbours, items, example, ranker)
    passages, scores = (
        likeness.rerank(items.collector, find, options) if likeness else find(options)
    )
    shares = [likeness.shares.get(item, 0) if likeness else 0 for item in passages.tolist()]
    cosines = scores
    if not ranker.takes_scaling:
        cosines = np.minimum(items.vectors(passages) @ vector, 1)
    if items.collector.is_grouping:
        passages = _nearest_passages(items.collector, vector, passages)
    marked = example.words.where(example.words.values > 0).heaviest(_MARKED_TERMS).columns
    [found] = hits(collection, [Answer(Scored(passages, scores), cosines, marked)])
    if not options.explain:
        return found
    from lsi.rank.explain import explain_similar, with_encoder

    explain = partial(explain_similar, collection, ranker, example)
    return [
        replace(hit, explanation=with_encoder(explain(passage, hit.score), share))
        for hit, passage, share in zip(found, passages.tolist(), shares, strict=True)
    ]


def _nearest_passages(collector: Collector, vector: Array, firsts: Array) -> Array:
    """Choose the passage at which to show each document."""
    assert collector.allowed is not None
    documents = collector.groups(firsts)
    every = collector.collection.passages_of(documents).values
    if len(every) == len(firsts):
        return firsts
    every = every[collector.allowed[every]]
    cosines = latent.cosines(collector.collection, vector, every)
    best = collector.best_of_each(Scored(every, cosines)).passages
    order = collector.groups(best).argsort()
    return best[order[collector.groups(best)[order].searchsorted(documents)]]
