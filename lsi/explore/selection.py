"""The documents that an exploration looks at."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsi.errors import NotFoundError
from lsi.linalg.arrays import Array, Ragged, distinct
from lsi.options import Filters
from lsi.query.filters import allowed_documents
from lsi.rank.items import document_terms, document_vectors
from lsi.store.collection import Collection

_PASSAGES_AT_ONCE = 8192
# Vectors decoded in one step. Fewer would be read slice by slice; more would overflow the cache.
_VECTORS_AT_ONCE = 4096


class Named(NamedTuple):
    """A document, as lists show it."""

    id: str
    title: str


class Selection(NamedTuple):
    """Some documents of a collection. Other modules refer to them by their places in this list."""

    collection: Collection
    documents: Array

    @classmethod
    def of(cls, collection: Collection, filters: Filters) -> "Selection":
        documents = allowed_documents(collection, filters)
        if not len(documents):
            raise NotFoundError(
                "No document passes the filters. Loosen them."
                if any(filters)
                else "The index is empty. Add documents with lsi index."
            )
        return cls(collection, documents)

    def take(self, places: Array | slice) -> "Selection":
        return Selection(self.collection, self.documents[places])

    def sample(self, most: int) -> "Selection":
        return self.take(sample(len(self.documents), most))

    def vectors(self, dims: Array | slice = slice(None)) -> Array:
        """Return the documents' unit vectors, or only some of their dimensions."""
        width = len(self.collection.snapshot.space.singular_values[dims])
        vectors = np.empty((len(self.documents), width), np.float32)
        for start in range(0, len(vectors), _VECTORS_AT_ONCE):
            part = slice(start, start + _VECTORS_AT_ONCE)
            vectors[part] = document_vectors(self.collection, self.documents[part])[:, dims]
        return vectors

    def texts(self, together: int = 1) -> Iterator[Ragged]:
        """Yield the documents' terms in batches of bounded size, each a multiple of `together`."""
        sizes = self.collection.snapshot.documents.sizes[self.documents]
        ends = sizes.cumsum()[together - 1 :: together]
        cuts = (np.flatnonzero(np.diff(ends // _PASSAGES_AT_ONCE)) + 1) * together
        return (document_terms(self.collection, part) for part in np.split(self.documents, cuts))

    def excerpts(self, most: int) -> Ragged:
        """Return the terms of up to `most` passages, drawn evenly from the documents."""
        documents = self.sample(most).documents
        firsts = self.collection.snapshot.documents.first_passages
        starts, sizes = firsts[documents], firsts[documents + 1] - firsts[documents]
        each = most // len(documents)
        steps = sizes[:, None] * (2 * np.arange(each) + 1) // (2 * each)
        return self.collection.snapshot.passages.terms(distinct((starts[:, None] + steps).ravel()))

    def named(self) -> tuple[Named, ...]:
        stored = self.collection.snapshot.documents
        return tuple(map(Named, stored.ids.at(self.documents), stored.shown_titles(self.documents)))

    def ids(self) -> tuple[str, ...]:
        every = self.collection.snapshot.documents.ids.all()
        return tuple(map(every.__getitem__, self.documents.tolist()))


def sample(size: int, most: int) -> Array:
    """Choose up to `most` places, in rising order and the same each time."""
    return np.sort(np.random.default_rng(0).permutation(size)[:most])
