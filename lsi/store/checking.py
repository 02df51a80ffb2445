"""Verify a file: its pages, its checksums, and that its tables and arrays agree."""

import sqlite3
from collections.abc import Iterator

import numpy as np

from lsi.linalg.arrays import lengths_of
from lsi.store.postings import ADDED, FITTED
from lsi.store.snapshot import Snapshot

_PASSAGES_AT_ONCE = 16_384
# Twice what rounding to 12 bits does to a vector of the most dimensions.
_MOST_ERROR = 0.02
_SAME_LENGTH = {
    "ids": "titles fields sections files rows alive",
    "texts": "starts lines tokens title_lengths lengths vectors.coarse vectors.fine "
    "vector_lengths norms",
    "words": "word_terms word_uses",
    "stems": "is_stop term_rows",
    "row_weights": "term_vectors",
}


def problems(snapshot: Snapshot) -> list[str]:
    """List what is wrong. Each stage relies on those before it, so a failing one is the last."""
    for stage in _pages, _shapes, _references, _contents:
        try:
            if found := list(stage(snapshot)):
                return found
        except (sqlite3.DatabaseError, IndexError, ValueError) as error:
            return [str(error)]
    return []


def _pages(snapshot: Snapshot) -> Iterator[str]:
    rows = snapshot.connection.execute("PRAGMA integrity_check")
    yield from (message for (message,) in rows if message != "ok")
    for name, column in snapshot.columns.items():
        if sum(map(len, column.chunks())) != len(column):
            yield f"{name} does not have the length that the table of arrays gives"


def _shapes(snapshot: Snapshot) -> Iterator[str]:
    columns = snapshot.columns

    def rows(name: str) -> int:
        offsets = columns.get(f"{name}.offsets")
        return len(columns[name]) if offsets is None else len(offsets) - 1

    for first, others in _SAME_LENGTH.items():
        yield from (
            f"{name} and {first} differ in length"
            for name in others.split()
            if rows(name) != rows(first)
        )
    ends = {name: name.removesuffix(".offsets") for name in columns if name.endswith(".offsets")}
    ends |= {f"{level}.offsets": f"{level}.passages" for level in (FITTED, ADDED)}
    for name, values in (ends | {"first_passages": "starts"}).items():
        offsets = columns[name].all()
        if offsets[0] or offsets[-1] != len(columns[values]) or (np.diff(offsets) < 0).any():
            yield f"{name} does not divide {values}"
    values = snapshot.space.singular_values
    if len(values) != snapshot.vectors.coarse.shape.width or (np.diff(values) > 0).any():
        yield "the singular values do not fit the vectors"


def _references(snapshot: Snapshot) -> Iterator[str]:
    alive, catalog = snapshot.documents.alive.all(), snapshot.catalog()
    ids = [
        id
        for id, is_alive in zip(snapshot.documents.ids.all(), alive.tolist(), strict=True)
        if is_alive
    ]
    if len(set(ids)) != len(ids):
        yield "two documents have one id"
    if not np.isin(
        snapshot.documents.files.all(), [0, *(file.id for file in catalog.files.values())]
    ).all():
        yield "a document's file is not in the table of files"
    if {file.source for file in catalog.files.values()} - {s.id for s in snapshot.sources}:
        yield "a file's source is not in the table of sources"
    if snapshot.documents.sizes[~alive].sum() != snapshot.meta["removed_passages"]:
        yield "the count of removed passages is wrong"
    if snapshot.columns["term_rows"].all().max(initial=-1) >= len(snapshot.space.term_vectors):
        yield "a term's row lies outside U"


def _contents(snapshot: Snapshot) -> Iterator[str]:
    """Recount the stored words, and fold a sample of the passages in again."""
    size, terms = len(snapshot.passages), len(snapshot.vocabulary.stems)
    live = np.flatnonzero(snapshot.documents.alive.all().repeat(snapshot.documents.sizes))
    frequencies, worst = np.zeros(terms, int), 0.0
    for passages in np.array_split(live, size // _PASSAGES_AT_ONCE + 1):
        frequencies += np.bincount(snapshot.passages.counts(passages).columns, minlength=terms)
        sample = passages[:: len(passages) // 50 + 1]
        folded = snapshot.space.fold_in(snapshot.passages.counts(sample))
        stored = snapshot.vectors.units(sample) * snapshot.vectors.lengths[sample][:, None]
        errors = lengths_of(folded.vectors - stored) / np.maximum(folded.lengths, 1)
        worst = np.max([worst, errors.max(initial=0)])
    if (frequencies != snapshot.postings.frequencies()).any():
        yield "the postings do not match the passages' words"
    if not worst < _MOST_ERROR:
        yield "the passages' vectors are not the fold-in of their words"
