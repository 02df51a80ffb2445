import copy
import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

import lsi
from lsi.linalg.arrays import Sparse
from lsi.toolkit.sentences import sentences
from lsi.toolkit.summaries import most_telling

NOTE = """# Garden and garage

Roses need rich soil, full sun and a deep watering each week. Prune the roses in
spring, and feed the soil with compost before the sun is strong.

```sh
echo "roses soil sun compost roses soil sun compost watering."
```

## The car

The brake pads of the old car squeal whenever the discs are wet. New brake pads
and new discs for the car cost less than a tow.
"""


def cut(text):
    return [text[start:stop] for start, stop, _ in sentences(lsi.Document("", text))]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee et al. found 3.5 mg, e.g. in Fig. 2.", "Was it enough?", '"No."', "It failed!"],
        ["J. R. Firth moved to the U.S. in May.", "E. coli did not."],
        ["See report no. 213 and Art. 5 (No. 7).", "She said no.", "It was a casino.", "12 left."],
        ["flow past a plate .", "the results agree ."],
        ["यह एक वाक्य है।", "यह दूसरा है।"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert cut(" ".join(expected)) == expected


def test_lists_headings_and_unspaced_scripts_are_cut_too():
    text = "Shopping\r\n- red apples\r\n- two pears\r\n\r\n1. Wash them.\r\n2. Eat\n\n你好。再见。"
    assert cut(text) == [
        "Shopping",
        "red apples",
        "two pears",
        "Wash them.",
        "Eat",
        "你好。",
        "再见。",
    ]
    assert max(map(len, cut("word " * 1000 + "x" * 3000))) == 1000


@given(st.text("aB .!\n#`。", max_size=80))
def test_every_letter_is_in_exactly_one_sentence(text):
    assert [c for c in "".join(cut(text)) if c.isalpha()] == [c for c in text if c.isalpha()]


@pytest.mark.parametrize("n", [1, 3, 6])
def test_the_choice_is_that_of_pivoted_qr_on_a_dense_svd(n):
    matrix = sparse.random_array((30, 80), density=0.2, format="csr", rng=n, dtype=np.float32)
    left, values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    *_, pivots = linalg.qr((left * values)[:, :n].T, pivoting=True)
    chosen = most_telling(Sparse(matrix.data, matrix.indices, matrix.indptr), n)
    assert chosen.tolist() == sorted(pivots[:n])


def test_a_summary_has_a_sentence_on_each_subject_and_its_place(run, write):
    write({"notes/a.md": NOTE, "notes/b.md": "A tow truck came.", "notes/c.md": "Compost rots."})
    run("index", "notes")
    shown = run("summary", "notes/a.md", "-n", 2, "--json").json
    garden, car = shown["sentences"]
    assert "oses" in garden["text"]
    assert "echo" not in garden["text"]
    assert "brake pads" in car["text"]
    assert car["location"] == "notes/a.md:12 § The car"
    assert NOTE[car["start"] :].startswith(car["text"])
    assert car["location"] in run("summary", "notes/a.md", "-n", 2).out
    assert len(run("summary", "notes/a.md", "-n", 99, "--json").json["sentences"]) == 4
    assert run("summary", "notes/b.md", "--json").json["coherence"] is None
    assert "No document has the id" in run("summary", "notes/d.md", status=1).err
    assert "out of range" in run("summary", "notes/a.md", "-n", 0, status=2).err


def test_a_long_document_gives_distinct_sentences_with_their_passages(build, articles):
    text = "".join(document.text for document in articles[:20]) * 2
    index = build({"book": text, "list": "apples\npears\nplums", "same": "The end. " * 9})
    found = index.summary("book", 70)
    assert len(set(found)) == 70
    assert [each.start for each in found] == sorted(each.start for each in found)
    assert all(each in index.get("book", passages=each.passage).text for each in found)
    assert pickle.loads(pickle.dumps(found)).to_dict() == copy.deepcopy(found).to_dict()
    assert len(index.summary("list", 2)) == 2
    assert index.summary("same") == ["The end."]


def test_coherence_is_the_mean_cosine_of_adjacent_sentences(sample):
    told = cut(sample.get("cars/brakes").text)
    expected = np.mean([a @ b for a, b in pairwise(sample.transform(told))])
    assert sample.coherence("cars/brakes") == pytest.approx(expected, abs=1e-5)
    assert sample.coherence(text="The kidney filters blood. Comets orbit the sun.") < 0.2 < expected
    with pytest.raises(lsi.UsageError, match="fewer than two sentences"):
        sample.coherence(text="The brakes squeal. Xyzzy plugh.")
