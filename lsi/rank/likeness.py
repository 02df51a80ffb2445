"""How alike two whole documents are: by their words, and by where they lie in the space."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import (
    Array,
    Ragged,
    Sparse,
    offsets_of,
    places_in,
    reciprocal,
    run_starts,
    unit,
)
from lsi.store.collection import Collection
from lsi.text.counting import count

# The leading dimensions tell broad subjects apart, and the later ones mostly echo shared words.
_BROAD_DIMS, _BROAD_SHARE = 32, 0.85
# What a perfect latent match scores without a shared word.
_LATENT_WEIGHT = 0.5
_LEADERS = 10
# Besides the nearest in the space, so many candidates are those that share the most telling words.
BY_WORDS, TELLING_WORDS = 20, 10
# A word in more passages than this does not single any out.
MOST_PASSAGES = 500
_PASSAGES_AT_ONCE = 8192
# A document of so many passages is slow to count, so the vectors of so many of them are kept.
_SLOW_PASSAGES, _VECTORS_KEPT = 8, 1024


def blend(examples: Array, candidates: Array, plain: Array, fine: Array) -> Array:
    """Score candidates (b, p, k) for examples (b, k), given tf-idf and latent cosines (b, p).

    The latent likeness fills part of what shared words leave, so that only a copy scores 1. The
    broad subject is read from the leading candidates, which know it better than one text does.
    """

    def score(broad: Array) -> Array:
        latent = (1 - _BROAD_SHARE) * fine + _BROAD_SHARE * broad
        scores: Array = plain + (1 - plain) * _LATENT_WEIGHT * latent
        return scores

    subjects, subject = unit(candidates[..., :_BROAD_DIMS]), unit(examples[:, :_BROAD_DIMS])
    first = score(_dots(subjects, subject))
    least = np.sort(first)[:, -_LEADERS:][:, :1]
    say = first * (first >= np.maximum(least, 0))
    centre = np.matmul(say[:, None], subjects)[:, 0] * reciprocal(say.sum(axis=1))[:, None]
    centre *= np.maximum((unit(centre) * subject).sum(axis=1), 0)[:, None]
    return np.minimum(score(_dots(subjects, centre)).round(6), 1)


def _dots(rows: Array, vectors: Array) -> Array:
    dots: Array = np.matmul(rows, vectors[..., None])[..., 0]
    return dots


class LongDocuments(NamedTuple):
    """The documents of several passages, in rising order, with their vectors and passages."""

    numbers: Array
    vectors: Array
    passages: Ragged


def long_documents(collection: Collection) -> LongDocuments:
    """A document's vector is the sum of its rows of VΣ, at length 1."""
    if "long documents" not in collection.memo:
        snapshot = collection.snapshot
        numbers = np.flatnonzero(snapshot.documents.sizes > 1)
        passages, sizes = collection.passages_of(numbers)
        owners = np.arange(len(numbers)).repeat(sizes)
        sums = np.zeros((len(numbers), len(snapshot.space.singular_values)), np.float32)
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            part = slice(start, start + _PASSAGES_AT_ONCE)
            rows = snapshot.vectors.units(passages[part])
            rows *= snapshot.vectors.lengths[passages[part]][:, None]
            starts = run_starts(owners[part])
            sums[owners[part][starts]] += np.add.reduceat(rows, starts)
        collection.memo["long documents"] = LongDocuments(
            numbers, unit(sums), Ragged(passages, offsets_of(sizes))
        )
    found: LongDocuments = collection.memo["long documents"]
    return found


def document_vectors(collection: Collection, documents: Array) -> Array:
    """Return a unit vector for each document."""
    vectors = collection.snapshot.vectors.units(
        collection.snapshot.documents.first_passages[documents]
    )
    if collection.has_long_documents:
        long = long_documents(collection)
        places, is_long = places_in(long.numbers, documents)
        vectors[is_long] = long.vectors[places[is_long]]
    return vectors


def document_terms(collection: Collection, documents: Array) -> Ragged:
    """Return the terms of whole documents in order, stop words too."""
    if not collection.has_long_documents:
        return collection.snapshot.passages.terms(documents)
    passages, sizes = collection.passages_of(documents)
    terms, offsets = collection.snapshot.passages.terms(passages)
    return Ragged(terms, offsets[np.append(0, sizes.cumsum())])


def word_vectors(collection: Collection, terms: Ragged) -> Sparse:
    """Return a tf-idf vector of length 1 for each row of terms."""
    return collection.tfidf(count(collection.without_stop_words(terms)))


def document_words(collection: Collection, documents: Array) -> Iterator[tuple[Array, Sparse]]:
    """Yield the tf-idf vectors of some documents in parts, each with its places among them."""
    firsts = collection.snapshot.documents.first_passages
    is_slow = firsts[documents + 1] - firsts[documents] >= _SLOW_PASSAGES
    yield (
        (~is_slow).nonzero()[0],
        word_vectors(collection, document_terms(collection, documents[~is_slow])),
    )
    kept: dict[int, Sparse] = collection.memo.setdefault("document words", {})
    for place in is_slow.nonzero()[0][:, None]:
        if (number := documents[place].item()) not in kept:
            if len(kept) == _VECTORS_KEPT:
                del kept[next(iter(kept))]
            kept[number] = word_vectors(collection, document_terms(collection, documents[place]))
        yield place, kept[number]
