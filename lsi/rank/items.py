"""What `similar` compares: whole documents or single passages, as latent and tf-idf vectors.

An item is known by a passage's number: a whole document by that of its first passage.
"""

from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse, places_in, run_starts, totals_by, unit
from lsi.rank import bm25, latent
from lsi.rank.collector import Collector, Scored
from lsi.store.collection import Collection, cached
from lsi.text.counts import count
from lsi.vectors import scan
from lsi.vectors.quantization import to_planes

_PASSAGES_AT_ONCE = 8192
# Counting the terms of a document with this many passages is slow enough to cache.
_CACHED_PASSAGES = 8
# For a block, the maximum of each run of this many cosines is selected from first.
_BUNDLE = 16


class Items:
    """Reads from the index only what one example needs."""

    def __init__(self, collector: Collector) -> None:
        self.collector, self.collection = collector, collector.collection

    def vectors(self, items: Array) -> Array:
        if self.collector.is_grouping:
            return document_vectors(self.collection, self.collector.groups(items))
        return self.collection.snapshot.vectors.units(items)

    def words(self, items: Array) -> Sparse:
        collection = self.collection
        if not self.collector.is_grouping:
            return word_vectors(collection, collection.snapshot.passages.terms(items))
        documents = self.collector.groups(items)
        is_long = collection.snapshot.documents.sizes[documents] >= _CACHED_PASSAGES
        parts = [word_vectors(collection, document_terms(collection, documents[~is_long]))]
        if not is_long.any():
            return parts[0]
        parts += (_document_words(collection, number) for number in documents[is_long].tolist())
        return Sparse.stack(parts).take_rows(is_long.argsort(kind="stable").argsort())

    def postings(self, terms: Array) -> Sparse:
        """For each term, list the allowed items that hold it, with BM25's saturated count."""
        collection, allowed = self.collection, self.collector.allowed
        places, passages, counts = collection.snapshot.postings.of(terms)
        if allowed is not None:
            kept = allowed.take(passages)
            places, passages, counts = places[kept], passages[kept], counts[kept]
        values = bm25.passage_saturation(collection, counts, passages)
        if self.collector.is_grouping:
            passages = collection.snapshot.documents.first_passages[self.collector.groups(passages)]
        keys, values = totals_by(places << 32 | passages, values, np.maximum)
        return Sparse(
            values, keys.astype(np.int32), keys.searchsorted(np.arange(len(terms) + 1) << 32)
        )

    def nearest(self, vectors: Array, count: int, oversampling: int) -> Array:
        """List at least `count` items for each vector, nearest first by the int8 scan."""
        collector, [vector] = self.collector, vectors
        estimates = self.collection.scanner.estimates(vector)
        if not collector.is_grouping:
            found = latent.nearest(collector, vector, estimates, count, oversampling)
        else:
            assert collector.allowed is not None
            long, short = _long_documents(self.collection), collector.allowed.copy()
            passages = long.passages.values
            short[passages] = False
            whole = Scored(
                passages[long.passages.offsets[:-1]], scan.cosines(vectors, long.coarse)[0]
            )
            whole = whole.take(long.passages.sums(collector.allowed[passages], bool) & vector.any())
            whole = whole.take(whole.scores >= collector.kth_score(whole, count) - scan.MARGIN)
            among_short = collector._replace(allowed=short)
            found = latent.nearest(among_short, vector, estimates, count, oversampling).plus(whole)
        return found.passages[None, np.lexsort((found.passages, -found.scores))]


class LoadedItems(Items):
    """Holds some documents in memory, to compare a block of examples with them all at once."""

    def __init__(self, collection: Collection, documents: Array, vectors: Array, words: Sparse):
        allowed = np.zeros(collection.size, bool)
        allowed[collection.passages_of(documents).values] = True
        super().__init__(Collector(collection, allowed))
        self.numbers = collection.snapshot.documents.first_passages[documents]
        self._rows = np.zeros(collection.size, np.int32)
        self._rows[self.numbers] = np.arange(len(documents))
        self._vectors, self._words = vectors, words
        self._postings = super().postings(np.arange(len(collection.frequencies)))
        self._coarse = np.pad(to_planes(vectors)[0], ((0, -len(documents) % _BUNDLE), (0, 0)))

    def rows(self, items: Array) -> Array:
        return self._rows.take(items)

    def vectors(self, items: Array) -> Array:
        return self._vectors.take(self.rows(items), axis=0)

    def words(self, items: Array) -> Sparse:
        return self._words.take_rows(self.rows(items))

    def postings(self, terms: Array) -> Sparse:
        return self._postings.take_rows(terms)

    def nearest(self, vectors: Array, count: int, oversampling: int) -> Array:
        dots = scan.dots(scan.quantized(vectors)[0], self._coarse)
        dots[:, len(self.numbers) :] = -(2**30)
        count, bundles = min(count, len(self.numbers)), dots.shape[1] // _BUNDLE
        places = np.broadcast_to(np.arange(dots.shape[1]), dots.shape)
        if bundles > count:
            maxima = dots.reshape(len(dots), _BUNDLE, bundles).max(axis=1)
            best = np.argpartition(maxima, -count)[:, None, -count:]
            places = (best + bundles * np.arange(_BUNDLE)[:, None]).reshape(len(dots), -1)
            dots = dots.take(places + dots.shape[1] * np.arange(len(dots))[:, None])
        keys = np.partition(places - (dots.astype(np.int64) << 32), count - 1)[:, :count]
        nearest: Array = self.numbers[np.sort(keys) & 2**32 - 1]
        return nearest


class _LongDocuments(NamedTuple):
    """The documents of several passages, in rising order, with their vectors and passages."""

    numbers: Array
    vectors: Array
    coarse: Array
    passages: Ragged


@cached(1)
def _long_documents(collection: Collection) -> _LongDocuments:
    snapshot = collection.snapshot
    numbers = np.flatnonzero(snapshot.documents.sizes > 1)
    passages = collection.passages_of(numbers)
    owners = passages.owners()
    sums = np.zeros((len(numbers), len(snapshot.space.singular_values)), np.float32)
    for start in range(0, len(owners), _PASSAGES_AT_ONCE):
        part = slice(start, start + _PASSAGES_AT_ONCE)
        rows = snapshot.vectors.units(passages.values[part])
        rows *= snapshot.vectors.lengths[passages.values[part]][:, None]
        starts = run_starts(owners[part])
        sums[owners[part][starts]] += np.add.reduceat(rows, starts)
    return _LongDocuments(numbers, unit(sums), to_planes(unit(sums))[0], passages)


def document_vectors(collection: Collection, documents: Array) -> Array:
    """Return the sum of each document's rows of VΣ, at length 1."""
    snapshot = collection.snapshot
    vectors = snapshot.vectors.units(snapshot.documents.first_passages[documents])
    if snapshot.documents.has_long:
        long = _long_documents(collection)
        places, is_long = places_in(long.numbers, documents)
        vectors[is_long] = long.vectors[places[is_long]]
    return vectors


def document_terms(collection: Collection, documents: Array) -> Ragged:
    """Return the terms of whole documents in order, stop words too."""
    if not collection.snapshot.documents.has_long:
        return collection.snapshot.passages.terms(documents)
    passages = collection.passages_of(documents)
    terms, offsets = collection.snapshot.passages.terms(passages.values)
    return Ragged(terms, offsets[passages.offsets])


def word_vectors(collection: Collection, terms: Ragged) -> Sparse:
    """Return a tf-idf vector of length 1 for each row of terms."""
    return collection.tfidf(count(collection.without_stop_words(terms)))


@cached(1024)
def _document_words(collection: Collection, document: int) -> Sparse:
    return word_vectors(collection, document_terms(collection, np.array([document])))
