import errno
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event
from urllib.request import urlopen

import pytest

import lsi
from lsi.sync import events, watch

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def until(condition):
    """The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def index(run, write, prose):
    write({f"notes/{id}.txt": words for id, words in prose(60).items()})
    with lsi.Index.build("notes", dims=4) as index:
        index.finds = lambda word: sorted(hit.id for hit in index.search(word, mode="lexical"))
        yield index


@pytest.fixture
def start(index, monkeypatch):
    """Watch in a thread. Return the lists that gather its notes, and the paths of each refresh."""
    monkeypatch.setattr(watch, "_TICK_SECONDS", 0.02)
    monkeypatch.setattr(events, "_QUIET_SECONDS", 0.03)
    stop, ready, progress, notes, runs = Event(), Event(), lsi.Progress(), [], []
    progress.note, watcher = notes.append, lsi.Index(index.path)
    update = watcher._update
    watcher._update = lambda request, to: (update(request, to), runs.append(request.within))[0]

    with ThreadPoolExecutor() as pool, ExitStack() as stack:

        def start():
            task = pool.submit(watcher.watch, lambda _: ready.set(), stop=stop, progress=progress)
            stack.callback(task.result)
            stack.callback(stop.set)
            until(lambda: ready.is_set() or task.done())
            return notes, runs

        yield start


def test_edits_renames_and_deletions_are_followed(index, start, write):
    write({"notes/early.txt": "quokka"})
    start()
    assert index.finds("quokka") == ["notes/early.txt"]
    write({"notes/a/b/new.txt": "wombat"})
    until(lambda: index.finds("wombat") == ["notes/a/b/new.txt"])
    os.rename("notes/a", "notes/c")
    until(lambda: index.finds("wombat") == ["notes/c/b/new.txt"])
    write({"notes/c/b/new.txt": "numbat"})
    until(lambda: index.finds("numbat") and not index.finds("wombat"))
    shutil.rmtree("notes/c")
    until(lambda: not index.finds("numbat"))
    assert len(index) == 61


def test_a_named_file_is_followed_through_saves_by_renaming(index, start, write):
    write({"todo.txt": "quokka", "other.txt": "private"})
    index.add("todo.txt")
    start()
    for word in "wombat", "numbat":
        write({"todo.txt.tmp": word, "other.txt": word})
        os.replace("todo.txt.tmp", "todo.txt")
        until(lambda: index.finds(word) == ["todo.txt"])  # noqa: B023


def test_its_own_files_hidden_ones_and_reading_start_no_refresh(index, start, write):
    index.add(".")
    _, runs = start()
    write({"notes/.git/HEAD": "x", ".cache/a": "x"})
    Path("notes/d0-1.txt").read_text()
    for word in "quokka", "wombat":
        write({f"notes/{word}.txt": word})
        until(lambda: runs[-1] and any(word in path for path in runs[-1]))  # noqa: B023
    assert {Path(path).name for paths in runs[1:] for path in paths} == {"quokka.txt", "wombat.txt"}


@pytest.mark.parametrize("rules", ["notes/.gitignore", ".lsiignore"])
def test_a_new_rule_takes_effect(index, start, write, rules):
    start()
    write({rules: "d0-1.txt"})
    until(lambda: "notes/d0-1.txt" not in index)
    os.remove(rules)
    until(lambda: "notes/d0-1.txt" in index)


def test_searches_go_on_through_a_checkout_and_its_refit(index, start, write, prose):
    start()
    write(
        {
            f"notes/{n % 30}/{id}.txt": text
            for n, (id, text) in enumerate(prose(600, seed=1).items())
        }
    )
    until(lambda: index.search("c1")[0].text and len(index) == 660)
    assert index.info().drift < 0.1


def test_a_drive_that_goes_away_keeps_its_documents_and_is_followed_again(index, start, write):
    notes, _ = start()
    os.rename("notes", "away")
    until(lambda: any("notes is missing" in note for note in notes))
    os.mkdir("notes")
    until(lambda: any("notes is empty" in note for note in notes))
    assert len(index) == 60
    write({"away/offline.txt": "quokka"})
    os.rename("away", "notes")
    until(lambda: index.finds("quokka"))
    write({"notes/later.txt": "wombat"})
    until(lambda: index.finds("wombat"))
    assert len(index) == 62


@on_linux
@pytest.mark.parametrize("runs_out_later", [False, True])
def test_past_the_limit_on_watches_it_polls(index, start, write, monkeypatch, runs_out_later):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(watch, "_POLL", (0.05, 1))
    notes, runs = start() if runs_out_later else (None, None)
    monkeypatch.setattr("watchdog.observers.inotify_c.InotifyFD.add_callback", refuse)
    notes, runs = (notes, runs) if runs_out_later else start()
    os.mkdir("notes/new")
    until(lambda: len(runs) > 1)
    write({"notes/new/a.txt": "quokka"})
    until(lambda: index.finds("quokka"))
    assert [note for note in notes if "max_user_watches" in note] == notes[:1]


def test_other_writers_get_in_and_their_sources_are_followed(index, start, write):
    start()
    with closing(sqlite3.connect("app.db", isolation_level=None)) as app:
        app.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (id, text)")
        app.execute("INSERT INTO notes VALUES (1, 'a quokka')")
        index.add("app.db")
        index.remove("notes/d0-1.txt")
        write({"notes/d0-1.txt": "wombat"})
        for id in 2, 3:
            app.execute("INSERT INTO notes VALUES (?, 'a wombat')", [id])
            until(lambda: str(id) in index)  # noqa: B023
    assert index.finds("wombat") == ["2", "3"]


def test_a_source_that_fails_holds_up_no_other(index, start, write):
    write({"t.csv": "key,text\n1,quokka\n"})
    index.add("t.csv", id="key")
    notes, _ = start()
    write({"t.csv": "other,text\n1,numbat\n", "notes/new.txt": "wombat"})
    until(lambda: index.finds("wombat") and any("has no field 'key'" in note for note in notes))
    write({"t.csv": "key,text\n1,numbat\n"})
    until(lambda: index.finds("numbat") == ["1"])


def test_an_index_without_sources_is_refused(build):
    with pytest.raises(lsi.SourceError, match="no source to watch"):
        build({"a": "red fox"}).watch()


@on_linux
@pytest.mark.parametrize("command", [["index"], ["serve", "--port", "0"]])
def test_the_commands_watch_until_interrupted(index, write, command):
    arguments = [sys.executable, "-m", "lsi", *command, "--watch"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            first = process.stdout.readline()
            write({"notes/new.txt": "quokka"})
            if command == ["index"]:
                assert process.stdout.readline().endswith(" 1 added\n")
            else:
                until(lambda: index.finds("quokka"))
                with urlopen(f"{first.split()[1]}api/search?q=quokka") as answer:
                    assert json.load(answer)["hits"][0]["id"] == "notes/new.txt"
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()
    assert sorted(os.listdir("index")) == [".gitignore", "lsi.db"]


@on_linux
@pytest.mark.parametrize("command", [["index"], ["serve", "--port", "0"]])
def test_the_commands_report_each_change_and_each_unreadable_file_once(index, write, command):
    arguments = [sys.executable, "-m", "lsi", *command, "--watch"]
    with (
        open("log", "w") as log,
        subprocess.Popen(arguments, stdout=log, stderr=log) as process,
    ):
        try:
            said = Path("log").read_text
            until(lambda: "Watching for changes" in said())
            for name, text, line in [
                ("a.docx", "PK\x03\x04 cut short", "Skipped notes/a.docx: "),
                ("new.txt", "quokka", " 1 added\n"),
                ("b.docx", "PK\x03\x04 cut short", "Skipped notes/b.docx: "),
            ]:
                write({name: text})
                os.rename(name, f"notes/{name}")
                until(lambda line=line: line in said())
        finally:
            process.kill()
    assert [said().count(text) for text in ("Watching", "a.docx", "1 added", "b.docx")] == [1] * 4


@on_linux
def test_each_of_two_watchers_learns_that_the_watches_ran_out(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    with events.Events("a.db") as first, events.Events("b.db") as second:
        for watcher in first, second:
            watcher.follow([str(tmp_path)])
        monkeypatch.setattr("watchdog.observers.inotify_c.InotifyFD.add_callback", refuse)
        (tmp_path / "new").mkdir()
        until(lambda: first.limit and second.limit)


@on_linux
def test_two_sources_that_lead_to_one_folder_outlive_its_replacement(tmp_path):
    """watchdog keeps a single watch for both, which can be unscheduled only once."""
    real, link = tmp_path / "real", tmp_path / "link"
    real.mkdir()
    link.symlink_to(real)
    sources = [str(real), str(link)]
    with events.Events("a.db") as watcher:
        watcher.follow(sources)
        real.rename(tmp_path / "away")
        watcher.follow(sources)
        real.mkdir()
        watcher.follow(sources)
        (real / "a.txt").touch()
        seen = set()
        until(lambda: seen.update(watcher.take(0.1)) or {f"{s}/a.txt" for s in sources} <= seen)
