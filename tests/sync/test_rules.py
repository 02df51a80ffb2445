"""The rules of docs/updating.md, one example each."""

import errno
import gzip
import mailbox
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path
from unicodedata import normalize
from zipfile import ZipFile

import pytest

import lsi
from lsi.readers import files

INDEX = Path("index/lsi.db")
KEEP = {"d/keep.txt": "the garden has roses"}
TABLE = "id,text\n1,the printer jams\n2,the quokka is private\n"
KEY = "-----BEGIN PRIVATE KEY-----\nquokkaquokkaquokka\n-----END PRIVATE KEY-----\n"


def found(word, path=INDEX):
    with lsi.Index.open(path) as index:
        return sorted(hit.id for hit in index.search(word, mode="lexical"))


def is_erased(word="quokka"):
    return word.encode() not in INDEX.read_bytes() and not found(word)


class TestRoot:
    @pytest.fixture(autouse=True)
    def notes(self, run, write, monkeypatch, tmp_path):
        write({"notes/keep.txt": "roses", "private/diary.txt": "quokka"})
        monkeypatch.chdir("notes")
        run("index", ".")

    @pytest.mark.parametrize("place", ["notes.db", "../backup/lsi.db", "../private/index/lsi.db"])
    def test_an_index_that_moves_alone_keeps_its_root(self, run, place):
        os.renames(INDEX, place)
        run("index", "--rebuild", "--index", place)
        assert found("roses quokka", place) == ["keep.txt"]

    def test_a_copy_of_the_whole_folder_follows_its_own_files(self, run, write):
        shutil.copytree(".", "../copy")
        write({"copy/new.txt": "wombat"})
        run("index", "--index", "../copy/index/lsi.db")
        assert found("roses wombat", "../copy/index/lsi.db") == ["keep.txt", "new.txt"]

    def test_a_namesake_elsewhere_is_not_adopted(self, run, write):
        write({"private/keep.txt": "another file"})
        os.renames(INDEX, place := "../private/index/lsi.db")
        assert "--root FOLDER" in run("index", "--index", place, status=1).err

    def test_an_unsure_index_works_but_reads_no_file_until_told_its_root(self, run, monkeypatch):
        monkeypatch.chdir("..")
        os.rename("notes/index", "index")
        os.rename("notes", "renamed")
        for arguments in [], ["private"]:
            assert "--root FOLDER" in run("index", *arguments, status=1).err
        assert run("index", "--rebuild", "--json").json["changes"]["refitted"]
        run("index", status=1)
        assert "not a folder" in run("index", "--root", "absent", status=1).err
        Path("renamed/new.txt").write_text("wombat")
        run("index", "--root", "renamed")
        run("index")
        assert found("roses wombat quokka") == ["keep.txt", "new.txt"]


@pytest.mark.parametrize(
    "pattern",
    [
        "private",
        "d/private",
        "./d/private/",
        "{}/d/private",
        "d/pri*",
        "*/private/*",
        "d/private/*.txt",
    ],
)
@pytest.mark.parametrize("sources", [["d"], []])
def test_exclude_takes_a_path_as_typed(run, write, tmp_path, pattern, sources):
    write(KEEP | {"d/private/s.txt": "quokka"})
    run("index", "d")
    assert not run("index", *sources, "--exclude", pattern.format(tmp_path)).err
    assert is_erased()
    assert found("roses")


@pytest.mark.parametrize("name", ["[old] notes", "#drafts", "!now", normalize("NFD", "Büro")])
def test_exclude_takes_any_name_that_exists(run, write, name):
    write(KEEP | {f"d/{name}/s.txt": "quokka"})
    run("index", "d", "--exclude", normalize("NFC", f"d/{name}"))
    assert is_erased()


def test_excludes_add_up_until_they_are_cleared(run, write):
    write(KEEP | {"d/private/s.txt": "quokka", "d/a.log": "quokka"})
    run("index", "d", "--exclude", "private")
    run("index", "d", "--exclude", "*.log")
    assert is_erased()
    assert run("info", "--json").json["excludes"] == {"d": ["private", "*.log"]}
    assert "names nothing" in run("index", "--exclude", "d/privat").err
    run("index", "--exclude", "", "--exclude", "*.log")
    assert found("quokka") == ["d/private/s.txt"]


def test_excludes_hold_for_sources_within_sources(run, write):
    write(KEEP | {"d/a/x.log": "quokka", "d/a/y.txt": "quokka", "d/a/z.md": "wombat"})
    run("index", "d/a", "--exclude", "y.txt")
    run("index", "d", "--exclude", "*.log")
    assert is_erased()
    assert found("wombat")
    run("index", "d", "--exclude", "d/a")
    assert is_erased("wombat")


def test_exclude_overrules_a_shells_star(run, write):
    write({"a.txt": "roses", "secret.txt": "quokka"})
    run("index", "a.txt", "secret.txt", "--exclude", "secret*")
    assert is_erased()


def test_ignoring_the_last_file_is_no_missing_drive(run, write):
    write(KEEP)
    run("index", "d")
    write({".lsiignore": "keep.txt"})
    run("index")
    assert is_erased("roses")


def test_a_named_secret_stays_and_a_file_that_becomes_one_goes(run, write):
    write(KEEP | {"d/mine": KEY.replace("quokka", "wombat"), "d/later.txt": "quokka"})
    run("index", "d")
    assert "d/mine: a private key" in run("info").out
    run("index", "d/mine")
    write({"d/later.txt": KEY, "d/mine": KEY.replace("quokka", "numbat")})
    run("index", "d")
    assert is_erased()
    assert found("numbat" * 3) == ["d/mine"]
    os.remove("d/mine")
    assert not run("index").err.count("stay")
    assert is_erased("numbat")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("t.csv", TABLE, "id,text\n"),
        ("t.csv", TABLE, "id,text\n1,\n2,\n"),
        ("t.json", '[{"text": "the quokka"}]', "[]"),
        ("t.jsonl", '{"text": "the quokka"}', "\n"),
        ("t.html", "<p>the quokka</p>", "<p></p>"),
    ],
)
@pytest.mark.parametrize("is_named", [False, True])
def test_an_emptied_file_loses_its_text(run, write, name, before, after, is_named):
    write(KEEP | {f"d/{name}": before})
    run("index", *(["d/keep.txt", f"d/{name}"] if is_named else ["d"]))
    write({f"d/{name}": after})
    run("index")
    assert is_erased()


def test_an_error_of_the_system_is_retried_and_damage_is_not(run, write, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EIO, "Input/output error")

    write(KEEP | {"d/damaged.txt": bytes(range(256))})
    run("index", "d")
    write({"d/new.txt": "quokka"})
    with monkeypatch.context() as patch:
        patch.setattr(files, "open_unpacked", refuse)
        reasons = [skip["reason"] for skip in run("index", "--json").json["skipped"]]
    assert [reason == "Input/output error" for reason in reasons] == [False, True]
    run("index")
    assert found("quokka") == ["d/new.txt"]


def test_info_counts_the_files_that_were_read_in_part(run, write):
    write({"t.csv": TABLE + "3,\n"})
    assert run("index", "t.csv", "--json").json["partly_read"] == ["t.csv"]
    assert "partly read 1 file\n" in run("info").out


def test_no_cap_drops_a_note_on_ambiguous_data(run, write):
    write({f"d/a{n}.csv": f"id,text\na{n},the printer jams\n" for n in range(7)})
    write({"d/z.csv": "id,text,created\ny,it fails,03/04/2026\nz,it is slow,05/06/2026\n"})
    said = run("index", "d").err
    assert "created" in said
    assert said.count("id from") == 5


@pytest.mark.parametrize(
    "edited",
    [
        "id,text\n7,the quokka is private\n",
        "id,text\n7,the printer jams\n7,the quokka is secret\n",
        "id,text\n7,the quokka is private\n7,the printer jams\n",
    ],
)
def test_a_removed_row_with_a_repeated_id_stays_out(run, write, edited):
    write(KEEP | {"d/t.csv": "id,text\n7,the printer jams\n7,the quokka is private\n"})
    run("index", "d")
    run("remove", "7~2")
    write({"d/t.csv": edited})
    run("index")
    assert is_erased()
    assert len(found("printer")) == edited.count("printer")


@pytest.mark.parametrize("which", [0, 1])
def test_removing_a_copy_keeps_the_original(run, write, which):
    write({"d/t.jsonl": '{"text": "quokka"}\n' * 2, "d/a.txt": "wombat", "d/b.txt": "wombat"})
    run("index", "d")
    run("remove", found("quokka")[which], "d/b.txt")
    os.remove("d/b.txt")
    for old, new in ("t.jsonl", "u.jsonl"), ("a.txt", "c.txt"):
        os.utime("d/" + old, (1, 1))
        run("index")
        os.rename("d/" + old, "d/" + new)
        run("index")
    assert (len(found("quokka")), found("wombat")) == (1, ["d/c.txt"])


def test_a_removed_id_belongs_to_its_file(run, write):
    write({"a.csv": TABLE, "b.csv": "id,text\n2,the wombat digs\n9,the invoice is late\n"})
    run("index", "a.csv")
    run("remove", "2")
    run("index", "b.csv")
    write({"a.csv": TABLE.replace("private", "secret")})
    run("index")
    assert found("wombat") == ["2"]
    assert is_erased()
    run("index", "a.csv")
    assert found("quokka") == ["2~2"]


@pytest.mark.parametrize("how", [["d/sub"], ["--source", "d/sub"]])
def test_a_removed_folder_stays_out_until_it_is_named(run, write, how):
    write(KEEP | {"d/sub/quokka.txt": "quokka"})
    run("index", "d/sub")
    run("index", "d")
    run("remove", *how)
    run("remove", "d/sub")  # again, as a script might
    write({"d/sub/later.txt": "quokka"})
    run("index", "d")
    assert is_erased()
    run("index", "d/sub")
    assert found("quokka") == ["d/sub/later.txt", "d/sub/quokka.txt"]


def test_a_row_that_moves_to_another_file_keeps_its_id(run, write):
    write({"d/a.csv": "id,text\n5,the fox runs\n", "d/b.csv": TABLE})
    run("index", "d")
    write({"d/a.csv": "id,text\n5,the fox runs\n2,the quokka is private\n"})
    write({"d/b.csv": "id,text\n1,the printer jams\n"})
    changes = run("index", "--json").json["changes"]
    assert (changes["added"], changes["updated"], changes["removed"]) == (0, 0, 0)
    assert run("get", "2", "--json").json["location"] == "d/a.csv row 3"


@pytest.mark.parametrize("forms", [("NFD", "NFD"), ("NFD", "NFC")])
def test_a_name_is_reached_however_its_accents_are_stored(run, write, forms):
    name = "d/" + "/".join(map(normalize, forms, ["Büro", "Café.md"]))
    write(KEEP | {name: "quokka roses"})
    run("index", "d")
    assert run("get", "d/Büro/Café.md", "--json").json["id"] == name
    assert run("similar", "d/Büro/Café.md", "--ids").out == "d/keep.txt\n"
    for typed in "d/Büro/Café.md", "d/Büro":
        run("index", "d/Büro/Café.md")
        assert found("quokka") == [name]
        run("remove", typed)
        assert is_erased()


def test_a_database_in_wal_mode_is_refreshed(run):
    with closing(sqlite3.connect("app.db", isolation_level=None)) as app:
        app.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (id, text)")
        app.execute("INSERT INTO notes VALUES (1, 'the printer jams')")
        run("index", "app.db")
        assert not run("get", "1", "--json").json["stale"]
        app.execute("INSERT INTO notes VALUES (2, 'the quokka escaped')")
        assert run("get", "1", "--json").json["stale"]
        run("index")
        assert found("quokka") == ["2"]
        assert not run("index", "--json").json["changes"]["written"]


def test_modified_is_the_files_time_and_a_touch_indexes_nothing(run, write):
    write(KEEP | {"d/t.csv": "id,text,Modified\n1,the roses bloom,2001-02-03\n"})
    run("index", "d")
    for name in "keep.txt", "t.csv":
        os.utime(f"d/{name}", (0, datetime(2020, 5, 6, 7, 8, 9).timestamp()))
    assert run("index", "--json").json["changes"]["updated"] == 0
    hits = run("search", "roses", "--json").json["hits"]
    fields = {"d/keep.txt": {"modified": "2020-05-06T07:08:09"}, "1": {"Modified": "2001-02-03"}}
    assert {hit["id"]: hit["fields"] for hit in hits} == fields
    assert run("get", "d/keep.txt", "--json").json["fields"] == fields["d/keep.txt"]
    assert run("search", "roses", "--where", "modified>2020-01-01", "--ids").out == "d/keep.txt\n"


# Release 1.0 made removals.db.gz of these, in a folder that is gone, by:
#   lsi index d --exclude '*.log' --exclude d/private
#   lsi index old.csv --id key
#   lsi remove d/diary.txt 2 k2
#   lsi index new.csv --id key --replace old.csv
FILES_OF_1_0 = KEEP | {
    "d/diary.txt": "quokka",
    "d/a.log": "quokka",
    "d/private/s.txt": "wombat",
    "d/deploy": KEY.replace("quokka", "wombat"),
    "d/t.csv": TABLE,
    "new.csv": "key,text\nk1,the fox runs\nk2,the quokka hides\n",
}


@pytest.mark.parametrize("first", [[], ["remove", "d/keep.txt"]])
def test_format_1_keeps_its_removals_and_options_and_loses_its_secrets(run, write, project, first):
    packed = project / "tests/fixtures/format-1/removals.db.gz"
    write(FILES_OF_1_0 | {INDEX: gzip.decompress(packed.read_bytes())})
    assert found("wombat " + "wombat" * 3) == ["d/deploy", "d/private/s.txt"]
    assert "modified" in run("get", "k1", "--json").json["fields"]
    if first:
        run(*first)
    for _ in range(2):
        run("index")
        assert is_erased()
        assert is_erased("wombat")
        assert found("printer fox") == ["1", "k1"]
        write({name: f"{text}\n" for name, text in FILES_OF_1_0.items()})
    run("index", "d/diary.txt", "d/t.csv", "new.csv")
    assert found("quokka") == ["2", "d/diary.txt", "k2"]


def test_a_later_exclude_reaches_into_archives(run, write):
    write(KEEP)
    with ZipFile("d/a.zip", "w") as archive:
        archive.writestr("private/s.txt", "quokka")
        archive.writestr("open.txt", "wombat")
    run("index", "d")
    run("index", "--exclude", "private")
    assert is_erased()
    assert found("wombat")


def test_a_removed_message_takes_its_attachments_along(run):
    with closing(mailbox.mbox("inbox.mbox")) as box:
        for word in "quokka", "wombat":
            message = EmailMessage()
            message["Subject"], message["Message-ID"] = "Quote", f"<{word[:2]}@example.org>"
            message.set_content("See the file.")
            message.add_attachment(word, filename="quote.txt")
            box.add(message)
    run("index", "inbox.mbox")
    run("remove", "qu@example.org")
    os.utime("inbox.mbox", (1, 1))
    assert run("index", "--json").json["documents"] == 2
    assert is_erased()
