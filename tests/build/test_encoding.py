import shutil
import zlib

import numpy as np
import pytest

import lsi
from lsi.build import encoding
from lsi.store.encoded import VECTORS, Inputs
from lsi.vectors.encoder.model import load
from lsi.vectors.quantization import to_coarse


class Hashing:
    """Gives each text a random vector of its own, and lists those of `prose` that it sees."""

    def __init__(self, seed=0, on_call=None):
        self.seed, self.on_call, self.seen = seed, on_call, []

    def encode(self, texts):
        if own := [text for text in texts if " t" in text and " c" in text and "." not in text]:
            if self.on_call:
                self.on_call(len(self.seen))
            self.seen += own
        seeds = ([self.seed, zlib.crc32(text.encode())] for text in texts)
        return [np.random.default_rng(seed).normal(size=64) for seed in seeds]


def stored(index):
    with index.collection() as collection:
        snapshot = collection.snapshot
        live = np.flatnonzero(collection.spread(snapshot.documents.alive.all()))
        return Inputs.read(snapshot, live), snapshot.columns[VECTORS].take(live)


def assert_all_encoded(index, seed=0):
    inputs, vectors = stored(index)
    assert np.array_equal(vectors, to_coarse(load(Hashing(seed)).passages(*inputs)))
    assert index.check() == []


def test_neither_a_refit_nor_an_edit_encodes_a_text_again(build, prose):
    texts, model = prose(300), Hashing()
    index = build(texts, encoder=model)
    assert sorted(model.seen) == sorted(texts.values())
    edited = [
        lsi.Document("d0-1", texts["d0-1"], fields={"state": "done"}),
        lsi.Document("d0-2", texts["d0-2"] + " more"),
    ]
    changes = index.add(edited)
    assert (changes.updated, changes.encoded, changes.refitted) == (2, 1, False)
    assert_all_encoded(index)
    changes = index.add([lsi.Document(*pair) for pair in prose(100, seed=1).items()])
    assert (changes.encoded, changes.refitted, len(model.seen)) == (100, True, 401)
    assert_all_encoded(index)


def test_a_removed_documents_vector_leaves_the_file_and_none_drops_them_all(build, prose):
    index = build(prose(100), encoder=Hashing())
    vectors = [row.tobytes() for row in stored(index)[1]]

    def held():
        with open(index.path, "rb") as file:
            return list(map(file.read().__contains__, vectors))

    before = held()
    index.remove("d0-7")
    assert [n for n, now in enumerate(held()) if now != before[n]] == [7]
    index.refresh(encoder="none")
    assert not any(held())
    assert (index.info().encoder, index.info().encoded_passages) == (None, 0)


def test_another_model_replaces_every_vector_and_a_search_never_mixes_them(build, prose):
    texts = prose(100)
    index, plain = build(texts, encoder=Hashing()), build(texts)
    assert index.search("t1w1", encoder=Hashing(1)) == plain.search("t1w1", encoder=Hashing(1))
    assert index.refresh(encoder=Hashing(1)).encoded == 100
    assert_all_encoded(index, seed=1)


def test_the_work_is_committed_as_it_goes_and_a_later_run_resumes(
    build, prose, tmp_path, monkeypatch
):
    monkeypatch.setattr(encoding, "COMMIT_SECONDS", 0)
    index = build(prose(200))

    def copy_as_if_killed(done):
        if done == 128:
            shutil.copy(index.path, tmp_path / "killed.db")

    index.refresh(encoder=Hashing(on_call=copy_as_if_killed))
    with lsi.Index.open(tmp_path / "killed.db") as killed:
        model = Hashing()
        assert killed.info().encoded_passages == 128
        [hit] = killed.search(prose(200)["d0-199"], 1, encoder=model, explain=True)
        assert (hit.id, hit.explanation.related[0].word) == ("d0-199", "(encoder)")
        assert killed.refresh().encoded == 72
        assert_all_encoded(killed)


def test_ctrl_c_keeps_what_was_encoded(build, prose):
    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    index = build(prose(200))
    with pytest.raises(KeyboardInterrupt):
        index.refresh(encoder=Hashing(on_call=interrupt))
    assert index.info().encoded_passages == 64


def test_others_may_search_remove_and_refit_during_the_encoding(build, prose):
    index, calls = build(prose(200)), []

    def meddle(done):
        calls.append(done)
        if len(calls) == 2:
            with lsi.Index.open(index.path) as other:
                assert other.search("t1w1")
                assert other.remove([f"d0-{n}" for n in range(10, 50)]).refitted

    index.refresh(encoder=Hashing(on_call=meddle))
    assert index.info().encoded_passages == 160
    assert_all_encoded(index)


def test_a_run_stops_and_saves_nothing_once_another_has_changed_the_model(build, prose):
    index = build(prose(200))

    def switch(done):
        with lsi.Index.open(index.path) as other:
            other.refresh(encoder=Hashing(1))

    assert index.refresh(encoder=Hashing(on_call=switch)).encoded == 0
    assert_all_encoded(index, seed=1)


def test_a_model_that_does_not_load_leaves_no_index(tmp_path):
    with pytest.raises(lsi.EncoderError):
        lsi.Index.build(["some words", "more words"], tmp_path / "lsi.db", encoder="./nowhere")
    assert not list(tmp_path.iterdir())


def test_without_its_object_an_index_is_searched_and_updated_with_a_note(build, prose):
    class Notes(lsi.Progress, list):
        note = list.append

    texts, notes = prose(100), Notes([""])
    with lsi.Index.open(build(texts, encoder=Hashing()).path) as index:
        hits = index.search("t1w1")
        assert (hits, hits.encoder) == (build(texts).search("t1w1"), None)
        assert "encoded by a Hashing" in hits.notes[0]
        assert index.add([lsi.Document("new", "t1w1 c1")], progress=notes).added == 1
        assert "not encoded" in notes[-1]


@pytest.mark.parametrize("kind", ["object", "model"])
def test_dask_workers_make_the_same_vectors(build, prose, request, kind):
    from distributed import Client

    model = Hashing() if kind == "object" else request.getfixturevalue("minilm").identity.name
    texts = prose(20, length=6)
    with Client(processes=False, n_workers=1, threads_per_worker=1, dashboard_address=None) as dask:
        index = build(texts)
        assert index.refresh(encoder=model, cluster=dask).encoded == 20
    assert np.array_equal(stored(index)[1], stored(build(texts, encoder=model))[1])
