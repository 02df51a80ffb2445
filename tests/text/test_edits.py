import random

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from lsi.query.lexicon import Bucket
from lsi.text.edits import LetterSets, within_edits


@pytest.mark.parametrize("letters", ["ab", "abcdefgh", "aA1q\0", "aéя語😀", "ab\udc80\udcff"])
@pytest.mark.parametrize("edits", [0, 1, 2])
def test_the_strings_found_are_those_that_rapidfuzz_finds(letters, edits):
    choose = random.Random(0)
    strings = ["".join(choose.choices(letters, k=choose.randrange(9))) for _ in range(400)]
    sets = LetterSets(strings)
    for typed in strings[:60]:
        every = sorted((OSA.distance(typed, string), at) for at, string in enumerate(strings))
        near = [(distance, at) for distance, at in every if distance <= edits]
        assert within_edits(typed, strings, edits) == near
        assert {at for _, at in near} <= set(sets.candidates(typed, edits).tolist())


def test_other_letters_or_another_length_rule_a_string_out():
    sets = LetterSets(["stones", "strip", "stone", "stonestone", "sssss"])
    assert sets.candidates("stone", 1).tolist() == [2, 0]
    assert LetterSets([]).candidates("stone", 1).tolist() == []


def test_near_words_come_by_distance_then_length_then_spelling():
    bucket = Bucket(["carts", "cast", "cart", "cat", "card", "cycle"], np.arange(6))
    expected = [(2, "cart", 0), (3, "cat", 1), (4, "card", 1), (1, "cast", 1), (0, "carts", 1)]
    assert bucket.near("cart", 1) == expected
