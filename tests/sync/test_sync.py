import json
import os
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from queue import Queue

import pytest

import lsi
from lsi import readers, text
from lsi.store.transactions import writer_lock

INDEX = Path("index/lsi.db")


@pytest.fixture
def notes(run, write, prose):
    """A folder large enough for a small change to be folded in."""
    write({f"notes/{id}.txt": words for id, words in prose(60).items()})
    write({"notes/secret.txt": "c1 c2 quokka"})
    run("index", "notes")
    return lambda *query: run("search", *query, "--mode", "lexical", "--ids").out.split()


def changes(run, *arguments):
    found = run("index", *arguments, "--json").json["changes"]
    return {name: value for name, value in found.items() if value}


def test_an_idle_refresh_reads_and_writes_nothing(run, notes, monkeypatch):
    before = INDEX.read_bytes()
    monkeypatch.setattr("lsi.readers.files.read_source", None)
    assert changes(run) == changes(run, "notes") == {}
    assert INDEX.read_bytes() == before
    assert sorted(os.listdir("index")) == [".gitignore", "lsi.db"]


def test_new_changed_moved_and_deleted_files_are_folded_in(run, write, notes):
    write({"notes/new.txt": "t1w1 t1w2 wombat", "notes/d0-1.txt": "t2w1 numbat wombat"})
    os.rename("notes/secret.txt", "notes/moved.txt")
    assert changes(run) == {"added": 2, "updated": 1, "removed": 1, "written": True}
    assert notes("wombats") == ["notes/d0-1.txt", "notes/new.txt"]
    assert notes("quokka") == ["notes/moved.txt"]
    assert run("terms", "wombat", "--json").json["terms"]
    assert "wombat" in run("terms", "numbat", "-n", 999).out
    assert 0 < run("info", "--json").json["drift"] < 0.1
    run("check")


def test_drift_brings_a_refit_that_needs_no_source(run, write, notes, prose):
    shutil.rmtree("notes")
    write({f"more/{id}.txt": words for id, words in prose(10, seed=1).items()})
    assert changes(run, "more")["refitted"]
    assert changes(run, "--rebuild")["refitted"]
    assert notes("quokka") == ["notes/secret.txt"]
    assert run("info", "--json").json["drift"] == 0


def test_a_removed_document_leaves_the_bytes_and_stays_away(run, write, notes):
    assert b"quokka" in INDEX.read_bytes()
    run("remove", "./notes/secret.txt")
    for arguments in [], ["notes"], ["--rebuild"]:
        assert b"quokka" not in INDEX.read_bytes()
        assert "secret" not in run("search", "c1 c2", "-n", 99).out
        assert "secret" not in run("similar", "notes/d0-1.txt", "-n", 99, "--mode", "latent").out
        assert "secret" not in run("similar", "--all").out
        write({"notes/secret.txt": "quokka" + " c1" * len(arguments)})
        run("index", *arguments)
    run("index", "notes/secret.txt")
    assert notes("quokka") == ["notes/secret.txt"]


@pytest.mark.parametrize("is_emptied", [False, True])
def test_a_missing_drive_keeps_its_documents(run, notes, is_emptied):
    os.rename("notes", "elsewhere")
    if is_emptied:
        os.mkdir("notes")
    assert "lsi remove --source notes" in run("index").err
    assert notes("quokka") == ["notes/secret.txt"]
    run("remove", "--source", "notes")
    assert run("info", "--json").json["documents"] == 0
    assert run("search", "quokka", "--json").json["hits"] == []


def test_a_file_that_cannot_be_read_this_time_keeps_its_document(run, write, notes):
    write({"notes/secret.txt": bytes(range(256)) * 9})
    assert "cannot be read this time" in run("index").err
    assert notes("quokka") == ["notes/secret.txt"]


def test_a_changed_file_is_marked_stale(run, write, notes):
    assert not run("search", "quokka", "--json").json["hits"][0]["stale"]
    write({"notes/secret.txt": "other"})
    printed = run("search", "quokka")
    assert "(stale)" in printed.out
    assert "lsi index" in printed.err


def test_a_folder_moves_with_its_index_which_is_found_from_below(run, notes, tmp_path, monkeypatch):
    os.mkdir("moved")
    for name in "notes", "index":
        shutil.move(name, "moved")
    monkeypatch.chdir(tmp_path / "moved/notes")
    assert changes(run) == {"written": True}
    assert run("get", "secret.txt").out == "c1 c2 quokka\n"


def test_newer_readers_read_again_and_a_newer_analyser_refits(run, notes, monkeypatch):
    status = os.stat("notes/secret.txt")
    Path("notes/secret.txt").write_text("c1 c2 wombat")
    os.utime("notes/secret.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    monkeypatch.setattr(readers, "VERSION", 99)
    assert changes(run) == {"updated": 1, "written": True}
    monkeypatch.setattr(text, "VERSION", 99)
    assert changes(run)["refitted"]


def test_next_weeks_export_is_noticed(run, write):
    rows = "id,text\n007,red fox\n008,grey wolf\n"
    write({"old.csv": rows + "009,brown bear\n", "new.csv": rows, "third.csv": rows})
    run("index", "old.csv")
    assert "--replace old.csv" in run("index", "new.csv", status=1).err
    assert run("index", "new.csv", "--replace", "old.csv", "--json").json["documents"] == 2
    assert run("search", "fox", "--json").json["hits"][0]["location"] == "new.csv row 2"
    run("index", "third.csv", "--keep-both")
    assert run("search", "fox", "--ids").out.split() == ["007", "007~2"]


def test_records_without_ids_keep_theirs_when_rows_move(run, write, prose):
    lines = [json.dumps({"text": words}) for words in prose(30).values()]
    write({"a.jsonl": "\n".join(lines)})
    run("index", "a.jsonl")
    write({"a.jsonl": "\n".join(lines[:0:-1])})
    assert changes(run) == {"removed": 1, "written": True}


def test_an_interrupted_build_does_not_extract_again(run, write, monkeypatch):
    import docx

    document = docx.Document()
    document.add_paragraph("quokka")
    document.save("a.docx")
    with monkeypatch.context() as patch:
        patch.setattr("lsi.vectors.fitting.fit", None)
        with pytest.raises(TypeError):
            run("index", "a.docx")
    monkeypatch.setattr("lsi.readers.workers.Parsers._processes", None)
    run("index", "a.docx")
    assert run("get", "a.docx").out == "quokka\n"
    assert sorted(os.listdir("index")) == [".gitignore", "lsi.db"]


def test_a_second_writer_is_told_who_holds_the_index_and_waits(build):
    index, told = build({"a": "red fox"}), lsi.Progress()
    with ThreadPoolExecutor() as pool, writer_lock(index.path, print):
        said = Queue()
        told.note = said.put
        second = pool.submit(lsi.Index(index.path).add, [lsi.Document("b", "wolf")], progress=told)
        assert f"process {os.getpid()}" in said.get(timeout=30)
        assert not second.done()
    assert "b" in index


def test_threads_share_an_index_and_see_whole_updates(build, prose):
    index, seen = build(prose(100)), set()

    def update():
        for step in range(1, 9):
            lsi.Index(index.path).add([lsi.Document(id, f"quokka v{step}") for id in "ab"])

    def read():
        while not writer.done():
            seen.add(tuple(hit.text for hit in index.search("quokka", mode="lexical")))

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(update)
        for task in [writer, *(pool.submit(read) for _ in range(2))]:
            task.result()
    assert seen <= {(), *((f"quokka v{step}",) * 2 for step in range(1, 9))}
    assert index.get("b").text == "quokka v8"


def test_a_database_is_a_source_and_stays_untouched(run):
    with closing(sqlite3.connect("a.db")) as connection:
        connection.executescript("create table t (id, body); insert into t values (1, 'red fox')")
    before = Path("a.db").read_bytes()
    run("index", "a.db", "--query", "select id, body as text from t")
    assert run("search", "fox", "--ids").out == "1\n"
    assert Path("a.db").read_bytes() == before


def test_no_history_leaves_a_trace_of_removed_text(build, prose):
    index, chance = build(prose(300), dims=4), random.Random(0)
    for step in range(12):
        secret = f"secret{step}x"
        index.add([lsi.Document(secret, f"{secret} " * chance.randint(1, 400), secret)])
        index.add([lsi.Document(f"other{step}", "c1 " * chance.randint(1, 900))])
        index.remove(secret)
        assert secret.encode() not in Path(index.path).read_bytes()


def test_files_that_are_only_named_like_the_index_are_read(run, write):
    write({"vault-files/a.txt": "quokka", "vault-2026.txt": "quokka burrow"})
    run("index", ".", "--index", "vault")
    found = run("search", "quokka", "--ids", "--index", "vault").out.split()
    assert sorted(found) == ["vault-2026.txt", "vault-files/a.txt"]
    assert run("info", "--json", "--index", "vault").json["skipped"] == []


def test_the_index_and_its_side_files_are_left_out(run, write):
    write({"a.txt": "quokka"})
    run("index", ".", "--index", "notes.txt")
    write({"notes.txt-lsi-ocr": "quokka"})
    run("index", "--index", "notes.txt")
    info = run("info", "--json", "--index", "notes.txt").json
    assert (info["documents"], info["skipped"]) == (1, [])
