"""Random histories on real files, against a plain model of what should be indexed.

Every version of every record has a word of its own, so the words say what the index holds.
"""

import errno
import os
import random
import re
import shutil
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import openpyxl
import pytest

import lsi
from lsi import readers
from lsi.readers import files

WORD = re.compile(rb"zq\d{4}x")
FOLDERS = "d", "d/a", "d/b", "d/b/c"


@dataclass(eq=False)
class Record:
    id: int
    word: str
    status: str = "open"
    is_removed: bool = False


@dataclass(eq=False)
class File:
    kind: str
    path: str
    records: list = field(default_factory=list)
    is_removed: bool = False

    def save(self, tick):
        rows = [[r.id, f"the {r.word} jams on every page", r.status] for r in self.records]
        table = [["id", "text", "status"], *rows]
        if self.kind == "note":
            Path(self.path).write_text("".join(row[1] for row in rows))
        elif self.kind == "workbook":
            book = openpyxl.Workbook()
            for row in table:
                book.active.append(row)
            numbers = book.create_sheet("numbers")
            for row in [["x", "y"], [1, 2], [3, 4]]:
                numbers.append(row)
            book.save(self.path)
        else:
            lines = (",".join(map(str, row[self.kind == "idless" :])) for row in table)
            Path(self.path).write_text("\n".join(lines))
        os.utime(self.path, (tick, tick))


class History:
    """Each step changes the disk or the index as a user would, and the model alike."""

    def __init__(self, seed, monkeypatch):
        self.chance, self.monkeypatch, self.numbers = random.Random(seed), monkeypatch, count(1000)
        self.files, self.excluded, self.index = [], set(), "index/lsi.db"
        for folder in FOLDERS:
            os.makedirs(folder)
        # With these a small change is folded in, and some of the others bring a refit.
        Path("d/ballast.jsonl").write_text(
            "".join(f'{{"text": "c{n % 9} e{n}"}}\n' for n in range(90))
        )
        for kind in "note", "note", "ids", "ids", "idless", "workbook":
            self.create(kind)
        self.export = self.new_export([self.record(id) for id in range(900, 903)])
        self.run(["d", self.export.path], dims=3)

    def run(self, *sources, **options):
        with lsi.Index(self.index) as index:
            index.add(*sources, jobs=1, **options)

    def record(self, id=None):
        return Record(id, f"zq{next(self.numbers)}x")

    def save(self, file):
        file.save(10**9 + next(self.numbers))

    def new_path(self, suffix):
        return f"{self.chance.choice(FOLDERS)}/f{next(self.numbers)}{suffix}"

    def new_export(self, records):
        self.files.append(export := File("ids", f"export{next(self.numbers)}.csv", records))
        self.save(export)
        return export

    def is_visible(self, file):
        return not file.is_removed and not any(file.path.startswith(f"{f}/") for f in self.excluded)

    def pick(self, *, export=True, filled=False):
        found = [f for f in self.files if self.is_visible(f) and (export or f is not self.export)]
        found = [f for f in found if not filled or any(not r.is_removed for r in f.records)]
        return self.chance.choice(found) if found else self.create("ids", "d")

    def create(self, kind=None, folder=None):
        kind = kind or self.chance.choice(["note", "ids", "idless"])
        path = self.new_path({"note": ".txt", "workbook": ".xlsx"}.get(kind, ".csv"))
        ids = self.chance.sample(range(1, 7), 1 if kind == "note" else 3)
        file = File(
            kind, f"{folder}/{Path(path).name}" if folder else path, list(map(self.record, ids))
        )
        self.files.append(file)
        self.save(file)
        if folder:
            self.run()
        return file

    def edit(self, file=None):
        file = file or self.pick()
        how = self.chance.choice(["text", "status", "add", "drop", "shuffle"])
        record = self.chance.choice(file.records) if file.records else None
        if file.kind == "note":
            file.records = [self.record()]
        elif how == "add" or not record:
            file.records.insert(0, self.record(next(self.numbers)))
        elif how == "text":  # without an id, another text is another record
            record.word, record.is_removed = (
                self.record().word,
                record.is_removed and file.kind != "idless",
            )
        elif how == "status":
            record.status = f"s{next(self.numbers)}"
        elif how == "drop":
            file.records.remove(record)
        else:
            self.chance.shuffle(file.records)
        self.save(file)

    def empty(self):
        file = self.pick()
        file.records = []
        self.save(file)

    def delete(self):
        self.files.remove(file := self.pick(export=False))
        os.remove(file.path)

    def rename(self):
        if others := [file for file in self.files if file is not self.export]:
            file = self.chance.choice(others)
            os.rename(file.path, path := self.new_path(Path(file.path).suffix))
            file.path = path

    def move_a_record(self):
        tables = [f for f in self.files if f.kind == "ids" and self.is_visible(f)]
        source, target = self.chance.choice(tables), self.chance.choice(tables)
        for record in [r for r in source.records if not r.is_removed and r.id > 999][:1]:
            source.records.remove(record)
            target.records.append(record)
            self.save(source)
            self.save(target)

    def remove_a_record(self):
        file = self.pick(filled=True)
        record = self.chance.choice([r for r in file.records if not r.is_removed])
        with lsi.Index(self.index) as index:
            [hit] = index.search(record.word, mode="lexical")
            index.remove(hit.id)
        (file if file.kind == "note" else record).is_removed = True

    def remove_a_file(self):
        file = self.pick(export=False, filled=True)
        with lsi.Index(self.index) as index:
            index.remove(file.path)
        file.is_removed = True

    def exclude(self):
        self.excluded.add(folder := self.chance.choice(FOLDERS[1:]))
        self.run(exclude=self.chance.choice([folder, f"./{folder}/", os.path.abspath(folder)]))

    def clear_excludes(self):
        self.excluded.clear()
        self.run(exclude="")

    def replace(self):
        old = self.export
        Path("broken.csv").write_bytes(self.chance.choice([b"", b"id,text\n", bytes(range(256))]))
        with pytest.raises(lsi.SourceError, match="stays"):
            self.run("broken.csv", replace=old.path)
        self.check()
        self.files.remove(old)
        self.export = self.new_export([*old.records, self.record(next(self.numbers))])
        self.edit(self.export)
        self.export.records.append(self.record(next(self.numbers)))
        self.save(self.export)
        self.run(self.export.path, replace=old.path, keep_both=True)

    def fail_once(self):
        file, before, opened = self.pick(), self.expected(), files.open_unpacked

        def refuse(path, *rest):
            if path == os.path.abspath(file.path):
                raise OSError(errno.EIO, "Input/output error")
            return opened(path, *rest)

        self.edit(file)
        with self.monkeypatch.context() as patch:
            if file.kind == "workbook":  # half saved
                Path(file.path).write_bytes(Path(file.path).read_bytes()[:500])
            else:
                patch.setattr(files, "open_unpacked", refuse)
            self.run()
        self.check(before)
        if file.kind == "workbook":
            self.save(file)

    def move_the_index(self):
        place = self.chance.choice(["", "index/", "d/a/", "../elsewhere/"])
        os.makedirs(place or ".", exist_ok=True)
        os.rename(self.index, path := f"{place}i{next(self.numbers)}.db")
        self.index = path

    def move_everything(self):
        if not self.index.startswith(".."):
            here = os.getcwd()
            os.chdir("..")
            move = self.chance.choice([shutil.move, shutil.copytree])
            move(here, there := f"home{next(self.numbers)}")
            os.chdir(there)

    def read_all_again(self):
        self.monkeypatch.setattr(readers, "VERSION", readers.VERSION + 1)

    def expected(self):
        return {
            record.word: (file.path, None if file.kind == "note" else record.status)
            for file in filter(self.is_visible, self.files)
            for record in file.records
            if not record.is_removed
        }

    def check(self, expected=None):
        expected = self.expected() if expected is None else expected
        with lsi.Index.open(self.index) as index:
            hits = index.search("jams", 999, mode="lexical")
            found = [(h.text.split()[1], (h.path, h.fields.get("status"))) for h in hits]
            assert sorted(found) == sorted(expected.items())
            assert len(index) == len(expected) + 90
            assert index.check() == []
            with index.collection() as collection:  # texts are compressed, erased ones too
                texts = "".join(collection.snapshot.passages.texts.all()).encode()
        for data in texts, Path(self.index).read_bytes():
            assert {word.decode() for word in WORD.findall(data)} == expected.keys()


STEPS = [
    *["edit"] * 5, *["remove_a_record", "rename"] * 3, "create", "empty", "delete", "move_a_record",
    "remove_a_file", "exclude", "clear_excludes", "replace", "fail_once", "move_the_index",
    "move_everything", "read_all_again",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(int(os.environ.get("LSI_TEST_ROUNDS", 2))))
def test_the_index_holds_what_the_model_does(seed, tmp_path, monkeypatch):
    (tmp_path / "private.txt").write_text("the zq0001x jams")
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    # Starting a worker for each workbook would take most of the time.
    monkeypatch.setattr("lsi.readers.registry.is_isolated", lambda _: False)
    history = History(seed, monkeypatch)
    for step in history.chance.sample(STEPS * 2, 2 * len(STEPS)):
        print(step)
        getattr(history, step)()
        history.run()
        history.check()
