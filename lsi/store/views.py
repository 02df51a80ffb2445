"""Narrow views of a snapshot: its documents, vocabulary, passages and vectors."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, Sparse
from lsi.store.columns import Column, Columns
from lsi.text.counts import count
from lsi.text.labels import name_of
from lsi.vectors.quantization import from_planes


class Documents:
    """One row for each document, removed ones too."""

    def __init__(self, columns: Columns) -> None:
        self.ids, self.titles = columns.strings("ids"), columns.strings("titles")
        self.fields, self.sections = columns.strings("fields"), columns.strings("sections")
        self.files, self.rows, self.alive = columns["files"], columns["rows"], columns["alive"]
        self.first_passages = columns["first_passages"]
        self.has_long = len(columns["starts"]) != len(self.alive)

    def __len__(self) -> int:
        return len(self.alive)

    @cached_property
    def sizes(self) -> Array:
        """How many passages each document has."""
        return np.diff(self.first_passages.all())

    def shown_titles(self, documents: Array) -> list[str]:
        """Return the titles. A file that has none is titled by its name."""
        titles = self.titles.at(documents)
        if all(titles):
            return titles
        is_file = ((self.files[documents] > 0) & (self.rows[documents] == 0)).tolist()
        parts = zip(titles, self.ids.at(documents), is_file, strict=True)
        return [title or (name_of(id) if named else "") for title, id, named in parts]

    def passages_of(self, document: int) -> range:
        return range(*self.first_passages[document : document + 2].tolist())

    def of_passages(self, passages: Array) -> Array:
        return self._owners.take(passages) if self.has_long else passages

    @cached_property
    def _owners(self) -> Array:
        return np.arange(len(self), dtype=np.int32).repeat(self.sizes)


class Vocabulary:
    """One row for each word, and one for each term."""

    def __init__(self, columns: Columns) -> None:
        self.words, self.stems = columns.strings("words"), columns.strings("stems")
        self.word_terms, self.word_uses = columns["word_terms"], columns["word_uses"]
        self.is_stop = columns["is_stop"]


class Passages:
    """One row for each passage."""

    def __init__(self, columns: Columns, vocabulary: Vocabulary) -> None:
        self.texts = columns.strings("texts")
        self.starts, self.lines = columns["starts"], columns["lines"]
        self.tokens, self.breaks = columns.ragged("tokens"), columns.ragged("tokens.breaks")
        self.labels, self.label_breaks = columns.ragged("labels"), columns.ragged("labels.breaks")
        self.title_lengths, self.lengths = columns["title_lengths"], columns["lengths"]
        self._word_terms = vocabulary.word_terms

    def __len__(self) -> int:
        return len(self.starts)

    def terms(self, passages: Array) -> Ragged:
        """Return the terms of some passages in order, stop words too."""
        words, offsets = self.tokens.take(passages)
        return Ragged(self._word_terms.all().take(words), offsets)

    def counts(self, passages: Array) -> Sparse:
        return count(self.terms(passages))


class Vectors(NamedTuple):
    """Each passage's row of VΣ, as a quantized unit vector and a length.

    `norms` are what the passages' columns of A were divided by.
    """

    coarse: Column
    fine: Column
    lengths: Column
    norms: Column

    def units(self, passages: Array | slice) -> Array:
        """Return rows of VΣ, scaled to length 1."""
        fine: Array = self.fine[passages]
        return from_planes(self.coarse[passages], fine) if fine.dtype == np.int8 else fine
