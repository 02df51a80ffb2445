"""How alike two whole documents are: by their words, and by where they lie in the space."""

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse, reciprocal, unit
from lsi.search.collection import Collection
from lsi.text.counting import count

# The leading dimensions tell broad subjects apart, and the later ones mostly echo shared words.
_BROAD_DIMS, _BROAD_SHARE = 32, 0.85
# What a perfect latent match scores without a shared word.
_LATENT_WEIGHT = 0.55
_LEADERS = 10
# Besides the nearest in the space, so many candidates are those that share the most telling words.
BY_WORDS, TELLING_WORDS = 20, 10
# A word in more passages than this does not single any out.
MOST_PASSAGES = 500
_PASSAGES_AT_ONCE = 8192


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


def document_vectors(collection: Collection, documents: Array) -> Array:
    """Return the sum of each document's rows of VΣ, at length 1."""
    snapshot = collection.snapshot
    if not collection.has_long_documents:
        return snapshot.unit_vectors(documents)
    if "document vectors" not in collection.memo:
        sums = np.zeros((len(snapshot.ids), len(snapshot.space.singular_values)), np.float32)
        for start in range(0, collection.size, _PASSAGES_AT_ONCE):
            passages = np.arange(start, min(start + _PASSAGES_AT_ONCE, collection.size))
            part = slice(start, passages[-1] + 1)
            rows = snapshot.unit_vectors(part) * snapshot.vector_lengths[part][:, None]
            owners, starts = np.unique(snapshot.documents_of(passages), return_index=True)
            sums[owners] += np.add.reduceat(rows, starts)
        collection.memo["document vectors"] = unit(sums)
    vectors: Array = collection.memo["document vectors"][documents]
    return vectors


def document_terms(collection: Collection, documents: Array) -> Ragged:
    """Return the terms of whole documents in order, stop words too."""
    if not collection.has_long_documents:
        return collection.snapshot.terms(documents)
    passages, sizes = collection.passages_of(documents)
    terms, offsets = collection.snapshot.terms(passages)
    return Ragged(terms, offsets[np.append(0, sizes.cumsum())])


def word_vectors(collection: Collection, terms: Ragged) -> Sparse:
    """Return a tf-idf vector of length 1 for each row of terms."""
    return collection.tfidf(count(collection.without_stop_words(terms)))
