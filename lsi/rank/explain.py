"""Why a passage is a hit: each word's share of its score."""

import numpy as np

from lsi.document import Explanation, Share
from lsi.linalg.arrays import Array, Ragged, Sparse, largest
from lsi.query.terms import Query
from lsi.rank import bm25
from lsi.rank.ranker import Ranker
from lsi.rank.similar import Examples
from lsi.store.collection import Collection
from lsi.text.counts import count

_RELATED_SHOWN, _LEAST_SHOWN = 6, 0.005


def explain(collection: Collection, ranker: Ranker, query: Query, passage: int) -> Explanation:
    """Split what a passage scored by itself, before any feedback from other passages."""
    if (of_encoder := ranker.encoder_share(query, passage)) == 1:
        return with_encoder(Explanation((), ()), 1)
    passages = np.array([passage])
    stored, weighted = collection.snapshot.passages, bm25.WeightedQuery(collection, query)
    words = np.append(stored.tokens.take(passages).values, stored.labels.take(passages).values)
    terms = collection.snapshot.vocabulary.word_terms.all()[words]
    counts = count(Ragged(terms, np.array([0, len(terms)])))
    worth = np.zeros(len(collection.frequencies))
    np.add.at(worth, weighted.entries, weighted.weights[weighted.places] * weighted.boosts)
    direct = worth[counts.columns] * bm25.passage_saturation(collection, counts.values, passages)
    of_words, latent = ranker.split(collection, query, passage)
    shares = _shares(
        collection, query.marked, query.vector, counts, of_words * _of_one(direct), latent
    )
    return with_encoder(shares, of_encoder)


def with_encoder(explanation: Explanation, share: float) -> Explanation:
    """Make room for the encoder's share. It has all of a score that no word accounts for."""
    if not share:
        return explanation
    rest = 1 - share if any(explanation) else 0
    matched, related = (
        tuple(Share(word, part * rest) for word, part in shares if part * rest > 1e-6)
        for shares in explanation
    )
    return Explanation(matched, (Share("(encoder)", 1 - rest), *related))


def explain_similar(
    collection: Collection, ranker: Ranker, example: Examples, passage: int, score: float
) -> Explanation:
    counts = collection.snapshot.passages.counts(np.array([passage]))
    is_content = ~collection.snapshot.vocabulary.is_stop[counts.columns]
    weights = np.zeros(len(collection.frequencies))
    weights[example.words.columns] = example.words.values.clip(0)
    direct = weights[counts.columns] * bool(ranker.shares[0])
    direct[is_content] *= collection.tfidf(counts.where(is_content)).values
    latent = abs(score - direct.sum()) * bool(ranker.shares[1])
    return _shares(collection, weights.nonzero()[0], example.vectors[0], counts, direct, latent)


def _shares(
    collection: Collection,
    terms: Array,
    vector: Array,
    counts: Sparse,
    direct: Array,
    latent: float,
) -> Explanation:
    """Add to each term's `direct` score its part of `latent`, by what it adds to the cosine."""
    space = collection.snapshot.space
    weighted, _ = space.weigher(counts)
    carried = np.zeros(len(counts.columns))
    carried[space.weigher.term_rows[counts.columns] >= 0] = np.maximum(
        weighted.values * (space.term_vectors[weighted.columns] @ vector), 0
    )
    parts = _of_one(direct + max(latent, 0) * _of_one(carried))
    is_asked = np.isin(counts.columns, terms)

    def listed(values: Array, most: int) -> list[Share]:
        places = [place for place in largest(values, most).tolist() if values[place] > 0]
        return [Share(collection.spelling(counts.columns[p]), float(values[p])) for p in places]

    matched = listed(parts * is_asked, len(parts))
    related = listed(parts * ~is_asked * (parts >= _LEAST_SHOWN), _RELATED_SHOWN)
    rest = parts.sum() - sum(share for _, share in matched + related)
    others = [Share("(other words)", float(rest))] if rest > 1e-6 else []
    return Explanation(tuple(matched), (*related, *others))


def _of_one(values: Array) -> Array:
    return values / values.sum() if values.any() else values
