"""Hits in the order of a field, and the documents that pass the filters when there is no query."""

from dataclasses import replace

import numpy as np

from lsi.linalg.arrays import Array, run_starts
from lsi.options import Options
from lsi.query.fields import fields_of
from lsi.query.filters import holding_a_word
from lsi.query.terms import Query
from lsi.rank.collector import Collector, Scored
from lsi.rank.ranker import Ranker
from lsi.store.collection import Collection, cached

# A sorted list holds this many of the best hits, and every other document with a word of the query.
# More would include more of those found by meaning alone, and take longer to rank.
_RANKED = 250


def listed(
    collector: Collector, ranker: Ranker, query: Query, options: Options
) -> tuple[Scored, int]:
    """Return the first `n` hits in the order of `sort`, and the number of all."""
    collection = collector.collection
    scored, unscored = _matches(collector, ranker, query, options)
    every = scored.plus(Scored(unscored, np.full(len(unscored), -np.inf, np.float32)))
    documents = collection.snapshot.documents.of_passages(every.passages)
    keys = _sort_keys(collection, *options.order).take(documents)
    shortlist = np.arange(len(keys))
    if len(keys) > options.n:
        shortlist = np.flatnonzero(keys <= np.partition(keys, options.n - 1)[options.n - 1])
    ties = _sort_keys(collection, "id", False).take(documents[shortlist])
    first = every.take(
        shortlist[np.lexsort((ties, -every.scores[shortlist], keys[shortlist]))[: options.n]]
    )

    # Hits that made the list without a score are ranked now, among themselves.
    late = np.flatnonzero(first.scores == -np.inf)
    first.scores[late] = 0
    if len(late) and not query.is_blank:
        groups = collector.groups(first.passages[late])
        only = np.isin(collector.groups(np.arange(collection.size)), groups)
        only &= True if collector.allowed is None else collector.allowed
        found = _best(collector._replace(allowed=only), ranker, query, options, len(late))
        order = groups.argsort()
        places = late[order[groups.searchsorted(collector.groups(found.passages), sorter=order)]]
        first.passages[places], first.scores[places] = found
    return first, len(keys)


def _matches(
    collector: Collector, ranker: Ranker, query: Query, options: Options
) -> tuple[Scored, Array]:
    """Return the hits that have been ranked, and one passage for each of the others."""
    holders = holding_a_word(collector.collection, query)
    others = np.flatnonzero(holders if collector.allowed is None else holders & collector.allowed)
    others = others[run_starts(collector.groups(others))]
    if query.is_blank:
        return Scored(others[:0], np.zeros(0, np.float32)), others
    count = _RANKED
    scored = _best(collector, ranker, query, options, count)
    while len(scored.scores) == count and options.min_score is not None:
        count *= 4
        scored = _best(collector, ranker, query, options, count)
    if len(scored.scores) < count:
        return scored, others[:0]
    return scored, others[~np.isin(collector.groups(others), collector.groups(scored.passages))]


def _best(collector: Collector, ranker: Ranker, query: Query, options: Options, n: int) -> Scored:
    options = replace(options, n=n)
    return collector.top(ranker.search(collector, query, options), options)


@cached(8)
def _sort_keys(collection: Collection, name: str, is_descending: bool) -> Array:
    """Give each document a number to sort by. Of several values the first in order counts, and a
    document with none comes last."""
    field = fields_of(collection).named(name)
    ranks = field.ranks.take(field.codes)
    keys = np.full(len(collection.snapshot.documents), np.iinfo(np.int64).max)
    filled = ranks >= 0
    np.minimum.at(keys, field.documents[filled], ranks[filled] * (-1 if is_descending else 1))
    return keys
