import re
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsi.document import Document
from lsi.linalg.arrays import Ragged, first_equal, offsets_of
from lsi.text import words as module
from lsi.text.counts import count
from lsi.text.numbering import Numbering, keys_of
from lsi.text.passages import passage_starts
from lsi.text.strings import pack
from lsi.text.tokens import tokenize
from lsi.text.words import words

TRICKY = "aAbBsSéÉßяЯ東京ﬁİ09_-.'’+#/ \n\xad\u0301"
texts = st.text(TRICKY) | st.text() | st.text("ab", min_size=14, max_size=70)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well-known, isn’t it?", "well known isn't it"),
        ("max_retry_count", "max_retry_count max retry count"),
        ("parseHTTPHeader", "parsehttpheader parse http header"),
        ("INC-2041 v2.3.1.", "inc-2041 inc 2041 v2.3.1 v2 3 1"),
        ("C++ and C#", "c++ and c#"),
        ("ﬁ\xadnance cafe\u0301's", "finance café"),
        ("東京の", "東 東京 京 京の の"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@settings(max_examples=300)
@given(st.lists(texts, max_size=6))
def test_the_bulk_tokeniser_gives_each_text_its_words(texts):
    spellings, (numbers, offsets), _ = tokenize([text.encode() for text in texts])
    found = [[spellings[n] for n in numbers[a:b]] for a, b in pairwise(offsets)]
    assert found == list(map(words, texts))


@settings(max_examples=500)
@given(st.text("aAbsSéÉßÿяЯЀџ-'’", max_size=8))
def test_the_shortcut_for_plain_words_changes_nothing(text):
    with patch.object(module, "_SIMPLE", re.compile("(?!)")):
        expected = words(text)
    assert words(text) == expected


@given(st.lists(st.lists(st.text("abc", max_size=3))))
def test_strings_are_numbered_as_a_dictionary_would(batches):
    numbering, expected = Numbering(["a", "b"]), {"a": 0, "b": 1}
    for batch in batches:
        numbers = [expected.setdefault(string, len(expected)) for string in batch]
        assert numbering(pack(batch), keys_of(batch)).tolist() == numbers
    assert list(numbering.new) == list(expected)[2:]


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 40), max_size=200))
def test_equal_keys_are_found_as_a_search_from_the_start_would(keys):
    assert first_equal(np.array(keys, np.uint64)).tolist() == list(map(keys.index, keys))


@given(st.lists(st.tuples(st.integers(0, 40), st.text("aB1", max_size=2), st.integers(0, 9))))
def test_long_chunks_that_differ_in_one_place_stay_apart(parts):
    text = " ".join("x" * before + middle + "x" * after for before, middle, after in parts)
    spellings, (numbers, _), _ = tokenize([text.encode()])
    assert [spellings[n] for n in numbers] == words(text)


@given(st.lists(st.lists(st.integers(0, 9))))
def test_counts_agree_with_counter(rows):
    values = np.array([term for row in rows for term in row], np.int32)
    counts = count(Ragged(values, offsets_of(np.array(list(map(len, rows)), int))))
    for row, (a, b) in zip(rows, pairwise(counts.offsets), strict=True):
        assert dict(zip(counts.columns[a:b], counts.values[a:b], strict=True)) == Counter(row)


@given(st.lists(st.integers(1, 900), min_size=1, max_size=30))
def test_passages_are_short_and_end_with_a_word(lengths):
    text = "\n\n".join("word " * length for length in lengths)
    starts = passage_starts(Document("a", text))
    assert starts[0] == 0
    assert all(0 < b - a <= 4000 for a, b in pairwise([*starts, len(text)]))
    assert all(text[start - 1].isspace() for start in starts[1:])
