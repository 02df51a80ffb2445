from hypothesis import given
from hypothesis import strategies as st

from lsi.hits.snippets import LENGTH, snippet

FILLER = "Nothing of note happens in this sentence. " * 8


def test_the_sample_shows_the_sentence_with_the_rarest_word(sample):
    first = sample.search("engine overheating")[0]
    assert first.id == "cars/radiator"
    assert any(first.snippet[a:b].lower().startswith("overheat") for a, b in first.marks)


def test_the_rarest_word_outweighs_several_common_ones():
    text = f"The red big car. {FILLER}A zebra grazes. {FILLER}"
    spellings = {"red": (1, 0), "big": (1, 1), "car": (1, 2), "zebra": (5, 3)}
    assert snippet(text, spellings).text.startswith("…A zebra grazes.")


def test_of_two_sentences_the_one_with_more_of_the_query_is_shown():
    text = f"A zebra sleeps. {FILLER}The red zebra runs. {FILLER}"
    assert snippet(text, {"red": (1, 0), "zebra": (5, 1)}).text.startswith("…The red zebra runs.")


@given(st.lists(st.sampled_from(["Zebra", "fox", "x" * 70, " ", "  ", "\n", "\n\n", ". ", "\xa0"])))
def test_marks_cover_the_words_and_the_rarest_is_shown(pieces):
    text = " ".join(pieces * 3)
    shown = snippet(text, {"fox": (1, 0), "zebra": (2, 1)})
    marked = {shown.text[start:stop] for start, stop in shown.marks}
    assert marked <= {"Zebra", "fox"}
    assert ("Zebra" in marked) == ("Zebra" in pieces)
    assert shown.text.strip("…") in " ".join(text.split())
    assert len(shown.text) <= LENGTH + 2
