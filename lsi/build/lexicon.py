"""Merge the words and terms of one run with those that the index already has."""

import numpy as np

from lsi.linalg.arrays import Array, places_in
from lsi.store.columns import Column
from lsi.store.writer import Writer
from lsi.text.strings import StringList
from lsi.text.vocabulary import NewWords


def store_words(writer: Writer, found: NewWords) -> tuple[Array, Array]:
    """Return each word's number and term in the index. In an empty one they are the run's own."""
    stored_terms = writer.column("word_terms")
    every = np.arange(len(found.words))
    numbers, new_words = _merge(writer, "words", found.words, found.word_keys, every)
    # A stored word keeps its term, whatever language this run takes it for.
    wanted = np.flatnonzero(np.bincount(found.word_terms[new_words]))
    terms, new_terms = _merge(writer, "stems", found.stems, found.stem_keys, wanted)
    word_terms = terms[found.word_terms]
    known = np.flatnonzero(numbers < len(stored_terms))
    known = known[numbers[known].argsort()]
    word_terms[known] = stored_terms[numbers[known]]
    writer.increment("word_uses", numbers[known], found.uses[known])
    writer.append("word_uses", found.uses[new_words])
    writer.append("word_terms", word_terms[new_words])
    writer.append("is_stop", found.is_stop[new_terms])
    writer.set_meta(languages=found.languages)
    return numbers, word_terms


def _merge(
    writer: Writer, name: str, strings: StringList, keys: Array, wanted: Array
) -> tuple[Array, Array]:
    """Add the wanted strings that a column lacks. Return each string's row, and those added."""
    stored, rows = writer.column(f"{name}.keys"), np.full(len(strings), -1, np.int32)
    if len(stored) and len(wanted):
        rows[wanted] = _rows_of(keys[wanted], stored)
    new = wanted[rows[wanted] < 0]
    rows[new] = np.arange(len(stored), len(stored) + len(new))
    writer.append(f"{name}.keys", keys[new])
    for part in strings.parts(new):
        writer.append(name, part)
    return rows, new


def _rows_of(keys: Array, stored: Column) -> Array:
    """Return the row of each key, or -1. A filter on 16 bits spares most rows the search."""
    order, rows, may_match = keys.argsort(), np.full(len(keys), -1), np.zeros(2**16, bool)
    may_match[keys.astype(np.uint16)] = True
    ordered = keys[order]
    for number, chunk in enumerate(stored.chunks()):
        near = np.flatnonzero(may_match.take(chunk.astype(np.uint16)))
        places, found = places_in(ordered, chunk[near])
        rows[order[places[found]]] = number * stored.shape.chunk_rows + near[found]
    return rows
