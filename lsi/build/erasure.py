"""Remove documents in place, and with them every word and term that only they used."""

import numpy as np

from lsi.linalg.arrays import Array, distinct, ranges
from lsi.store.columns import Column
from lsi.store.postings import ERASED, Level
from lsi.store.schema import COLUMNS, WORDS, Unit, postings_levels
from lsi.store.writer import Writer

# The entries that one step of a bisection reads. It must be fewer than a chunk holds.
_PROBE = 64


def erase(writer: Writer, documents: Array) -> None:
    """The documents are given in rising order. They keep their numbers until the next fit."""
    old = writer.snapshot()
    firsts = old.documents.first_passages[documents]
    passages = ranges(firsts, old.documents.first_passages[documents + 1] - firsts)
    word_terms, used = old.vocabulary.word_terms.all(), []
    fitted, inverted = old.meta["fitted_passages"], old.inverted_passages
    is_added = (passages >= fitted) & (passages < inverted)
    by_level = np.flatnonzero(passages < fitted), np.flatnonzero(is_added)
    for name in (name for name, spec in COLUMNS.items() if spec.kind is WORDS):
        tokens = old.columns.ragged(name).take(passages)
        used.append(tokens.values)
        for level, places in zip(postings_levels().get(name, ()), by_level, strict=False):
            if len(held := distinct(word_terms.take(tokens.take(places).values))):
                _erase_postings(writer, level, Level.stored(old.columns, level), held, passages)

    words, times = np.unique(np.concatenate(used), return_counts=True)
    unused = words[writer.increment("word_uses", words, -times) == 0]
    terms = _unused_terms(writer, distinct(word_terms[unused]), word_terms)
    latent = old.columns["term_rows"][terms]
    rows = {
        Unit.DOCUMENT: documents,
        Unit.PASSAGE: passages,
        Unit.WORD: unused,
        Unit.TERM: terms,
        Unit.ROW: np.sort(latent[latent >= 0]),
    }
    for name, spec in COLUMNS.items():
        writer.erase(name, rows[spec.unit])
    writer.set_meta(removed_passages=old.meta["removed_passages"] + len(passages))


def _unused_terms(writer: Writer, terms: Array, word_terms: Array) -> Array:
    """Return those of some terms that no word in use belongs to."""
    words = np.flatnonzero(np.isin(word_terms, terms, kind="table"))
    return np.setdiff1d(terms, word_terms[words[writer.column("word_uses")[words] > 0]])


def _narrowed(entries: Column, start: int, stop: int, least: int, most: int) -> tuple[int, int]:
    """Bisect a long list of postings towards the passages from `least` to `most`."""
    while stop - start > 2 * entries.shape.chunk_rows:
        middle = (start + stop) // 2
        passage = entries[middle : middle + _PROBE].max()  # some may be erased already
        if passage > most:
            stop = middle + _PROBE
        elif ERASED < passage < least:
            start = middle
        else:
            break
    return start, stop


def _erase_postings(writer: Writer, name: str, level: Level, terms: Array, gone: Array) -> None:
    """Blank the entries that some terms have for some passages. Both are in rising order."""
    places = []
    for bounds in zip(level.offsets[terms], level.offsets[terms + 1], strict=True):
        start, stop = _narrowed(level.passages, *bounds, gone[0], gone[-1])
        holders = level.passages[start:stop]
        near = np.flatnonzero((holders >= gone[0]) & (holders <= gone[-1]))
        places.append(start + near[gone[gone.searchsorted(holders[near])] == holders[near]])
    writer.overwrite(f"{name}.passages", np.concatenate(places), ERASED)
    writer.append(f"{name}.erased", np.zeros(len(level.offsets) - 1 - len(level.erased)))
    writer.increment(f"{name}.erased", terms, np.array(list(map(len, places))))
