"""An edit costs what it changes, and what it drops leaves the file's bytes."""

import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import lsi
from lsi.store import chunks, transactions, writer
from lsi.store.columns import Column

# So many bytes of a compressed chunk are taken to identify it.
PIECE = 24


def stored_chunks(path):
    """The chunks that hold text or tokens, as they stand in the file."""
    query = "SELECT data FROM chunks WHERE name IN ('texts', 'titles', 'fields', 'tokens')"
    with closing(sqlite3.connect(path)) as connection:
        return {data for (data,) in connection.execute(query)}


def pieces(stored):
    """Sample each chunk often enough to have a piece from each of its pages."""
    found = {data[at : at + PIECE] for data in stored for at in range(16, len(data) - PIECE, 300)}
    # Zeros and four more bytes identify nothing: every cell ends in its padding and a page number.
    return {piece for piece in found if piece.count(0) < PIECE - 4}


def traces(index, edits, seed=0):
    """Edit and remove at random. Yield each step's remains of dropped text in the file."""
    chance, path = random.Random(seed), Path(index.path)
    secrets = {f"note{number}": f"secret{number}x" for number in range(len(index))}
    for step in range(edits):
        before, id = stored_chunks(path), chance.choice(sorted(secrets))
        dropped = [secrets.pop(id)]
        if step % 5:
            secrets[id] = f"changed{step}x"
            index.add(note(id, secrets[id], chance))
        else:
            index.remove(id)
            dropped.append(f"{id}\0")
        after, data = stored_chunks(path), path.read_bytes()
        with closing(sqlite3.connect(path)) as connection:
            # A run such as 4, 5, 6, … may have been tokens, and is also in other arrays.
            live = b"".join(chunk for (chunk,) in connection.execute("SELECT data FROM chunks"))
        stale = [piece for piece in pieces(before - after) if piece not in live]
        plain = data + b"".join(map(chunks.zstd.decompress, after))
        yield [piece for piece in stale if piece in data] + [
            w for w in dropped if w.encode() in plain
        ]


def note(id, secret, chance):
    words = " ".join(f"w{chance.randrange(300)}" for _ in range(chance.randrange(5, 40)))
    return lsi.Document(id, f"{words} {secret}", f"On {secret}", {"key": secret})


@pytest.fixture
def notes(build, monkeypatch):
    """Small chunks make many rows, which SQLite has to move between pages."""
    monkeypatch.setattr(writer, "CHUNK_BYTES", chunks.PAGE_BYTES - 4)
    monkeypatch.setattr("lsi.build.indexer._MOST_UNINVERTED", 300)
    chance = random.Random(1)
    return build([note(f"note{n}", f"secret{n}x", chance) for n in range(1000)], dims=8)


def test_random_edits_leave_no_dropped_text_and_no_swollen_file(notes, build):
    """LSI_TEST_EDITS=1000 is the long run."""
    for found in traces(notes, int(os.environ.get("LSI_TEST_EDITS", 120))):
        assert found == []
    assert notes.check() == []
    with notes.collection() as collection:
        stored = collection.snapshot.read_documents(0, len(collection.snapshot.documents))
        fresh = build([document for document in stored if document.id.strip()], dims=8)
    assert os.path.getsize(notes.path) <= 1.2 * os.path.getsize(fresh.path)
    ours, theirs = (i.search("w1 w20 w7", 999, mode="lexical") for i in (notes, fresh))
    assert {h.id: h.score for h in ours} == pytest.approx({h.id: h.score for h in theirs})


def test_traces_are_found_if_text_is_not_blanked(notes, monkeypatch):
    erase = writer.Writer.erase
    monkeypatch.setattr(writer.Writer, "erase", lambda *a: a[1] == "texts" or erase(*a))
    assert all(traces(notes, 3))


def test_traces_are_found_if_freed_pages_are_not_zeroed(notes, monkeypatch):
    """SQLite reuses or cuts off freed pages at once, but the end of one may keep its old bytes."""
    monkeypatch.setattr(transactions, "_ERASING", "PRAGMA secure_delete = OFF")
    monkeypatch.setattr(writer, "padding", lambda *_: 0)
    assert any(traces(notes, 40))


def test_no_chunk_starts_in_a_page_that_sqlite_may_copy(notes):
    """An overflow page has a pointer of four bytes, and then the rest of a row up to its end."""
    data, room = Path(notes.path).read_bytes(), chunks.PAGE_BYTES - 4
    pages = {data[at + 4 : at + 4 + room] for at in range(0, len(data), chunks.PAGE_BYTES)}
    for chunk in stored_chunks(notes.path):
        assert (bytes(-len(chunk) % room) + chunk)[:room] in pages


def test_no_posting_names_a_removed_passage(notes):
    notes.remove("note7")
    with notes.collection() as collection:
        assert 7 not in collection.snapshot.columns["postings.passages"].all()


def test_long_postings_lose_just_the_removed_passages(build, monkeypatch):
    """They are bisected, past the holes that earlier removals left."""
    monkeypatch.setattr(writer, "CHUNK_BYTES", chunks.PAGE_BYTES - 4)
    index = build([lsi.Document(f"n{n}", f"common w{n % 50}") for n in range(8000)], dims=4)
    chance, left = random.Random(0), set(range(8000))
    singles = [[n] for n in (0, 7999, 6000, *chance.sample(range(1, 3900), 6))]
    for gone in [*singles, range(3990, 4100), [3989], [4100]]:
        assert not index.remove([f"n{n}" for n in gone]).refitted
        left -= set(gone)
        with index.collection() as collection:
            stored = collection.snapshot.columns["postings.passages"].all()
        assert sorted(stored[stored >= 0]) == sorted([*left, *left])


def test_the_names_of_deleted_files_leave_the_bytes(run, write):
    names = [f"notes/{'long' * 20}-name{number}x.txt" for number in range(600)]
    write(dict.fromkeys(names, "red fox"))
    run("index", "notes")
    for round in range(4):
        write(dict.fromkeys(names[round + 7 :: 150], "red foxes" + "!" * round))
        os.remove(names[round * 140])
        with lsi.Index.open() as index:
            assert not index.refresh().refitted
        assert b"name%dx" % (round * 140) not in Path("index/lsi.db").read_bytes()


def test_an_edit_changes_few_pages_of_the_same_file(build, prose):
    index = build(prose(20_000), dims=64)
    path = Path(index.path)
    before, inode = path.read_bytes(), path.stat().st_ino
    index.add(lsi.Document("d0-77", "c1 c2 t3w4 wombat"))
    size = min(len(before), path.stat().st_size)
    old, new = (
        np.frombuffer(data[:size], f"V{chunks.PAGE_BYTES}") for data in (before, path.read_bytes())
    )
    assert path.stat().st_ino == inode
    assert np.count_nonzero(old != new) * chunks.PAGE_BYTES < 2 * 10**6 < size / 5


def test_an_open_index_reads_only_the_chunks_that_an_edit_changed(notes, monkeypatch):
    def texts():
        with notes.collection() as collection:
            return collection.snapshot.columns["texts"].all().tobytes()

    assert b"secret500x" in texts()
    notes.add(lsi.Document("note500", "a wombat"))
    read, chunk = [], Column.chunk
    monkeypatch.setattr(Column, "chunk", lambda *a: read.append(a[0].name) or chunk(*a))
    assert texts().endswith(b"a wombat\0")
    assert b"secret500x" not in texts()
    assert read.count("texts") <= 3 < len(texts()) / writer.CHUNK_BYTES / 3


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_file_switched_to_wal_keeps_no_dropped_text_beside_it(notes, rebuild):
    with closing(sqlite3.connect(notes.path)) as other:
        other.execute("PRAGMA journal_mode = WAL")
        other.execute("SELECT * FROM meta").fetchall()
        notes.add(lsi.Document("new", "a wombat"))
        notes.add([lsi.Document("new", "hen"), lsi.Document("note3", "hen")], rebuild=rebuild)
        beside = b"".join(path.read_bytes() for path in Path(notes.path).parent.iterdir())
    assert b"wombat" not in beside
    assert b"secret3x" not in beside
    assert (notes.get("new").text, notes.check()) == ("hen", [])


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="needs root")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_refit_keeps_owner_group_and_mode(notes, monkeypatch, may_give_away):
    def refuse(*_):
        raise PermissionError

    os.chown(notes.path, 1234, 5678)
    os.chmod(notes.path, 0o640)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    assert notes.add(lsi.Document("note3", "hen"), rebuild=True).refitted
    status = os.stat(notes.path)
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o640)
    assert b"secret3x" not in Path(notes.path).read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot sync a folder")
def test_a_refit_syncs_the_file_and_after_the_rename_its_folder(notes, monkeypatch):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, os.stat(notes.path).st_ino))
    )
    old = os.stat(notes.path).st_ino
    notes.refresh(rebuild=True)
    new, folder = os.stat(notes.path).st_ino, Path(notes.path).parent.stat().st_ino
    assert (set(synced[:-1]), synced[-1]) == ({(new, old)}, (folder, new))


def test_an_index_with_no_words_left_still_works(build):
    index = build({"a": "red fox", "1": "?!", "2": "..."})
    for id, left in ("a", 2), ("1", 1), ("2", 0):
        index.remove(id)
        assert (index.check(), len(index), index.search("fox")) == ([], left, [])
    index.add(lsi.Document("b", "a fox"))
    assert index.search("fox")[0].id == "b"
