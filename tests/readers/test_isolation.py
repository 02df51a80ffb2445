"""Worker processes, limits, and what importing the readers costs."""

import gzip
import json
import os
import subprocess
import sys
import tarfile
import zipfile

import openpyxl
import psutil
import pytest

from lsi.errors import SourceError
from lsi.parallel.processes import Processes
from lsi.parallel.threads import Processors
from lsi.readers import limits
from lsi.readers.files import read_files
from lsi.readers.source import File, ReadOptions
from lsi.readers.workers import Parsers

MB = 1 << 20


def run_script(tmp_path, code, **environment):
    (tmp_path / "script.py").write_text(code)
    command = [sys.executable, "-W", "error", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


def map_isolated(function, tasks, processors):
    with Parsers(processors) as parsers:
        yield from parsers.map(function, tasks)


def test_order_is_kept_across_workers_and_formats(read_folder, tmp_path):
    for number in range(80):
        (tmp_path / f"{number:02}.{'html' if number % 3 else 'txt'}").write_text(f"word{number}")
    texts = [document.text for document in read_folder(tmp_path, jobs=2).documents]
    assert texts == [f"word{number}" for number in range(80)]


@pytest.mark.parametrize("workers_die", [False, True])
def test_many_small_files_read_by_workers_give_what_they_give_here(
    read_folder, tmp_path, monkeypatch, workers_die
):
    kinds = {
        "txt": b"word",
        "md": b"# Head\nword",
        "log": b"",
        "csv": b"text\nword",
        "rst": b"\0\1",
    }
    for number in range(8):
        for suffix, data in kinds.items():
            (tmp_path / f"{number}.{suffix}").write_bytes(data)
    (tmp_path / "large.txt").write_text("word " * 5000)
    expected, runs, submit = read_folder(tmp_path, jobs=1), [], Processes.submit

    def spy(processes, *task):
        runs.append(task)
        return submit(processes, os._exit, 1) if workers_die else submit(processes, *task)

    monkeypatch.setattr(Processes, "submit", spy)
    monkeypatch.setattr("lsi.readers.files._MANY_FILES", 32)
    monkeypatch.setattr("lsi.readers.files._BATCH_FILES", 12)
    assert (read_folder(tmp_path, jobs=2), len(runs)) == (expected, 3)


def test_a_crash_or_a_glutton_costs_one_task(monkeypatch):
    monkeypatch.setattr(limits, "PARSER_BYTES", 150 * MB)
    crash = "__import__('os').kill(__import__('os').getpid(), 9)"
    glutton = "b'x' * (200 << 20), __import__('time').sleep(60)"
    results = map_isolated(
        eval, [(crash, {}), (glutton, {}), ("1 + 1", {})], processors=Processors(1)
    )
    assert list(map(str, results)) == [
        "the parser crashed",
        "the parser took more than 150 MB of memory",
        "2",
    ]


def test_a_parser_that_hangs_costs_its_file(sort_out, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "a.html")  # Opening it blocks for ever.
    (tmp_path / "b.html").write_text("words")
    files = [File(str(tmp_path / name), 0, 0) for name in ["a.html", *["b.html"] * 20]]
    monkeypatch.setattr(limits, "PARSER_SECONDS", 0.5)
    results = read_files(files, ReadOptions(), Processors(1), named=False)
    assert sort_out(next(results)[1]).reason == "the parser took more than 0.5 seconds"
    monkeypatch.undo()
    assert sort_out(list(results)[-1][1]).document.text == "words"


def test_no_more_workers_than_jobs_run_and_none_outlives_an_early_stop():
    results = map_isolated(os.getpid, [()] * 100, processors=Processors(2))
    workers = {next(results) for _ in range(50)}
    results.close()
    assert len(workers) <= 2
    assert not any(map(psutil.pid_exists, workers))


def test_a_wrong_option_is_raised_from_a_worker(tmp_path):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    file = File(str(tmp_path / "a.xlsx"), 0, 0)
    with pytest.raises(SourceError, match="no sheet 'Old'"):
        list(read_files([file], ReadOptions(table="Old"), Processors(1), named=True))


def test_a_script_needs_no_main_guard_no_locale_and_no_parser_it_does_not_use(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text("plain")
    (tmp_path / "docs/é.html").write_text("<p>Un café crème, s’il vous plaît", "utf-8")
    code = """
import json, os, sys
from lsi.parallel.threads import Processors
from lsi.readers.files import read_files
from lsi.readers.source import ReadOptions
from lsi.readers.walk import walk
def read(**options):
    files = list(walk(os.path.abspath("docs"), ReadOptions(**options)))
    pairs = read_files(files, ReadOptions(), Processors(2), named=False)
    return [d.text for _, found in pairs for d in found]
read(include=("*.txt",))
loaded = {"loky", "selectolax", "pypdfium2", "yaml", "chardet", "pandas"} & set(sys.modules)
print(json.dumps([sorted(loaded), read()]))
"""
    printed = run_script(tmp_path, code, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert printed == [[], ["plain", "Un café crème, s’il vous plaît"]]


def test_what_is_beyond_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as sparse:
        sparse.truncate(4096 * MB)
    bomb = gzip.compress(b"a" * 16 * MB) * 256
    for suffix in ("txt", "jsonl", "csv"):
        (tmp_path / f"bomb.{suffix}.gz").write_bytes(bomb)
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w") as package:
        package.writestr("_rels/.rels", "<a/>")
        package.getinfo("_rels/.rels").file_size = 1024 * MB
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.txt", "a")
        archive.getinfo("a.txt").file_size = 1024 * MB
    for name, kind in ("bomb.tar.gz", tarfile.REGTYPE), ("header.tar.gz", tarfile.XHDTYPE):
        entry = tarfile.TarInfo("a.txt")
        entry.size, entry.type = 4096 * MB, kind
        (tmp_path / name).write_bytes(gzip.compress(entry.tobuf()) + bomb)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with zipfile.ZipFile(tmp_path / "entities.odt", "w") as package:
        package.writestr("content.xml", f'<!DOCTYPE p [<!ENTITY e0 "ha">{entities}]><p>&e10;</p>')
    (tmp_path / "deep.json").write_text("[" * 100_000 + "]" * 100_000)
    (tmp_path / "deep.jsonl").write_text('{"text": "a", "x": ' + "[" * 300 + "]" * 300 + "}")
    (tmp_path / "deep.md").write_text("---\na: " + "[" * 600 + "\n---\n")
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    (tmp_path / "aliases.md").write_text(f"---\na0: &a0 ha\n{aliases}---\n")
    expected = {
        "huge.txt": "larger than the limit of 256 MB",
        "bomb.txt.gz": "larger than the limit of 256 MB",
        "bomb.jsonl.gz": "larger than the limit of 256 MB",
        "bomb.csv.gz": "larger than the limit of 256 MB",
        "bomb.docx": "larger than the limit of 256 MB",
        "bomb.zip": "more than 200 times its size",
        "bomb.tar.gz": "more than 200 times its size",
        "header.tar.gz": "larger than the limit of 256 MB",
        "entities.odt": "amplification",
        "deep.json": "nested more than 64 levels",
        "deep.jsonl": "nested more than 64 levels",
        "deep.md": "nested more than 64 levels",
        "aliases.md": "more than 10,000 values",
    }
    code = f"""
import json, os, resource
from lsi.parallel.threads import Processors
from lsi.readers.source import File, ReadOptions
from lsi.readers.files import read_files
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
files = [File(name, os.path.getsize(name), 0) for name in {list(expected)}]
pairs = read_files(files, ReadOptions(), Processors(1), named=True)
print(json.dumps([str(list(items)) for _, items in pairs]))
"""
    for (name, reason), said in zip(expected.items(), run_script(tmp_path, code), strict=True):
        assert reason in said, name


@pytest.mark.parametrize("jobs", [1, 2])
def test_parsers_and_their_consumer_share_the_processors(jobs):
    nap = "(lambda t: (t.time(), t.sleep(0.02), t.time())[::2])(__import__('time'))"
    spans = []
    for span in map_isolated(eval, [(nap, {})] * 12, Processors(jobs)):
        spans += span, eval(nap)
    assert max(sum(a <= start < b for a, b in spans) for start, _ in spans) <= jobs


def test_a_packed_file_of_short_lines_stops_at_the_ratio(read_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_BYTES", 2**16)
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "one more fox"}\n' * 200_000))
    assert read_folder(tmp_path).reasons == ["unpacks to more than 200 times its size"]
