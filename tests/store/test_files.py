import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lsi
from lsi.store.transactions import changed_index
from lsi.uris import sqlite_uri


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize("command", [["index", "a.txt"], ["search", "fox"], ["remove", "a.txt"]])
def test_a_foreign_file_is_refused_and_untouched(run, write, command):
    write({"a.txt": "fox", "thesis.docx": "my life's work"})
    execute("other.db", "create table t (a)")
    for name in "thesis.docx", "other.db":
        before = Path(name).read_bytes()
        assert "is not an lsi index" in run(*command, "--index", name, status=1).err
        assert Path(name).read_bytes() == before
    assert sorted(os.listdir()) == ["a.txt", "other.db", "thesis.docx"]


def test_a_cut_off_or_newer_file_is_refused_with_that_reason(run, write, sample):
    write({"cut.db": Path(sample.path).read_bytes()[:200_000]})
    assert "cut off" in run("search", "car", "--index", "cut.db", status=1).err
    execute(shutil.copy(sample.path, "new.db"), "PRAGMA user_version = 3")
    assert "newer version" in run("info", "--index", "new.db", status=1).err


def test_a_copy_on_a_read_only_disk_works_and_is_not_written(sample, tmp_path):
    path = Path(shutil.copy(sample.path, tmp_path))
    path.chmod(0o400)
    before = path.read_bytes(), path.stat().st_mtime_ns, tmp_path.stat().st_mtime_ns
    with lsi.Index.open(path) as index:
        assert index.search("engine") == sample.search("engine")
    assert (path.read_bytes(), path.stat().st_mtime_ns, tmp_path.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    ("column", "complaint"),
    [
        ("tokens", "postings do not match"),
        ("vector_lengths", "not the fold-in"),
        ("files", "table of files"),
    ],
)
def test_check_notices_arrays_that_disagree(run, sample, tmp_path, column, complaint):
    path = shutil.copy(sample.path, tmp_path)
    with changed_index(path) as writer:
        writer.replace(column, writer.column(column).all() // 2 + 1)
    assert complaint in run("check", "--index", path, status=1).err


@pytest.fixture(params=["whole", "in slices"])
def reading(request, monkeypatch):
    if request.param == "in slices":
        monkeypatch.setattr("lsi.store.columns._MOST_LOADED", -1)


@pytest.mark.usefixtures("reading")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 999), st.binary(max_size=40))
def test_a_damaged_chunk_is_an_error_and_never_a_wrong_answer(sample, tmp_path, choice, junk):
    path = shutil.copy(sample.path, tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        chunks = connection.execute("SELECT rowid, data FROM chunks").fetchall()
        rowid, data = chunks[choice % len(chunks)]
        damaged = bytes([data[0] ^ 1]) + junk + data[1 + len(junk) :]
        connection.execute("UPDATE chunks SET data = ? WHERE rowid = ?", [damaged, rowid])
    with lsi.Index(path) as index:
        assert "checksum" in index.check()[0]
        try:
            hits = index.search("engine") + index.similar("cars/tyres")
        except lsi.IndexFileError:
            return
    expected = sample.search("engine") + sample.similar("cars/tyres")
    assert [hit.to_dict() for hit in hits] == [hit.to_dict() for hit in expected]


def test_a_setting_that_is_not_text_is_damage(run, sample, tmp_path):
    path = shutil.copy(sample.path, tmp_path)
    execute(path, "UPDATE meta SET value = CAST(x'ff' AS TEXT) WHERE key = 'root'")
    assert "damaged" in run("search", "engine", "--index", path, status=1).err


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/a b/c?.db"), "file:///a%20b/c%3F.db?mode=ro"),
        (PureWindowsPath("C:/a.db"), "file:///C:/a.db?mode=ro"),
        (PureWindowsPath("//server/share/a.db"), "file:////server/share/a.db?mode=ro"),
    ],
)
def test_an_address_has_no_authority(path, uri):
    assert sqlite_uri(path, "ro") == uri


def test_a_file_that_cannot_be_replaced_is_overwritten_under_its_readers(build, monkeypatch):
    def refuse(*_):
        raise PermissionError("in use by another process")

    reader = build({f"d{number}": f"fox number{number}" for number in range(30)})
    assert len(reader) == 30
    monkeypatch.setattr(os, "replace", refuse)
    with lsi.Index.open(reader.path) as writer:
        writer.remove("d7")
        assert b"number7" not in Path(reader.path).read_bytes()
        writer.add([lsi.Document("new", "a wombat")], rebuild=True)
    assert (reader.search("wombat")[0].id, reader.check()) == ("new", [])
    assert os.listdir(os.path.dirname(reader.path)) == ["lsi.db"]


@pytest.mark.usefixtures("reading")
def test_a_long_document_is_compared_however_the_file_is_read(build, articles):
    cars = [document for document in articles if document.fields["subject"] == "cars"]
    index = build([*articles, lsi.Document("book", "\n\n".join(car.text for car in cars))])
    assert {hit.fields["subject"] for hit in index.similar("book")} == {"cars"}
