"""Similar terms: cosines between rows of UΣᴾ."""

import numpy as np

from lsi.document import Term
from lsi.linalg.arrays import Array, unit
from lsi.options import check_count, check_scaling
from lsi.query.terms import parse, term_vectors
from lsi.store.collection import Collection, cached

# The default P. A higher one favours the broad subjects of the first dimensions.
SCALING = 0.5
# Beyond _LARGE passages, a few hundred dimensions blur subjects together. The default score is then
# (1 − c) · latent cosine + c · cosine of the terms' sets of passages, with c = _COOCCURRENCE.
_LARGE, _COOCCURRENCE = 10_000, 0.75
# A term in this many passages is listed in a collection of any size.
_ALWAYS_LISTED = 5
# Co-occurrence is estimated from at most these words, and passages of each. More take longer.
_WORDS_READ, _PASSAGES_READ = 20, 5000


def similar_terms(
    collection: Collection, text: str, count: int, scaling: float | None, unlike: str = ""
) -> tuple[list[Term], list[str]]:
    """Return the terms nearest to the words of a text, and the words that the index lacks.

    The words of `unlike` are subtracted, as in the analogy "king woman" unlike "man".
    """
    power = SCALING if scaling is None else scaling
    check_count(count)
    check_scaling(power)
    liked, disliked = parse(collection, text), parse(collection, unlike)
    toward, away = (vectors_of(collection, q.terms, power).sum(axis=0) for q in (liked, disliked))
    vector, ignored = unit(toward - away), liked.ignored + disliked.ignored
    if not (toward.any() and vector.any()):
        return [], ignored
    terms, vectors = listed(collection, power)
    cosines = vectors @ vector
    if scaling is None and collection.live_passages > _LARGE:
        toward, away = (
            sum(_cooccurrence(collection, term)[terms] for term in query.terms[:_WORDS_READ])
            for query in (liked, disliked)
        )
        cooccurrence = (toward - away) / len(liked.terms[:_WORDS_READ])
        cosines += _COOCCURRENCE * (cooccurrence - cosines)
    found: list[Term] = []
    given = np.append(liked.terms, disliked.terms)
    for place in (-cosines).argsort(kind="stable"):
        if terms[place] not in given and is_readable(word := collection.spelling(terms[place])):
            cosine = min(float(cosines[place]), 1)
            found.append(Term(word, cosine, _documents_with(collection, terms[place])))
        if len(found) == count:
            break
    return found, ignored


def is_readable(word: str) -> bool:
    """Tell words from bare numbers and single letters."""
    return any(map(str.isalpha, word)) and (len(word) > 1 or not word.isascii())


def vectors_of(collection: Collection, terms: Array, scaling: float) -> Array:
    """Return unit rows of UΣᴾ."""
    return unit(collection.snapshot.space.rescale(term_vectors(collection, terms), scaling))


@cached(1)
def listed(collection: Collection, scaling: float) -> tuple[Array, Array]:
    """Return the terms that are worth listing, and their unit vectors.

    A rare term is close to all the words of its few passages by chance, so a term must be in two
    passages of ten, three of a hundred, and so on up to five.
    """
    snapshot, least = collection.snapshot, min(len(str(collection.live_passages)), _ALWAYS_LISTED)
    has_row = snapshot.space.weigher.term_rows >= 0
    has_row[snapshot.meta["fitted_terms"] :] = True  # newer terms get a vector all the same
    terms = np.flatnonzero(has_row & (collection.frequencies >= least))
    return terms, vectors_of(collection, terms, scaling)


def _cooccurrence(collection: Collection, term: int) -> Array:
    """Return each term's cosine with this one, by the passages that hold them."""
    _, passages, _ = collection.snapshot.postings.of(np.array([term]))
    sample = passages[:: len(passages) // _PASSAGES_READ + 1]
    frequencies, held = collection.frequencies, collection.snapshot.passages.counts(sample).columns
    shared = np.bincount(held, minlength=len(frequencies))
    cosines: Array = shared / max(len(sample), 1) * np.sqrt(len(passages) / frequencies.clip(1))
    return cosines


def _documents_with(collection: Collection, term: int) -> int:
    if not collection.snapshot.documents.has_long:
        return int(collection.frequencies[term])
    snapshot = collection.snapshot
    return len(np.unique(snapshot.documents.of_passages(snapshot.postings.of(np.array([term]))[1])))
