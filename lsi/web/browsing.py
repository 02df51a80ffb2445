"""The page's answer to a keystroke: hits with their copies collapsed, their number, and facets."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from lsi import Hit, Index
from lsi.hits import facets
from lsi.hits.results import Hits
from lsi.hits.search import matching_documents, rank, read
from lsi.linalg.arrays import Array
from lsi.options import Filters, Options, QueryOptions
from lsi.query.filters import passing
from lsi.query.lexicon import look_up
from lsi.query.terms import Query
from lsi.store.collection import Collection
from lsi.text.words import words
from lsi.vectors.encoder import NONE
from lsi.web.blocks import marked, matcher_of
from lsi.web.readable import readable_snippet

# Only ranking finds the hits that share no word with the query. To count them, an index of up to
# _SMALL_INDEX passages is ranked to _DEPTH. In a larger one that would cost several searches.
_SMALL_INDEX, _DEPTH = 10_000, 250
# No more hits than this are read in search of those that are not copies.
_MOST_READ = 4000


def browse(index: Index, q: str = "", n: int = 20, **given: Unpack[QueryOptions]) -> dict[str, Any]:
    """With no query, list the documents that pass the filters."""
    with index.collection() as collection:
        options = Options.of(n, given)
        query = read(collection, q, options)
        if query.is_blank:
            given["sort"] = options.sort or "id"
        hits, groups = _collapsed(index, q, n, given, query.is_blank)
        has_more = len(groups) > n
        found, is_exact = _found(collection, query, options, hits, has_more)
        total = len(hits)
        if has_more:
            total = int((found & passing(collection, options.filters)).sum())
        listed = _listed(collection, query, groups[:n])
        orders = [(f.name, f.kind) for f in facets.facets_of(collection) if f.kind != "values"]
        hits.clear()
        return hits.to_dict() | {
            "hits": listed,
            "has_more": has_more,
            "total": total,
            "is_exact": is_exact or not has_more,
            "facets": facets.counts(collection, found, options.filters),
            "sortable": orders,
            "words": list(map(collection.spelling, query.terms)),
            "has_encoder": bool(index.encoder),
        }


def _spellings(collection: Collection, query: Query, text: str) -> list[str]:
    """List the words of a text that match the query."""
    terms = set(query.marked.tolist())
    found = look_up(collection, words(text)) if terms else {}
    return [spelling for spelling, (_, term) in found.items() if term in terms]


def _listed(collection: Collection, query: Query, groups: list[list[Hit]]) -> list[dict[str, Any]]:
    """`marked_snippet` is empty unless the hit is in Markdown, whose syntax it leaves out."""
    snippets = [readable_snippet(collection.snapshot, hit) for hit, *_ in groups]
    titles = [hit.title for hit, *_ in groups]
    matcher = matcher_of(_spellings(collection, query, " ".join(titles + snippets)))
    for place, (hit, *_) in enumerate(groups):
        if hit.marks and not matcher(snippets[place]):  # the match is in a link's address
            snippets[place] = ""
    return [
        hit.to_dict()
        | {
            "marked_title": marked(hit.title, 0, matcher),
            "marked_snippet": marked(snippet, 0, matcher),
            "copies": [copy.id for copy in copies],
        }
        for (hit, *copies), snippet in zip(groups, snippets, strict=True)
    ]


def _collapsed(
    index: Index, q: str, n: int, given: QueryOptions, is_listing: bool
) -> tuple[Hits, list[list[Hit]]]:
    """Group the hits with their copies, until there are more than `n` groups or no more hits."""
    wanted = n + 1
    while True:
        hits, groups = index.search(q, wanted, **given), dict[object, list[Hit]]()
        for hit in hits:
            groups.setdefault(hit.id if is_listing else hit.content, []).append(hit)
        if len(groups) > n or len(hits) < wanted or wanted >= _MOST_READ:
            return hits, list(groups.values())
        wanted = min(4 * wanted, _MOST_READ)


def _found(
    collection: Collection, query: Query, options: Options, hits: Hits, has_more: bool
) -> tuple[Array, bool]:
    """Mark the documents that the query finds without filters, and say if none can be missing."""
    lifted = replace(options, filters=Filters(), n=_DEPTH, encoder=NONE)
    found, is_exact = matching_documents(collection, query, lifted), False
    if query.is_blank:
        return found, True
    documents = collection.snapshot.documents
    if collection.size <= _SMALL_INDEX or options.mode == "latent":
        ranked = documents.of_passages(next(rank(collection, [query], lifted)).passages)
        is_exact = len(ranked) < _DEPTH
        found &= not is_exact
        found[ranked] = True
    if not has_more:  # then the hits are all that pass the filters
        found &= ~passing(collection, options.filters)
    found[np.array([documents.ids.find(hit.id) for hit in hits], int)] = True
    return found, is_exact or options.mode == "lexical"
