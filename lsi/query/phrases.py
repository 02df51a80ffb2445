"""The passages in which some words follow each other."""

import re

import numpy as np

from lsi.linalg.arrays import Array, Ragged, distinct, offsets_of, ranges
from lsi.query.lexicon import UNKNOWN
from lsi.store.collection import Collection

_PASSAGES_AT_ONCE = 16_384
# How many of a phrase's rarest terms have their postings intersected before any text is read.
_RAREST = 8


def rows_with_phrase(text: Ragged, phrase: Array) -> Array:
    """Return the row of each place where the words of a phrase follow each other."""
    return _places(text, phrase)[0]


def _places(text: Ragged, phrase: Array) -> tuple[Array, Array]:
    """Return the row of each occurrence of a phrase, and where in that row it starts."""
    starts = (text.values[: max(len(text.values) - len(phrase) + 1, 0)] == phrase[0]).nonzero()[0]
    for step in range(1, len(phrase)):
        starts = starts[text.values[starts + step] == phrase[step]]
        if not len(starts):
            break
    rows = text.offsets.searchsorted(starts, "right") - 1
    fits = starts + len(phrase) <= text.offsets[rows + 1]
    return rows[fits], (starts - text.offsets[rows])[fits]


def with_phrase(collection: Collection, terms: Array, exact_words: Array | None = None) -> Array:
    """Find the passages that hold a run of terms, in given spellings or in any.

    A run may go on in the next passages of its document, and then they all hold it.
    """
    snapshot, wanted = collection.snapshot, terms if exact_words is None else exact_words
    if UNKNOWN in wanted:
        return np.zeros(0, int)
    candidates = np.sort(snapshot.postings.of(terms[:1])[1]).astype(int)
    if len(terms) == 1 and exact_words is None:
        return candidates
    tokens, documents = snapshot.passages.tokens, snapshot.documents
    offsets = tokens.offsets.all()
    ends = offsets[documents.first_passages.all()[documents.of_passages(candidates) + 1]]
    stops = np.minimum(offsets[candidates + 1] + (len(terms) - 1), ends)
    others = distinct(terms[1:])
    for term in others[collection.frequencies[others].argsort()[:_RAREST]]:
        holders = np.append(np.sort(snapshot.postings.of(term[None])[1]), collection.size)
        is_in_reach = offsets[holders[holders.searchsorted(candidates)]] < stops
        candidates, stops = candidates[is_in_reach], stops[is_in_reach]

    found = [candidates[:0]]
    for start in range(0, len(candidates), _PASSAGES_AT_ONCE):
        part = slice(start, start + _PASSAGES_AT_ONCE)
        starts = offsets[candidates[part]].astype(int)
        sizes = stops[part].astype(int) - starts
        text = tokens.values.gather(starts, sizes)
        if exact_words is None:
            text = snapshot.vocabulary.word_terms.all().take(text)
        rows, places = _places(Ragged(text, offsets_of(sizes)), wanted)
        firsts = candidates[part][rows]
        lasts = offsets.searchsorted(starts[rows] + places + len(terms) - 1, "right") - 1
        found.append(ranges(firsts, lasts - firsts + 1))
    return distinct(np.concatenate(found))


def as_typed(collection: Collection, text: str, passages: Array) -> Array:
    """Mark the passages that hold a text with its capitals, as "IT" is not "it"."""
    documents, words = collection.snapshot.documents, re.findall(r"\w+", text)
    titles = documents.titles.at(documents.of_passages(passages))
    texts = map(
        "\n".join, zip(titles, collection.snapshot.passages.texts.at(passages), strict=True)
    )
    # A pattern that starts with a literal is searched for many times faster.
    pattern = re.compile(r"\W+".join([rf"{words[0]}(?<!\w{words[0]})", *words[1:]]) + r"\b")
    return np.array([bool(pattern.search(text)) for text in texts], bool)
