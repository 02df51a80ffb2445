"""What release 1.0 wrote must open, whole, in every later version. Never rewrite these files."""

import gzip
from pathlib import Path

import pytest

import lsi
from lsi.pca import PCA, Compressed, Eigenfaces, Picture


@pytest.fixture
def stored(tmp_path):
    def stored(name):
        packed = Path(__file__).parent.parent / f"fixtures/format-1/{name}.gz"
        (tmp_path / name).write_bytes(gzip.decompress(packed.read_bytes()))
        return tmp_path / name

    return stored


@pytest.mark.parametrize("name", ["float32.db", "int8.db"])
def test_an_index_is_searched_updated_and_refitted(stored, name):
    with lsi.Index.open(stored(name)) as index:
        for step in "as stored", "updated", "refitted":
            assert index.check() == [], step
            [hit] = index.search("foxes", mode="lexical", where="kind=wild")
            assert (hit.id, hit.title, hit.location) == ("notes/fox.md", "Fox", "notes/fox.md:6")
            assert index.search("word0 word5", mode="latent")[0].id == "d0"
            assert index.get("later").text == "a quokka"
            assert "notes/gone.txt" not in index
            assert [(s.path, s.reason) for s in index.info().skipped] == [
                ("notes/empty.txt", "empty")
            ]
            index.add([lsi.Document("new", "a wombat")], rebuild=step == "updated")


@pytest.mark.parametrize("name", ["float32.db", "int8.db"])
def test_reading_writes_nothing_and_a_failed_migration_changes_nothing(stored, name, monkeypatch):
    path = stored(name)
    before = path.read_bytes(), path.stat().st_mtime_ns
    path.chmod(0o400)
    with lsi.Index.open(path) as index:
        assert index.search("foxes")[0].id == "notes/fox.md"
        assert index.similar("d0")
        path.chmod(0o600)
        monkeypatch.setattr("lsi.store.writer.Writer.set_catalog", None)
        with pytest.raises(TypeError):
            index.remove("later")
        assert "later" in index
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["float32.db", "int8.db"])
def test_a_writer_migrates_an_index_whole_without_its_sources(stored, name):
    def contents(index):
        with index.collection() as collection:
            snapshot = collection.snapshot
            documents = snapshot.read_documents(0, len(snapshot.documents))
            kept = {d.id: d for d in documents if d.id.strip() and d.id != "new"}
            (format,) = snapshot.connection.execute("PRAGMA user_version").fetchone()
            return format, kept, snapshot.catalog(), snapshot.settings

    with lsi.Index.open(stored(name)) as index:
        format, *before = contents(index)
        assert (format, bool(before[1].removed)) == (1, True)
        assert index.add([lsi.Document("new", "a wombat")]).refitted
        assert contents(index) == (2, *before)


def test_a_pca_model_projects(stored):
    model = PCA.load(stored("points.pca"))
    assert model.singular_values**2 == pytest.approx([10, 2])
    assert model.reconstruct(model.project([[2, 1]]))[0] == pytest.approx([2, 1])


def test_a_face_model_knows_its_people(stored):
    model = Eigenfaces.load(stored("people.faces"))
    face = model.space.reconstruct(model.known[-1, :1]).reshape(*model.mean_face.shape, 1)
    picture = Picture(face.clip(0, 255).astype("uint8"))
    assert model.identify(picture, reject=False).person == "bo"


def test_factors_give_their_picture_back(stored):
    assert Compressed.load(stored("ramp.factors")).restore().colours[..., 0].tolist() == [
        [10, 20],
        [30, 60],
    ]
