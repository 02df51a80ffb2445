"""Similar terms: cosines between rows of UΣᴾ."""

import numpy as np

from lsi.document import Term
from lsi.linalg.arrays import Array, largest, unit
from lsi.search.collection import Collection
from lsi.search.options import check_count_and_scaling
from lsi.search.query import parse, term_vectors

# A term in few passages is close to all their words by chance, so its cosine is shrunk by
# df / (df + this many times log₁₀ of the collection's size, less one).
_SHRINKAGE = 1.0


def similar_terms(
    collection: Collection, text: str, count: int, scaling: float
) -> tuple[list[Term], list[str]]:
    """Return the terms nearest to the words of a text, and the words that the index lacks."""
    check_count_and_scaling(count, scaling)
    query = parse(collection, text)
    vector = unit(vectors_of(collection, query.terms, scaling).sum(axis=0))
    return nearest_terms(collection, vector, count, scaling, query.terms), query.ignored


def vectors_of(collection: Collection, terms: Array, scaling: float) -> Array:
    """Return unit rows of UΣᴾ."""
    return unit(collection.snapshot.space.rescale(term_vectors(collection, terms), scaling))


def nearest_terms(
    collection: Collection, vector: Array, count: int, scaling: float, leave_out: Array
) -> list[Term]:
    """List the readable terms that lie nearest to a unit vector in the space of UΣᴾ."""
    if not vector.any():
        return []
    terms, vectors = _listed(collection, scaling)
    cosines = np.minimum(vectors @ vector, 1)
    frequencies = collection.frequencies[terms]
    doubt = _SHRINKAGE * max(np.log10(collection.live_passages) - 1, 0)
    is_common = frequencies > doubt
    merit = np.where(is_common, cosines, cosines - 2)
    merit[np.isin(terms, leave_out)] = -np.inf
    found: list[Term] = []
    for place in largest(merit, 4 * count + 50).tolist():
        spelling = collection.spelling(terms[place])
        if merit[place] > -np.inf and not spelling.isdigit() and len(found) < count:
            found.append(
                Term(spelling, float(cosines[place]), documents_with(collection, terms[place]))
            )
    return sorted(found, key=lambda term: -term.cosine)


def documents_with(collection: Collection, term: int) -> int:
    if not collection.has_long_documents:
        return int(collection.frequencies[term])
    snapshot = collection.snapshot
    return len(np.unique(snapshot.documents_of(snapshot.postings.of(np.array([term]))[1])))


def _listed(collection: Collection, scaling: float) -> tuple[Array, Array]:
    """Return the terms that have a row of U, and their unit vectors."""
    if collection.memo.get("term scaling") != scaling:
        terms = np.flatnonzero(collection.snapshot.space.weigher.term_rows >= 0)
        collection.memo["terms"] = terms, vectors_of(collection, terms, scaling)
        collection.memo["term scaling"] = scaling
    listed: tuple[Array, Array] = collection.memo["terms"]
    return listed
