"""Facets: how the documents that a query finds divide by each short field."""

from typing import Any, NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, distinct, largest
from lsi.options import Filters
from lsi.query.conditions import Condition
from lsi.query.fields import Field, comparable, fields_of
from lsi.query.filters import passing
from lsi.store.collection import Collection, cached

PERIODS = "1d", "7d", "30d", "365d"
# A field with up to this many values is a list to choose from, be they numbers or all different.
_FEW_VALUES = 12
# The median length of a short field's values, in characters.
_SHORT = 60
# A field is of dates, or of numbers, if this share of its values are. The rest may be "n/a".
_MOSTLY = 0.8
_MOST_VALUES, _MOST_FACETS = 50, 100


class Facet(NamedTuple):
    """A field that is worth filtering by. Its `kind` is "values", "dates" or "numbers".

    No pair of `documents` and `codes` occurs twice, so a count is one of documents.
    """

    name: str
    kind: str
    field: Field
    documents: Array
    codes: Array


@cached(1)
def facets_of(collection: Collection) -> list[Facet]:
    """Folder and file type come first, and the files' date last."""
    fields = fields_of(collection)
    names = sorted(fields, key=lambda name: {"dir": -2, "ext": -1, "modified": 1}.get(name, 0))
    alive = int(collection.snapshot.documents.alive.all().sum())
    # A condition could not name a field that has a relation's sign in it.
    found = (_facet(name, fields[name], alive) for name in names if not set(name) & set("=<>"))
    return [facet for facet in found if facet][:_MOST_FACETS]


def _facet(name: str, field: Field, alive: int) -> Facet | None:
    size = len(field.values)
    documents, codes = np.divmod(distinct(field.documents * size + field.codes), max(size, 1))
    # A value that every document has tells none apart.
    is_telling = np.array(list(map(bool, field.values)), bool) & (np.bincount(codes) < alive)
    documents, codes = documents[is_telling[codes]], codes[is_telling[codes]]
    if not (count := int(is_telling.sum())):
        return None
    if len(field.dates.keys) >= _MOSTLY * count:
        # A document falls in a recent period if its latest date does.
        order = np.lexsort((field.ranks[codes], documents))
        latest = order[np.diff(documents[order], append=-1) != 0]
        return Facet(name, "dates", field, documents[latest], codes[latest])
    if count > _FEW_VALUES and len(field.numbers.keys) >= _MOSTLY * count:
        return Facet(name, "numbers", field, documents, codes)
    is_short = name == "dir" or np.median(list(map(len, field.values))) <= _SHORT
    is_shared = count <= _FEW_VALUES or count < len(codes)
    return Facet(name, "values", field, documents, codes) if is_short and is_shared else None


def counts(collection: Collection, found: Array, filters: Filters) -> list[dict[str, Any]]:
    """Count the documents that are marked in `found` and pass the filters, for each facet.

    A field's own conditions are lifted for its counts, since its values are alternatives.
    """
    asked = {text: comparable(Condition.parse(collection, text).field) for text in filters.where}
    narrowed, counted = found & passing(collection, filters), []
    for facet in facets_of(collection):
        others = tuple(text for text in filters.where if asked[text] != comparable(facet.name))
        is_filtered = others != filters.where
        marks = (
            found & passing(collection, filters._replace(where=others)) if is_filtered else narrowed
        )
        codes = facet.codes[marks.take(facet.documents)]
        if len(codes) or is_filtered:
            tally = np.bincount(codes, minlength=len(facet.field.values))
            counted.append(
                {"field": facet.name, "kind": facet.kind, **_summary(collection, facet, tally)}
            )
    return counted


def _summary(collection: Collection, facet: Facet, tally: Array) -> dict[str, Any]:
    field = facet.field
    if facet.kind == "dates":
        recent = (Condition.parse(collection, f"{facet.name}>={period}") for period in PERIODS)
        sums = [int(tally[condition.codes(field)].sum()) for condition in recent]
        return {"counts": list(zip(PERIODS, sums, strict=True))}
    if facet.kind == "numbers":
        held = field.numbers.codes[tally.take(field.numbers.codes) > 0]
        return {"bounds": [field.values[code] for code in (*held[:1], *held[-1:])]}
    held = np.flatnonzero(tally)
    commonest = held[largest(tally[held], _MOST_VALUES)].tolist()
    pairs = [(field.values[code], int(tally[code])) for code in commonest]
    return {"counts": sorted(pairs, key=lambda pair: (-pair[1], pair[0])), "distinct": len(held)}


def of_few_values(collection: Collection) -> dict[str, dict[str, int]]:
    """Count the values of the documents' own fields that sort them into a few groups."""
    found, fields = {}, fields_of(collection)
    for name in fields.stored.values():
        values, tally = fields[name].values, np.bincount(fields[name].codes).tolist()
        if 1 < len(values) <= _MOST_VALUES and max(tally) > 1:
            found[name] = dict(sorted(pair for pair in zip(values, tally, strict=True) if pair[0]))
    return found
