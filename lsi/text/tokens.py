"""Many texts to word numbers, without a Python object for each token."""

from functools import lru_cache
from itertools import chain
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, first_equal, numbered, offsets_of, ranges
from lsi.text.words import chunk_words, spaced

_SPACE, _TAB, _NEWLINE = b" \t\n"
# A longer line than this was probably wrapped, unless it ends like a sentence or a statement.
_WRAPPED_BYTES = 55
_ENDS_A_LINE = np.array([byte in b".:;?!)}{" for byte in range(256)])
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_LOWER, _UPPER, _OTHER = 1, 2, 4
_CASES = np.full(256, _OTHER, np.uint8)
_CASES[[*b"0123456789 "]] = 0
_CASES[[*ascii_lowercase.encode()]], _CASES[[*ascii_uppercase.encode()]] = _LOWER, _UPPER
# Longer chunks are not compared with each other. They are rare, and each is analysed by itself.
_COMPARED_BYTES = 32

# Identifiers, paths and addresses are slow to analyse, and come back batch after batch.
_chunk_words = lru_cache(2**15)(chunk_words)


class Tokens(NamedTuple):
    """Each text as a row of places in `words`. A word may be listed more than once.

    `breaks` has a row for each text too: where a line or a label starts, as a place in
    `rows.values`, times 16, plus the control character that started it.
    """

    words: list[str]
    rows: Ragged
    breaks: Ragged


def tokenize(texts: list[bytes]) -> Tokens:
    """Give the same result as `words` on each UTF-8 text."""
    joined = b" ".join([b"", *texts, b" " * _COMPARED_BYTES])
    raw, data = np.frombuffer(joined, np.uint8), np.frombuffer(spaced(joined), np.uint8)
    solid = data != _SPACE
    edges = (solid[1:] != solid[:-1]).nonzero()[0]
    starts = edges[::2] + 1
    sizes = edges[1::2] - edges[::2]
    sizes -= data[edges[1::2]] == ord(".")  # so that a sentence's last word is a plain one

    numbers, examples = numbered(_first_chunks(data, starts, sizes))
    words, by_chunk = _analyse(data, starts[examples], sizes[examples])
    tokens = by_chunk.take(numbers)
    text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    rows = Ragged(tokens.values, tokens.offsets[starts.searchsorted(text_starts)])
    breaks = _breaks(raw)
    places = tokens.offsets[starts.searchsorted(breaks)]
    has_words = np.diff(places, append=len(tokens.values)) > 0
    breaks, places = breaks[has_words], places[has_words]
    return Tokens(words, rows, Ragged(places << 4 | raw[breaks], breaks.searchsorted(text_starts)))


def split_tokens(texts: list[bytes]) -> Tokens:
    """Cut texts at white space alone, and leave the tokens as they are."""
    rows = [text.decode().replace("\0", " ").split() for text in texts]
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    places = Ragged(np.arange(offsets[-1], dtype=np.int32), offsets)
    no_breaks = Ragged(np.zeros(0, np.int64), np.zeros_like(offsets))
    return Tokens(list(chain.from_iterable(rows)), places, no_breaks)


def _breaks(text: Array) -> Array:
    """Find the control characters that start a label or a line, unless a paragraph only wraps."""
    places = ((text <= _NEWLINE) & (text != _TAB)).nonzero()[0]
    is_wrap = (text[places] == _NEWLINE) & (np.diff(places, prepend=0) > _WRAPPED_BYTES)
    found: Array = places[~is_wrap | _ENDS_A_LINE[text[places - 1]]]
    return found


def _first_chunks(data: Array, starts: Array, sizes: Array, most: int = _COMPARED_BYTES) -> Array:
    """For each chunk, find the first that is equal to it. Those over `most` bytes stand alone."""
    if not (most and len(starts)):
        return np.arange(len(starts))
    eights: Array = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    keys = eights[starts]
    keys &= _FIRST_BYTES.take(sizes, mode="clip")
    # Eight bytes are their own key. A longer chunk's key has a number for those, one for the rest,
    # and a space, with which no chunk starts.
    long = (sizes > 8).nonzero()[0]
    rests = _first_chunks(data, starts.take(long) + 8, sizes.take(long) - 8, most - 8)
    keys[long] = first_equal(keys.take(long)) << 36 | rests << 8 | _SPACE
    return first_equal(keys)


def _analyse(data: Array, starts: Array, sizes: Array) -> tuple[list[str], Ragged]:
    """Return the words of some chunks, and each chunk's row of places among them."""
    letters = Ragged(data.take(ranges(starts, sizes + 1)), offsets_of(sizes + 1))
    letters.values[letters.offsets[1:] - 1] = _SPACE
    # Most chunks are ASCII letters and digits in one case, but for a first capital: one word.
    cases, initials = _CASES.take(letters.values), letters.offsets[:-1]
    cases[initials] &= _LOWER | _OTHER
    is_plain = np.bitwise_or.reduceat(cases, initials) < _LOWER | _UPPER
    is_plain &= (sizes > 0) & (sizes <= _COMPARED_BYTES)
    in_plain = is_plain.repeat(sizes + 1)

    words = letters.values[in_plain].tobytes().decode().lower().split()
    others = list(map(_chunk_words, letters.values[~in_plain].tobytes().decode().split(" ")[:-1]))
    counts = np.ones(len(starts), np.int64)
    counts[~is_plain] = list(map(len, others))
    from_plain = is_plain.repeat(counts)
    places = np.empty(len(from_plain), np.int32)
    places[from_plain] = np.arange(len(words))
    places[~from_plain] = np.arange(len(words), len(places))
    words += chain.from_iterable(others)
    return words, Ragged(places, offsets_of(counts))
