"""Changing an index without a new fit: erase what is gone, and fold in what is new."""

import numpy as np

from lsi.build import appending
from lsi.linalg.arrays import Array, ranges
from lsi.parallel.shards import MemoryShards
from lsi.parallel.threads import Threads
from lsi.store.columns import RaggedColumn
from lsi.store.postings import ADDED, FITTED
from lsi.store.snapshot import Snapshot
from lsi.store.writing import Writer
from lsi.text.batches import Batch, analyse
from lsi.text.counting import count_terms
from lsi.text.vocabulary import Vocabulary

_PASSAGES_AT_ONCE = 16_384


def fold(batches: list[Batch], gone: Array, writer: Writer) -> None:
    """Add the batches and remove the documents numbered `gone`."""
    old = writer.snapshot()
    if batches:
        _add(old, batches, writer)
    if len(gone):
        _erase(writer.snapshot(), gone, writer)
    if batches:
        _index_additions(old.meta["fitted_passages"], writer)


def _add(old: Snapshot, batches: list[Batch], writer: Writer) -> None:
    vocabulary, held = Vocabulary(old.vocabulary.words.all(), old.meta["languages"]), []
    stems, space = old.vocabulary.stems.all(), old.space
    for batch in batches:
        analysis = analyse(batch.pieces, old.settings.language)
        held.append(vocabulary.add(analysis))
        appending.append_texts(writer, batch)
        appending.append_tokens(writer, analysis, held[-1])
    new = vocabulary.settle(old.settings, stems)
    appending.append_words(writer, new)
    writer.append("word_uses", np.zeros(len(new.words)))
    _change_uses(new.uses, writer)
    writer.append("term_rows", np.full(len(new.stems), -1))

    word_terms, is_stop = writer.column("word_terms").all(), writer.column("is_stop").all()
    space, exact = space.with_terms(len(new.stems)), old.vectors.fine.shape.dtype != "i1"
    for tokens in held:
        counts = count_terms(tokens, word_terms)
        appending.append_columns(writer, appending.fold_in(counts, space, is_stop, exact))


def _change_uses(changes: Array, writer: Writer) -> Array:
    """Return the words that are no longer used."""
    words = np.flatnonzero(changes)
    uses = writer.column("word_uses")[words] + changes[words]
    writer.overwrite("word_uses", words, uses)
    unused: Array = words[uses == 0]
    return unused


def _erase(old: Snapshot, documents: Array, writer: Writer) -> None:
    """Leave no trace of what the documents said."""
    firsts = old.documents.first_passages[documents]
    passages = ranges(firsts, old.documents.first_passages[documents + 1] - firsts)
    _erase_words(
        _change_uses(-np.bincount(old.passages.tokens.take(passages).values), writer), writer
    )
    for name in "ids", "titles", "fields", "sections":
        writer.erase(name, documents)
    for name in "alive", "files":
        writer.overwrite(name, documents, 0)
    for name in "texts", "tokens":
        writer.erase(name, passages)
    for name in "vectors.coarse", "vectors.fine", "vector_lengths", "norms", "lengths":
        writer.overwrite(name, passages, 0)
    is_gone = np.zeros(len(old.passages), bool)
    is_gone[passages] = True
    fitted = old.meta["fitted_passages"]
    for level, is_touched in (FITTED, passages[0] < fitted), (ADDED, passages[-1] >= fitted):
        if is_touched:
            _drop_postings(old, level, is_gone, writer)
    writer.set_meta(removed_passages=old.meta["removed_passages"] + len(passages))


def _erase_words(words: Array, writer: Writer) -> None:
    writer.erase("words", words)
    word_terms = writer.column("word_terms").all()
    in_use = word_terms[writer.column("word_uses").all() > 0]
    terms = np.unique(word_terms[words])
    terms = terms[~np.isin(terms, in_use, kind="table")]
    writer.erase("stems", terms)
    rows = writer.column("term_rows")[terms]
    writer.overwrite("term_vectors", np.sort(rows[rows >= 0]), 0)
    writer.overwrite("term_rows", terms, -1)


def _drop_postings(old: Snapshot, name: str, is_gone: Array, writer: Writer) -> None:
    level = old.level(name)
    dropped = is_gone.take(level.passages.all())
    offsets = level.offsets.all()
    writer.replace(f"{name}.offsets", offsets - np.flatnonzero(dropped).searchsorted(offsets))
    writer.replace(f"{name}.passages", level.passages.all()[~dropped])
    writer.replace(f"{name}.counts", level.counts.all()[~dropped])


def _index_additions(first: int, writer: Writer) -> None:
    """Write the postings of every passage since the fit. Drift keeps them few."""
    tokens = RaggedColumn(writer.column("tokens"), writer.column("tokens.offsets"))
    word_terms = writer.column("word_terms").all()
    alive = writer.column("alive").all().repeat(np.diff(writer.column("first_passages").all()))
    shards = []
    for start in range(first, len(tokens), _PASSAGES_AT_ONCE):
        stop = min(start + _PASSAGES_AT_ONCE, len(tokens))
        counts = count_terms(tokens.between(start, stop), word_terms)
        shards.append(counts.where(alive[start:stop].repeat(counts.rows.sizes)))
    frequencies = np.bincount(np.concatenate([counts.columns for counts in shards]))
    appending.replace_postings(writer, ADDED, MemoryShards(shards, Threads()), frequencies, first)
