"""A line in the table of columns is all that a new column takes."""

from pathlib import Path

import numpy as np
import pytest

import lsi
from lsi.store import schema
from lsi.store.schema import INT32, PASSAGE, STRINGS, WORDS, Spec


def sizes(batch):
    return [len(text) for text in batch.texts]


def labels(batch):
    return [f"label {owner.id}".encode() for owner in batch.owners]


@pytest.fixture
def add_columns(monkeypatch):
    def add_columns():
        for name, spec in {
            "sizes": Spec(PASSAGE, INT32, f"{__name__}:sizes"),
            "trial": Spec(PASSAGE, STRINGS, f"{__name__}:labels", packed=False),
            "label_words": Spec(PASSAGE, WORDS, f"{__name__}:labels", postings="trial_postings"),
        }.items():
            monkeypatch.setitem(schema.COLUMNS, name, spec)

    return add_columns


def read(index, word):
    """Return the new columns' rows, and the passages whose label has a word."""
    assert index.check() == []
    with index.collection() as collection:
        snapshot, columns = collection.snapshot, collection.snapshot.columns
        number = snapshot.vocabulary.words.find(word)
        terms = snapshot.vocabulary.word_terms[
            np.array([number] if number is not None else [], int)
        ]
        holders = snapshot.postings_of("label_words").of(terms)[1].tolist()
        return columns["sizes"].all().tolist(), columns.strings("trial").all(), holders


@pytest.mark.parametrize("uninverted", [0, 1000])
def test_a_new_column_is_migrated_written_erased_and_checked(
    build, add_columns, monkeypatch, uninverted
):
    monkeypatch.setattr("lsi.build.indexer._MOST_UNINVERTED", uninverted)
    index = build({"wombat": "red fox"} | {f"n{number}": "a hen" for number in range(49)})
    add_columns()
    assert read(index, "fox") == ([0] * 50, [""] * 50, [])

    assert index.refresh().refitted
    lengths, strings, holders = read(index, "wombat")
    assert (lengths[:2], strings[:2], holders) == ([7, 5], ["label wombat", "label n0"], [0])

    assert not index.add(lsi.Document("quokka", "hens")).refitted
    assert read(index, "quokka")[2] == [50]
    assert not index.remove(["wombat", "quokka"]).refitted
    lengths, _, holders = read(index, "label")
    assert (lengths[0], lengths[50], holders) == (0, 0, list(range(1, 50)))
    assert not any(word in Path(index.path).read_bytes() for word in (b"wombat", b"quokka"))
