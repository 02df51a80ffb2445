"""The passages in which some words follow each other."""

import re

import numpy as np

from lsi.linalg.arrays import Array, Ragged
from lsi.query.lexicon import UNKNOWN
from lsi.store.collection import Collection

_PASSAGES_AT_ONCE = 16_384


def rows_with_phrase(text: Ragged, phrase: Array) -> Array:
    """Return the row of each place where the words of a phrase follow each other."""
    starts = (text.values[: max(len(text.values) - len(phrase) + 1, 0)] == phrase[0]).nonzero()[0]
    for step in range(1, len(phrase)):
        starts = starts[text.values[starts + step] == phrase[step]]
        if not len(starts):
            break
    rows = text.offsets.searchsorted(starts, "right") - 1
    found: Array = rows[starts + len(phrase) <= text.offsets[rows + 1]]
    return found


def with_phrase(collection: Collection, terms: Array, exact_words: Array | None = None) -> Array:
    """Find the passages in which some terms follow each other, in given spellings or in any."""
    snapshot, wanted = collection.snapshot, terms if exact_words is None else exact_words
    if UNKNOWN in wanted:
        return np.zeros(0, int)
    distinct = np.unique(terms)
    holding = np.bincount(snapshot.postings.of(distinct)[1], minlength=collection.size)
    suspects, found = np.flatnonzero(holding == len(distinct)), [np.zeros(0, int)]
    read = snapshot.passages.terms if exact_words is None else snapshot.passages.tokens.take
    for start in range(0, len(suspects), _PASSAGES_AT_ONCE):
        passages = suspects[start : start + _PASSAGES_AT_ONCE]
        found.append(passages[np.unique(rows_with_phrase(read(passages), wanted))])
    return np.concatenate(found)


def as_typed(collection: Collection, text: str, passages: Array) -> Array:
    """Mark the passages that hold a text with its capitals, as "IT" is not "it"."""
    snapshot = collection.snapshot
    spaced = r"\W+".join(re.findall(r"\w+", text))
    pattern = re.compile(rf"\b{spaced}\b")
    pairs = zip(snapshot.documents.of_passages(passages).tolist(), passages.tolist(), strict=True)
    found = [
        pattern.search(f"{snapshot.documents.titles[d]}\n{snapshot.passages.texts[p]}")
        for d, p in pairs
    ]
    return np.array(found, bool)
