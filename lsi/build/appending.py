"""The steps that a full build and an update share: each appends to some of the columns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import orjson

from lsi.linalg.arrays import Array, Ragged, Sparse, offsets_of, reciprocal
from lsi.parallel.shards import Shards
from lsi.store.postings import MOST_COUNTED
from lsi.store.writing import Writer
from lsi.text.batches import Analysis, Batch
from lsi.text.vocabulary import NewWords
from lsi.vectors.quantization import to_planes
from lsi.vectors.space import Space

# A posting takes 8 bytes to sort, and twice as much again in passing.
_POSTING_BYTES = 24
# Sorting fewer at once takes more passes over the counts. More would only take memory.
_FEWEST_POSTINGS, _MOST_PASSES = 2**22, 8


def append_texts(writer: Writer, batch: Batch) -> None:
    """Store documents and their passages."""
    documents = batch.documents
    writer.append_strings("ids", [d.id for d in documents])
    writer.append_strings("titles", [d.title for d in documents])
    writer.append_strings(
        "fields", [orjson.dumps(d.fields) if d.fields else b"" for d in documents]
    )
    sections = [orjson.dumps(d.sections, default=list) if d.sections else b"" for d in documents]
    writer.append_strings("sections", sections)
    writer.append("files", batch.files)
    writer.append("rows", [d.row for d in documents])
    writer.append("alive", np.ones(len(documents)))
    writer.append_passage_counts(batch.sizes)
    writer.append_strings("texts", batch.texts)
    writer.append("starts", batch.starts)
    writer.append("lines", batch.lines)


def append_tokens(writer: Writer, analysis: Analysis, tokens: Ragged) -> None:
    writer.append("title_lengths", analysis.title_lengths)
    writer.append_ragged("tokens", tokens)


def append_words(writer: Writer, new: NewWords) -> None:
    writer.append_strings("words", new.words)
    writer.append("word_terms", new.word_terms)
    writer.append_strings("stems", new.stems)
    writer.append("is_stop", new.is_stop)
    writer.set_meta(languages=new.languages)


def fold_in(counts: Sparse, space: Space, is_stop: Array, exact: bool) -> dict[str, Array]:
    """Return what to append to each column that describes a passage by its counts."""
    folded = space.fold_in(counts)
    units = folded.vectors
    units *= reciprocal(folded.lengths)[:, None]
    coarse, fine = to_planes(units)
    lengths = counts.rows.sums(counts.values * ~is_stop.take(counts.columns), np.int32)
    return {
        "vectors.coarse": coarse,
        "vectors.fine": units if exact else fine,
        "vector_lengths": folded.lengths,
        "norms": folded.norms,
        "lengths": np.minimum(lengths, 2**16 - 1),
    }


def append_columns(writer: Writer, columns: dict[str, Array]) -> None:
    for name, rows in columns.items():
        writer.append(name, rows)


class _Entries(NamedTuple):
    """A shard's entries as term << 40 | passage << 8 | count, and its number of passages."""

    keys: Array
    passages: int


def replace_postings(
    writer: Writer,
    level: str,
    counts: Shards[Sparse],
    frequencies: Array,
    first_passage: int,
    spare_bytes: int = 0,
) -> None:
    """Turn counts by passage into counts by term, a range of terms at a time."""
    offsets = offsets_of(frequencies)
    writer.replace(f"{level}.offsets", offsets)
    writer.clear(f"{level}.passages")
    writer.clear(f"{level}.counts")
    at_once = max(min(offsets[-1] // _MOST_PASSES, spare_bytes // _POSTING_BYTES), _FEWEST_POSTINGS)
    start = 0
    while start < len(frequencies):
        stop = max(int(offsets.searchsorted(offsets[start] + at_once, "right")) - 1, start + 1)
        stop = min(stop, start + 2**23)
        keys = np.concatenate(list(_renumbered(counts.map(_entries, start, stop), first_passage)))
        keys.sort()
        writer.append(f"{level}.counts", keys.astype(np.uint8))
        keys >>= 8
        writer.append(f"{level}.passages", keys.astype(np.int32))
        start = stop


def _entries(counts: Sparse, start: int, stop: int) -> _Entries:
    part = counts.where((counts.columns >= start) & (counts.columns < stop))
    keys = (part.columns - start).astype(np.int64) << 40
    keys |= part.rows.owners() << 8
    keys |= np.minimum(part.values, MOST_COUNTED)
    return _Entries(keys, len(counts.offsets) - 1)


def _renumbered(shards: Iterable[_Entries], first_passage: int) -> Iterator[Array]:
    for keys, passages in shards:
        yield keys + (first_passage << 8)
        first_passage += passages
