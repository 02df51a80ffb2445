"""One state of an index file: its columns, by name, and what is put together from them."""

import json
import sqlite3
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice, pairwise, starmap

import numpy as np

from lsi import text
from lsi.document import Document, Section
from lsi.linalg.arrays import Sparse
from lsi.settings import Settings
from lsi.store import FORMAT
from lsi.store.catalog import Catalog, KnownFile, Source, read_meta, read_rows
from lsi.store.columns import Columns, read_shapes
from lsi.store.postings import Level, Postings
from lsi.store.roots import Root, file_id
from lsi.store.schema import postings_levels
from lsi.store.views import Documents, Passages, Vectors, Vocabulary
from lsi.text.counts import count_terms
from lsi.vectors.space import Space, Weigher

_DOCUMENTS_AT_ONCE, _PASSAGES_AT_ONCE = 4096, 8192


class Snapshot:
    """Valid inside a read transaction. Documents and passages are numbered in order of arrival.

    A removed document keeps its number until the next fit, with everything that it held erased.
    """

    def __init__(self, connection: sqlite3.Connection, path: str) -> None:
        self.connection = connection
        self.path = path
        self.meta = read_meta(connection)
        self.settings = Settings(**self.meta["settings"])
        self.columns = columns = Columns(connection, read_shapes(connection))
        # The passages from here on have no stored postings.
        self.inverted_passages: int = self.meta.get("inverted_passages", len(columns["starts"]))
        (format,) = connection.execute("PRAGMA user_version").fetchone()
        # A writer migrates any other file, by a refit from its stored text.
        self.is_current = (
            format == FORMAT and self.meta["analyser"] == text.VERSION and not columns.missing
        )
        self._postings: dict[str, Postings] = {}
        self._catalog: Catalog | None = None
        self._files: dict[int, KnownFile] = {}

        self.documents = Documents(columns)
        self.vocabulary = Vocabulary(columns)
        self.passages = Passages(columns, self.vocabulary)
        names = "vectors.coarse", "vectors.fine", "vector_lengths", "norms"
        self.vectors = Vectors(*(columns[name] for name in names))

    @cached_property
    def space(self) -> Space:
        term_rows, row_weights = self.columns["term_rows"].all(), self.columns["row_weights"].all()
        weigher = Weigher(self.settings, term_rows, row_weights)
        return Space(weigher, self.columns["term_vectors"], np.array(self.meta["singular_values"]))

    @cached_property
    def postings(self) -> Postings:
        return self.postings_of("tokens")

    @property
    def label_postings(self) -> Postings:
        return self.postings_of("labels")

    def postings_of(self, name: str) -> Postings:
        """Return the inverted index of a column of words."""
        if name not in self._postings:
            found = [Level.stored(self.columns, level) for level in postings_levels()[name]]
            first = self.inverted_passages
            for counts in self.live_counts(name, first):
                found.append(Level.inverted(counts, first))
                first += len(counts.offsets) - 1
            self._postings[name] = Postings(found, len(self.vocabulary.stems))
        return self._postings[name]

    def live_counts(self, name: str, first: int) -> Iterator[Sparse]:
        """Count the terms of a column of words from passage `first` on. Erased rows are empty."""
        column, documents = self.columns.ragged(name), self.documents
        for start in range(first, len(column), _PASSAGES_AT_ONCE):
            stop = min(start + _PASSAGES_AT_ONCE, len(column))
            counts = count_terms(column.between(start, stop), self.vocabulary.word_terms.all())
            firsts = documents.first_passages.all()
            owners = firsts.searchsorted(np.arange(start, stop), "right") - 1
            yield counts.where(documents.alive.all()[owners].repeat(counts.rows.sizes))

    @cached_property
    def sources(self) -> list[Source]:
        return read_rows(self.connection, "sources")

    @cached_property
    def root(self) -> Root:
        return Root.recall(
            self.meta["root"],
            self.path,
            (source.path for source in self.sources),
            lambda: {name: file.size for name, file in self.catalog().files.items()},
        )

    def drift(self, more: int = 0) -> float:
        """Return the passages added or removed since the fit, as a share of those fitted."""
        fitted: int = self.meta["fitted_passages"]
        changed: int = len(self.passages) - fitted + self.meta["removed_passages"] + more
        return changed / max(fitted, 1)

    def catalog(self) -> Catalog:
        if self._catalog is None:
            self._catalog = Catalog.read(self.connection)
        return self._catalog

    def file(self, number: int) -> KnownFile:
        if number not in self._files:
            if not (rows := read_rows(self.connection, "files", number)):
                raise sqlite3.DatabaseError(f"file {number} is not in the table of files")
            self._files[number] = rows[0]
        return self._files[number]

    def find(self, name: str) -> int | None:
        """Return the number of the document with this id, or at this path."""
        for id in self.root.names(name):
            number = self.documents.ids.find(file_id(id))
            if number is not None and self.documents.alive[number]:
                return number
        return None

    def document(self, number: int) -> Document:
        return next(self.read_documents(number, number + 1))

    def read_documents(self, start: int, stop: int) -> Iterator[Document]:
        """Yield the documents with these numbers as they were given, removed ones as blanks."""
        for first in range(start, stop, _DOCUMENTS_AT_ONCE):
            last = min(first + _DOCUMENTS_AT_ONCE, stop)
            bounds = self.documents.first_passages[first : last + 1]
            cuts = [*range(bounds[0], bounds[-1], _PASSAGES_AT_ONCE), bounds[-1]]
            texts = chain.from_iterable(starmap(self.passages.texts.part, pairwise(cuts)))
            yield from map(
                Document,
                self.documents.ids.part(first, last),
                ("".join(islice(texts, size)) for size in np.diff(bounds).tolist()),
                self.documents.titles.part(first, last),
                map(parse_fields, self.documents.fields.part(first, last)),
                map(parse_sections, self.documents.sections.part(first, last)),
                self.documents.rows[first:last].tolist(),
            )


def parse_fields(stored: str) -> dict[str, object]:
    return json.loads(stored) if stored[:1] == "{" else {}


@lru_cache(1)  # the passages of one document ask in turn
def parse_sections(stored: str) -> tuple[Section, ...]:
    return tuple(starmap(Section, json.loads(stored))) if stored[:1] == "[" else ()
