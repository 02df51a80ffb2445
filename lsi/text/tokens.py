"""Many texts to word numbers, without a Python object for each token."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Ragged, offsets_of, ranges
from lsi.text.words import chunk_words, spaced

_SPACE, _TAB, _NEWLINE = b" \t\n"
# A longer line than this was probably wrapped, unless it ends like a sentence or a statement.
_WRAPPED_BYTES = 55
_ENDS_A_LINE = np.array([byte in b".:;?!)}{" for byte in range(256)])
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_IS_PLAIN = np.array([byte in b"abcdefghijklmnopqrstuvwxyz0123456789 " for byte in range(256)])
# Longer chunks are not compared with each other. They are rare, and each is analysed by itself.
_COMPARED_BYTES = 16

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

    numbers, examples = _number_chunks(data, starts, sizes)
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


def _number_chunks(data: Array, starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Number the chunks so that only equal ones share a number. Also return one of each."""
    eights: Array = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    heads = eights[starts] & _FIRST_BYTES[np.minimum(sizes, 8)]
    tails = np.zeros_like(heads)
    long = (sizes > 8).nonzero()[0]
    tails[long] = eights[starts[long] + 8] & _FIRST_BYTES[np.minimum(sizes[long] - 8, 8)]
    too_long = long[sizes[long] > _COMPARED_BYTES]
    tails[too_long] = too_long << 8 | _SPACE

    # Sorting values is far quicker than argsort, so each place rides in its hash's low bits.
    # The hash only brings equal chunks together: the bytes decide, and a collision is harmless.
    place_bits = np.uint64(2 ** len(starts).bit_length() - 1)
    keys = (heads + tails * _MIXERS[0]) * _MIXERS[1]
    keys &= ~place_bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    order = (keys & place_bits).view(np.int64)
    heads, tails = heads.take(order), tails.take(order)
    is_new = np.ones(len(order), bool)
    is_new[1:] = (heads[1:] != heads[:-1]) | (tails[1:] != tails[:-1])
    numbers = np.empty(len(order), np.int32)
    numbers[order] = is_new.cumsum(dtype=np.int32) - 1
    return numbers, order[is_new]


def _analyse(data: Array, starts: Array, sizes: Array) -> tuple[list[str], Ragged]:
    """Return the words of some chunks, and each chunk's row of places among them."""
    letters = Ragged(data.take(ranges(starts, sizes + 1)), offsets_of(sizes + 1))
    letters.values[letters.offsets[1:] - 1] = _SPACE
    # Most chunks are ASCII letters and digits with at most a first capital: one word, as it stands.
    is_odd = ~_IS_PLAIN.take(letters.values)
    initials = letters.values[letters.offsets[:-1]]
    is_odd[letters.offsets[:-1]] &= (initials < ord("A")) | (initials > ord("Z"))
    is_plain = ~letters.sums(is_odd, bool) & (sizes > 0) & (sizes <= 2 * _COMPARED_BYTES)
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
