"""Documents or terms as points on a plane, in labelled groups."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsi.errors import LsiError, NotFoundError, UsageError
from lsi.explore import clusters, terms
from lsi.explore.labels import strongest_terms
from lsi.explore.selection import Selection, sample
from lsi.explore.topics import skew_signs
from lsi.linalg.arrays import Array, largest, unit
from lsi.query.fields import fields_of
from lsi.query.terms import parse

_MOST_GROUPS, _MOST_TERMS = 24, 200
# The sample of points that the axes are fitted to. A larger one is steadier, and slower.
_FITTED = 5000


class Layout(NamedTuple):
    """Unit vectors with their names, the places that each labelled group holds, and a query."""

    vectors: Array
    names: Callable[[Array], list[str]]
    groups: list[tuple[str, Array]]
    query: Array | None


class Plane(NamedTuple):
    """Orthonormal axes through the points' mean, and the share of their variance on each."""

    mean: Array
    axes: Array
    shares: Array

    def __call__(self, vectors: Array) -> Array:
        points: Array = vectors @ self.axes - self.mean @ self.axes
        return points


def lay_out(
    selection: Selection, of_terms: bool, field: str | None, count: int | None, query: str | None
) -> Layout:
    if of_terms and field:
        raise UsageError("Terms have no fields to be coloured by. Leave out --color.")
    if of_terms:
        return _of_terms(selection, count, query)
    return _of_documents(selection, field, count, query)


def _of_documents(
    selection: Selection, field: str | None, count: int | None, query: str | None
) -> Layout:
    """Group the documents by a field, or else by cluster."""
    vectors = selection.vectors()
    if field:
        groups = _by_field(selection, field)
    else:
        parts = clusters.partition(vectors, count)
        groups = [(clusters.label_of(selection.take(places)), places) for places in parts]

    def names(places: Array) -> list[str]:
        return [title or id for id, title in selection.take(places).named()]

    asked = None if query is None else _placed(query, parse(selection.collection, query).vector)
    return Layout(vectors, names, groups, asked)


def _of_terms(selection: Selection, count: int | None, query: str | None) -> Layout:
    """Lay out the most distinctive terms of each cluster of documents."""
    collection, parts = selection.collection, clusters.partition(selection.vectors(), count)
    strengths = np.array([clusters.strengths_of(selection.take(places)) for places in parts])
    strengths *= strengths == strengths.max(axis=0)
    lists = [strongest_terms(collection, row, _MOST_TERMS // len(parts) + 1) for row in strengths]
    chosen, ends = np.concatenate(lists), np.cumsum(list(map(len, lists)))
    if not len(chosen):
        raise NotFoundError("These documents hold no words to draw. Draw the documents instead.")
    vectors = terms.vectors_of(collection, chosen, terms.SCALING)
    groups = [
        (", ".join(map(collection.spelling, chosen[places[: clusters.MAP_LABEL_WORDS]])), places)
        for places in np.split(np.arange(len(chosen)), ends)
        if len(places)
    ]
    asked = None
    if query is not None:
        rows = terms.vectors_of(collection, parse(collection, query).terms, terms.SCALING)
        asked = _placed(query, unit(rows.sum(axis=0)))
    return Layout(vectors, lambda at: list(map(collection.spelling, chosen[at])), groups, asked)


def _placed(query: str, vector: Array) -> Array:
    if not vector.any():
        raise NotFoundError(f"The query {query!r} has no place on the map. Use words of the index.")
    return vector


def _by_field(selection: Selection, field: str) -> list[tuple[str, Array]]:
    """A document with several values goes with the commonest. Rare values share one group."""
    places = np.full(len(selection.collection.snapshot.documents), -1)
    places[selection.documents] = np.arange(len(selection.documents))
    found = fields_of(selection.collection).named(field)
    counts = np.bincount(found.codes, places[found.documents] >= 0, len(found.values))
    commonest = [code for code in largest(counts, _MOST_GROUPS).tolist() if found.values[code]]
    is_left, groups = np.ones(len(selection.documents), bool), []
    for code in commonest[: _MOST_GROUPS - 1]:
        value, members = found.values[code], places[found.holders([code])]
        members = np.unique(members[(members >= 0) & is_left[members]])
        is_left[members] = False
        groups.append((value, members))
    return [group for group in (*groups, ("", np.flatnonzero(is_left))) if len(group[1])]


def plane(layout: Layout, dims: int, by_qr: bool = False) -> Plane:
    """Fit axes: the leading singular vectors of the centred points, or the first columns of Q.

    The SVD holds the most variance that so many axes can. Pivoted QR takes the longest point for
    an axis, then the longest of what is left.
    """
    from scipy.linalg import qr

    if (has := layout.vectors.shape[1]) < dims:
        raise LsiError(
            f"A map needs {dims} dimensions, and this index has {has}. "
            "Index more varied documents, or raise --dims."
        )
    points = layout.vectors[sample(len(layout.vectors), _FITTED)].astype(float)
    centred = points - points.mean(axis=0)
    axes = qr(centred.T, pivoting=True)[0] if by_qr else np.linalg.eigh(-centred.T @ centred)[1]
    axes = axes[:, :dims] * skew_signs(centred @ axes[:, :dims])
    shares = np.square(centred @ axes).sum(axis=0) / (np.square(centred).sum() or 1)
    return Plane(points.mean(axis=0), axes.astype(np.float32), shares)
