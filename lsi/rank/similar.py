"""The neighbour search, for one example or a block of them.

Shapes: b examples, p candidates for each, k dimensions.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse, distinct, reciprocal, totals_by, unit
from lsi.options import Options
from lsi.query.terms import UNKNOWN, Query
from lsi.rank import latent
from lsi.rank.collector import Scored
from lsi.rank.items import Items, document_terms, document_vectors, word_vectors
from lsi.rank.ranker import Pairs, Ranker, WordCandidates
from lsi.store.collection import Collection

# The counter-examples together weigh this much, beside 1 for the examples.
UNLIKE = 0.5
# The leading dimensions tell broad subjects apart, and the later ones mostly echo shared words.
_BROAD_DIMS, _BROAD_SHARE = 32, 0.85
# What a perfect latent match scores without a shared word.
_LATENT_WEIGHT = 0.5
_FEEDBACK_DOCUMENTS = 10
# The last of a pool seldom become hits, so its shortlist is shorter for its size than a search's.
_OVERSAMPLING = 8
_NO_ITEM = -1


class Examples(NamedTuple):
    """Unit latent vectors (b, k), unit tf-idf vectors, and each example's own item, if any."""

    vectors: Array
    words: Sparse
    items: Array


def combine(
    collection: Collection, liked: Array, queries: list[Query], disliked: Array
) -> Examples:
    """Make one example of documents and texts, by Rocchio's formula."""
    documents = np.append(liked, disliked)
    terms, offsets = document_terms(collection, documents)
    vectors = document_vectors(collection, documents)
    for query in queries:
        terms = np.append(terms, query.sequence[query.sequence != UNKNOWN])
        offsets, vectors = np.append(offsets, len(terms)), np.vstack([vectors, query.vector])
    words = word_vectors(collection, Ragged(terms, offsets))
    if len(vectors) != 1 or len(disliked):
        weights = np.full(len(vectors), 1 / max(len(liked) + len(queries), 1), np.float32)
        weights[len(liked) : len(documents)] = -UNLIKE / max(len(disliked), 1)
        terms, values = totals_by(words.columns, words.values * weights.repeat(words.rows.sizes))
        vectors = unit(weights @ vectors)[None]
        words = Sparse(unit(values), terms, np.array([0, len(terms)]))
    return Examples(vectors, words, np.array([_NO_ITEM]))


class Pool:
    """Examples and their candidates (b, p). Each comparison is made when a ranker asks for it."""

    def __init__(self, items: Items, examples: Examples, candidates: Array) -> None:
        self._items, self.examples, self.candidates = items, examples, candidates
        self.example_vectors = examples.vectors

    @cached_property
    def vectors(self) -> Array:
        """The candidates' unit vectors (b, p, k)."""
        shape = *self.candidates.shape, self.examples.vectors.shape[1]
        return self._items.vectors(self.candidates.ravel()).reshape(shape)

    @cached_property
    def cosines(self) -> Array:
        return np.minimum(_dots(self.vectors, self.examples.vectors), 1)

    @cached_property
    def word_cosines(self) -> Array:
        """The tf-idf cosines (b, p)."""
        own, theirs = self.examples.words, self._items.words(self.candidates.ravel())
        # The examples as a dense table, with a column for each of their terms and one of zeros.
        terms, height = distinct(own.columns), len(self.candidates)
        columns = np.zeros(len(self._items.collection.frequencies), np.int32)
        columns[terms] = np.arange(1, len(terms) + 1)
        table = np.zeros((height, len(terms) + 1), np.float32)
        table[own.rows.owners(), columns[own.columns]] = own.values
        cells = columns.take(theirs.columns)
        if height > 1:
            sizes = np.diff(theirs.offsets[:: self.candidates.shape[1]])
            cells += np.arange(0, table.size, table.shape[1], dtype=np.int32).repeat(sizes)
        cosines = theirs.rows.sums(theirs.values * table.take(cells))
        return np.minimum(cosines, 1).reshape(self.candidates.shape)


def blend(pairs: Pairs) -> Array:
    """score = w + (1 − w) · ½ · (0.15 · cos + 0.85 · broad cos), where w is the tf-idf cosine.

    So only a copy scores 1. The broad cosine is taken in the leading dimensions, with the centroid
    of the best candidates, which shows the subject better than one text does.
    """
    words = pairs.word_cosines

    def score(broad: Array) -> Array:
        likeness = (1 - _BROAD_SHARE) * pairs.cosines + _BROAD_SHARE * broad
        scores: Array = words + (1 - words) * _LATENT_WEIGHT * likeness
        return scores

    subjects = unit(pairs.vectors[..., :_BROAD_DIMS])
    subject = unit(pairs.example_vectors[:, :_BROAD_DIMS])
    first = score(_dots(subjects, subject))
    weights = first * (first >= np.maximum(np.sort(first)[:, -_FEEDBACK_DOCUMENTS:][:, :1], 0))
    centroid = (
        np.matmul(weights[:, None], subjects)[:, 0] * reciprocal(weights.sum(axis=1))[:, None]
    )
    centroid *= np.maximum((unit(centroid) * subject).sum(axis=1), 0)[:, None]
    scores = np.minimum(score(_dots(subjects, centroid)).round(6), 1)
    return np.where(scores > 0, scores, np.nan)


def _dots(rows: Array, vectors: Array) -> Array:
    dots: Array = np.matmul(rows, vectors[..., None])[..., 0]
    return dots


def pool(items: Items, examples: Examples, ranker: Ranker, size: int) -> Pool:
    """Pair each example with `size` items: those that share its rare words, then the nearest."""
    found = items.nearest(examples.vectors, size + (examples.items[0] != _NO_ITEM), _OVERSAMPLING)
    if rule := ranker.word_candidates:
        rule = rule._replace(size=min(rule.size, size))
        found = np.hstack([_sharing_words(items, examples, rule), found])
    order = found.argsort(kind="stable")
    rows = np.arange(len(found))[:, None]
    ordered = found[rows, order]
    is_unwanted = (found == _NO_ITEM) | (found == examples.items[:, None])
    is_unwanted[rows, order[:, 1:]] |= ordered[:, 1:] == ordered[:, :-1]
    width = min(size, found.shape[1] - is_unwanted.sum(axis=1).max())
    return Pool(
        items, examples, np.sort(found[rows, is_unwanted.argsort(kind="stable")[:, :width]])
    )


def _sharing_words(items: Items, examples: Examples, rule: WordCandidates) -> Array:
    """Rank items by the weight of the example's terms that they hold. Short rows are padded."""
    collection, words = items.collection, examples.words
    is_rare = collection.frequencies[words.columns] <= rule.frequency
    words = words.where(is_rare & (words.values > 0)).heaviest(rule.terms)
    postings = items.postings(words.columns)
    places = postings.rows.owners()
    rows, weights = words.rows.owners()[places], words.values[places] * postings.values
    keys, weights = totals_by(rows << 32 | postings.columns, weights)
    offsets = keys.searchsorted(np.arange(len(words.offsets)) << 32)
    shared = Sparse(weights, keys & 2**32 - 1, offsets)
    shared = shared.where(shared.columns != examples.items[keys >> 32]).heaviest(rule.size)
    found = np.full((len(examples.items), shared.rows.sizes.max()), _NO_ITEM)
    found[np.arange(found.shape[1]) < shared.rows.sizes[:, None]] = shared.columns
    return found


def neighbours(items: Items, example: Examples, ranker: Ranker, options: Options) -> Scored:
    """Return the best hits for one example, in order."""
    collector, collection = items.collector, items.collection

    def rescore(size: int) -> tuple[Scored, bool]:
        pairs = pool(items, example, ranker, size)
        scored = Scored(pairs.candidates[0], ranker.similarity(pairs)[0])
        return scored.take(~np.isnan(scored.scores)), len(scored.scores) < size

    if not ranker.takes_scaling:
        return collector.top(collector.rerank(rescore, options.n), options)
    count = options.n if options.scaling == 1 else collection.size
    [found] = items.nearest(example.vectors, count, 4 * _OVERSAMPLING)
    cosines = latent.cosines(collection, example.vectors[0], found, options.scaling, items.vectors)
    return collector.top(Scored(found, cosines), options)
