"""The sentence encoder's vectors in the file: a row for each passage that has been encoded.

A row's key is a hash of what was encoded, or 0 if nothing was. By their keys, vectors follow their
texts through edits and refits.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from lsi.linalg.arrays import Array, places_in
from lsi.store.snapshot import Snapshot
from lsi.vectors.encoder import Identity

if TYPE_CHECKING:
    from lsi.store.writer import Writer

KEYS, VECTORS = "encoder.keys", "encoder.vectors"
_PASSAGES_AT_ONCE = 8192


class Inputs(NamedTuple):
    """What the encoder reads of some passages."""

    titles: list[str]
    texts: list[str]

    @classmethod
    def read(cls, snapshot: Snapshot, passages: Array) -> Self:
        titles = snapshot.documents.titles.at(snapshot.documents.of_passages(passages))
        return cls(titles, snapshot.passages.texts.at(passages))

    def keys(self) -> Array:
        joined = (f"{title}\0{text}".encode() for title, text in zip(*self, strict=True))
        return np.array([xxh3_64_intdigest(each) or 1 for each in joined], np.uint64)


class Rows(NamedTuple):
    """Passages in rising order, with their keys and their int8 vectors."""

    passages: Array
    keys: Array
    vectors: Array


def remembered(snapshot: Snapshot) -> Identity | None:
    entry = snapshot.meta.get("encoder")
    return Identity(*entry) if entry else None


def unencoded(snapshot: Snapshot) -> Array:
    """Mark the passages that have no vector, and were not removed."""
    marks: Array = snapshot.documents.alive.all().repeat(snapshot.documents.sizes)
    keys = snapshot.columns[KEYS].all()
    marks[: len(keys)] &= keys == 0
    return marks


def remember(writer: "Writer", identity: Identity | None, old: Identity | None) -> None:
    """Record the index's model. The vectors of any other go in the same transaction."""
    if not (identity and old and identity.fingerprint == old.fingerprint):
        writer.clear(KEYS)
        writer.clear(VECTORS)
    writer.set_meta(encoder=identity)


def write(writer: "Writer", blocks: Iterable[Rows]) -> None:
    for passages, keys, vectors in blocks:
        for name, rows in ((KEYS, keys), (VECTORS, vectors)) if len(passages) else ():
            lacking = max(passages[-1] + 1 - writer.length(name), 0)
            writer.append(name, np.zeros((lacking, *rows.shape[1:]), rows.dtype))
            writer.overwrite(name, passages, rows)


def reusable(old: Snapshot, new: Snapshot, first: int) -> Iterator[Rows]:
    """Find the vectors that `old` has for the passages of `new`, from number `first` on."""
    if not len(old.columns[KEYS]) or first == len(new.passages):
        return
    known, rows = np.unique(old.columns[KEYS].all(), return_index=True)
    for start in range(first, len(new.passages), _PASSAGES_AT_ONCE):
        passages = np.arange(start, min(start + _PASSAGES_AT_ONCE, len(new.passages)))
        keys = Inputs.read(new, passages).keys()
        places, found = places_in(known, keys)
        yield Rows(passages[found], keys[found], old.columns[VECTORS].take(rows[places[found]]))


def carry_over(old: Snapshot, writer: "Writer") -> None:
    """Give a refitted index the model and the vectors of the one that it replaces."""
    if identity := remembered(old):
        writer.set_meta(encoder=identity)
        write(writer, reusable(old, writer.snapshot(), 0))


def reuse(writer: "Writer", first: int) -> None:
    """Give the passages that an edit added the vectors of those that it is about to erase."""
    if writer.length(KEYS):
        state = writer.snapshot()
        write(writer, list(reusable(state, state, first)))  # all are read before any is written
