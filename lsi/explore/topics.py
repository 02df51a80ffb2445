"""The latent dimensions, read as topics."""

from typing import NamedTuple

import numpy as np

from lsi.explore.labels import strongest_words
from lsi.explore.selection import Named, Selection
from lsi.linalg.arrays import Array, largest
from lsi.options import check_count

_WORDS, _DOCUMENTS = 8, 3
_MOST_ITERATIONS = 100


class Topic(NamedTuple):
    """A direction, with the words and documents at each end. `energy` is its share of ‖A‖²."""

    number: int
    energy: float
    words: tuple[str, ...]
    opposite_words: tuple[str, ...]
    documents: tuple[Named, ...]
    opposite_documents: tuple[Named, ...]


def topics(selection: Selection, count: int, rotate: bool) -> list[Topic]:
    """Describe the `count` dimensions in which the documents have the most energy."""
    check_count(count)
    collection, snapshot = selection.collection, selection.collection.snapshot
    energies = _energies(selection)
    chosen = largest(energies, count)
    loadings = snapshot.space.term_vectors.all()[:, chosen].astype(np.float32)
    vectors, energies = selection.vectors(chosen), energies[chosen]
    if rotate and len(chosen) > 1:
        rotation = varimax(loadings)
        rotation *= skew_signs(loadings @ rotation)
        rotation = rotation[:, (-(energies @ rotation**2)).argsort(kind="stable")]
        loadings, vectors = loadings @ rotation, vectors @ rotation
        energies = energies @ rotation**2
        chosen = np.arange(len(chosen))
    rows = snapshot.space.weigher.term_rows

    def pole(place: int, sign: int) -> tuple[tuple[str, ...], tuple[Named, ...]]:
        # Loadings below a fifth of the largest are noise around zero.
        strengths, coordinates = sign * loadings[:, place], sign * vectors[:, place]
        strengths = np.where(rows >= 0, strengths[rows] - np.abs(strengths).max() / 5, 0)
        words = strongest_words(collection, strengths, _WORDS)
        typical = largest(coordinates, _DOCUMENTS)
        return words, selection.take(typical[coordinates[typical] > 1e-3]).named() if words else ()

    found = []
    for place, dimension in enumerate(chosen.tolist()):
        (words, documents), (opposite, others) = pole(place, 1), pole(place, -1)
        energy = float(energies[place])
        found.append(Topic(dimension + 1, energy, words, opposite, documents, others))
    return found


def _energies(selection: Selection) -> Array:
    """Return each dimension's share of the energy of the selection's columns of A."""
    collection, snapshot = selection.collection, selection.collection.snapshot
    passages = collection.passages_of(selection.documents).values
    if len(passages) == collection.live_passages:
        shares: Array = snapshot.space.singular_values**2 / (snapshot.meta["energy"] or 1)
        return shares
    energies, total = np.zeros(len(snapshot.space.singular_values)), 0.0
    for part in np.array_split(passages, len(passages) // 8192 + 1):
        energies += snapshot.vectors.lengths[part] ** 2 @ snapshot.vectors.units(part) ** 2
        total += np.square(snapshot.space.weigher(snapshot.passages.counts(part))[0].values).sum()
    return energies / (total or 1)


def skew_signs(columns: Array) -> Array:
    """Return the sign that makes each column's longer tail positive."""
    return np.where((columns**3).sum(axis=0) < 0, -1, 1)


def varimax(loadings: Array) -> Array:
    """Return the rotation that gives each column a few large entries (Kaiser 1958)."""
    rotation, reached = np.eye(loadings.shape[1], dtype=loadings.dtype), 0.0
    for _ in range(_MOST_ITERATIONS):
        rotated = loadings @ rotation
        squares = rotated * rotated
        gradient = loadings.T @ (rotated * (squares - squares.mean(axis=0)))
        left, values, right = np.linalg.svd(gradient)
        rotation = left @ right
        if values.sum() <= reached * (1 + 1e-6):
            break
        reached = values.sum()
    return rotation
