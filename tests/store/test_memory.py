import gc
import gzip
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest

import lsi
from lsi.readers.records import rows
from lsi.store.memory import _connect

TEXTS = ["The brake pads squeal.", "Roses need rich soil.", "Comets orbit the sun."]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LSI_INDEX", raising=False)


def test_objects_stay_in_memory_and_apart_from_earlier_experiments(write, monkeypatch):
    write({"notes/a.txt": "My own note on brakes."})
    lsi.Index.build("notes").close()
    monkeypatch.setenv("LSI_INDEX", "index/lsi.db")
    first, second = lsi.Index.build(TEXTS), lsi.Index.build(documents=TEXTS[:2])
    assert (len(first), len(second), len(lsi.Index.open())) == (3, 2, 1)
    assert first.path == first.info().path == ":memory:"
    with pytest.raises(lsi.LsiError, match="Nothing has been indexed"):
        lsi.Index.build([])
    assert len(lsi.Index.build()) == 1


def test_edits_in_memory_give_what_they_give_in_a_file_and_touch_no_disk(articles, monkeypatch):
    def history(index):
        states = []
        for edit in (
            lambda: index.add(lsi.Document("note", "The zamboni has new brakes.")),
            lambda: index.remove("cars/brakes"),
            lambda: index.add({"id": n, "text": text} for n, text in enumerate(TEXTS * 9)),
            lambda: index.refresh(dims=5),
        ):
            changes = edit()
            hits = [(hit.id, hit.score) for hit in index.search("brakes zamboni")]
            states.append((changes, hits, index.vectors().tolist(), index.check()))
        return states

    with lsi.Index.build(articles, "file.db") as index:
        expected = history(index)
    assert [changes.refitted for changes, *_ in expected] == [False, False, True, True]
    opened = []
    monkeypatch.setattr(rows, "SPOOL_BYTES", 1)
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    for name in "open", "mkdir":
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *a, real=real, **k: opened.append(a) or real(*a, **k))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert history(lsi.Index.build(articles)) == expected
    assert (opened, os.listdir()) == ([], ["file.db"])


def test_a_failed_edit_changes_nothing(articles, monkeypatch):
    index = lsi.Index.build(articles)
    monkeypatch.setattr("lsi.build.apply._record", None)
    for options in {}, {"rebuild": True}:
        with pytest.raises(TypeError):
            index.add(lsi.Document("note", "A zamboni."), **options)
        assert (len(index), index.check()) == (102, [])


def test_threads_search_while_others_write(articles):
    index, done = lsi.Index.build(articles[:30]), Event()

    def read(index):
        while not done.wait(0.005):
            with index.collection():
                assert index.search("comet tail", 1)[0].id == "astronomy/comets"
                assert len(index.ids()) == len(index.vectors())

    with ThreadPoolExecutor(5) as pool:
        readers = [pool.submit(read, each) for each in (index, index, lsi.Index(index.path))]
        try:
            list(pool.map(index.add, articles[30:38]))
        finally:
            done.set()
        assert [reader.result() for reader in readers] == [None] * 3
    assert (len(index), index.check()) == (38, [])


def test_a_saved_index_is_whole_and_follows_its_files(write):
    write({f"work/notes/{n}.txt": f"{TEXTS[n % 3]} Note {n}." for n in range(30)})
    os.chdir("work")
    index = lsi.Index.build("notes", ":memory:")
    index.add(lsi.Document("secret", "xylophonist"))
    index.remove("secret")
    index.save("saved/lsi.db")
    assert os.listdir("saved") == ["lsi.db"]
    assert b"xylophonist" not in Path("saved/lsi.db").read_bytes()
    os.chdir("..")
    assert not index.search("roses")[0].stale
    os.rename("work", "moved")
    with lsi.Index.open("moved/saved/lsi.db") as saved:
        assert np.array_equal(saved.vectors(), index.vectors())
        assert saved.check() == []
        write({"moved/notes/new.txt": "A zamboni."})
        assert saved.refresh().added == 1


def test_saving_replaces_no_file_unasked(write):
    write({"mine.db": "mine"})
    index = lsi.Index.build(TEXTS)
    with pytest.raises(lsi.LsiError, match="force=True"):
        index.save("mine.db")
    with pytest.raises(lsi.LsiError, match="Cannot write"):
        index.save("mine.db/below.db")
    assert Path("mine.db").read_text() == "mine"
    index.save("mine.db", force=True)
    with lsi.Index.open("mine.db") as saved:
        saved.save("mine.db", force=True)
        assert saved.ids() == index.ids()


def test_the_memory_goes_with_the_index():
    def tables(state):
        connection = _connect(state)
        found = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
        connection.close()
        return found

    index = lsi.Index.build(TEXTS)
    first = index.path.state
    index.add(["A zamboni smooths the ice."])
    index.search("ice")
    second = index.path.state
    assert (tables(first), tables(second) > 0) == (0, True)
    del index
    gc.collect()
    assert tables(second) == 0


def test_a_file_of_the_first_format_is_saved_whole(project):
    packed = (project / "tests/fixtures/format-1/int8.db.gz").read_bytes()
    Path("old.db").write_bytes(gzip.decompress(packed))
    with lsi.Index.open("old.db") as old:
        old.save("copy.db")
        with lsi.Index.open("copy.db") as copy:
            assert (copy.check(), copy.ids()) == ([], old.ids())
            texts = [old.get(id).text for id in old.ids()]
            assert np.array_equal(copy.compare(texts=texts), old.compare(texts=texts))
            assert np.array_equal(copy.vectors(), old.vectors())
