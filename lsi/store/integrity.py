"""Verify a file: its pages, its checksums, and that its tables and arrays agree."""

import sqlite3
from collections.abc import Iterator
from itertools import compress

import numpy as np

from lsi.linalg.arrays import lengths_of
from lsi.store.schema import layouts, postings_levels
from lsi.store.snapshot import Snapshot

# Twice what rounding to 12 bits does to a vector of the most dimensions.
_MOST_ERROR = 0.02
_SAMPLED_PASSAGES = 300


def problems(snapshot: Snapshot) -> list[str]:
    """List what is wrong. Each stage relies on those before it, so a failing one is the last."""
    for stage in _pages, _shapes, _references, _postings, _vectors:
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
    for name, (_, _, unit, divides, _) in layouts():
        if unit and len(columns[name]) - bool(divides) != len(columns[unit.value]):
            yield f"{name} does not have a row for each {unit.name.lower()}"
        if divides:
            offsets = columns[name].all()
            if offsets[0] or offsets[-1] != len(columns[divides]) or (np.diff(offsets) < 0).any():
                yield f"{name} does not divide {divides}"
    values = snapshot.space.singular_values
    if len(values) != snapshot.vectors.coarse.shape.width or (np.diff(values) > 0).any():
        yield "the singular values do not fit the vectors"


def _references(snapshot: Snapshot) -> Iterator[str]:
    documents, files = snapshot.documents, snapshot.catalog().files.values()
    alive = documents.alive.all()
    if len(set(compress(documents.ids.all(), alive))) != alive.sum():
        yield "two documents have one id"
    if not np.isin(documents.files.all(), [0, *(file.id for file in files)]).all():
        yield "a document's file is not in the table of files"
    if {file.source for file in files} - {source.id for source in snapshot.sources}:
        yield "a file's source is not in the table of sources"
    if documents.sizes[~alive].sum() != snapshot.meta["removed_passages"]:
        yield "the count of removed passages is wrong"
    if snapshot.columns["term_rows"].all().max(initial=-1) >= len(snapshot.space.term_vectors):
        yield "a term's row lies outside U"


def _postings(snapshot: Snapshot) -> Iterator[str]:
    terms = len(snapshot.vocabulary.stems)
    for name in postings_levels():
        frequencies = snapshot.postings_of(name).frequencies()
        for counts in snapshot.live_counts(name, 0):
            frequencies -= np.bincount(counts.columns, minlength=terms)
        if frequencies.any():
            yield f"the postings do not match the passages' {name}"


def _vectors(snapshot: Snapshot) -> Iterator[str]:
    live = np.flatnonzero(snapshot.documents.alive.all().repeat(snapshot.documents.sizes))
    sample = live[:: -(len(live) // _SAMPLED_PASSAGES + 1)]
    folded = snapshot.space.fold_in(snapshot.passages.counts(sample))
    stored = snapshot.vectors.units(sample) * snapshot.vectors.lengths[sample][:, None]
    errors = lengths_of(folded.vectors - stored) / np.maximum(folded.lengths, 1)
    if not errors.max(initial=0) < _MOST_ERROR:
        yield "the passages' vectors are not the fold-in of their words"
