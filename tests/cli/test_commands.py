import csv
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

import lsi
from lsi.cli import COMMANDS
from lsi.cli.commands.faces import faces


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("index nowhere", 1, "does not exist"),
        ("index empty", 1, "nothing to index"),
        ("index", 1, "There is no index"),
        ("search fox", 1, "lsi index FOLDER"),
        ("index a.txt --dims 0", 2, "--dims 0"),
        ("index a.txt --dims 1.5", 2, "--dims 1.5"),
        ("index a.txt --gap -1", 2, "--gap"),
        ("index a.txt --weighting bm25", 2, "log-entropy"),
        ("index a.txt --language klingon", 2, "german"),
        ("index a.txt --memory lots", 2, "2GB"),
        ("index a.csv --text Body", 1, "summary"),
    ],
)
def test_a_bad_build_gets_one_line_and_leaves_no_index(run, write, arguments, status, message):
    write({"a.txt": "fox", "a.csv": "id,summary\n1,red fox\n"})
    os.mkdir("empty")
    [line] = run(*arguments.split(), status=status).err.splitlines()
    assert message in line
    assert not os.path.exists("index")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("similar nobody", 1, "No document has the id nobody"),
        ("get cars/brakes --pages 3", 1, "no pages"),
        ("search car -n 0", 2, "-n 0"),
        ("search car --mode fuzzy", 2, "hybrid, latent, lexical"),
        ("search car --scaling 0", 2, "--mode latent"),
        ("search car --jsn", 2, "No option is called --jsn"),
        (f"search {'car,' * 30_000}", 2, "longer than 100,000"),
        ("search xyzzy --ids", 0, "Not in the index: xyzzy"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_question_gets_one_line(run, sample, arguments, status, message):
    [line] = run(*arguments.split(), "--index", sample.path, status=status).err.splitlines()
    assert message in line


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    assert f"lsi {command}" in run(command, "--help").out


@pytest.mark.parametrize(
    "command",
    [
        "",
        *COMMANDS,
        "plot spectrum",
        "plot map",
        *(f"faces {c.callback.__name__}" for c in faces.registered_commands),
    ],
)
def test_help_shows_no_python_type(run, command):
    shown = run(*command.split(), "-h").out
    assert f"Usage: lsi {command}" in shown
    assert re.findall(r"<(?:bool|str|int|float|path|list).*|\[\[|\.\.\.[]}]|None:", shown) == []


def test_help_explains_an_argument(run):
    shown = run("index", "-h").out
    assert "lsi index [OPTIONS] [SOURCE]..." in shown
    assert "SOURCE: Folders, files, or - for standard input." in shown


def test_among_other_words_h_is_searched_for(run, build):
    index = build({"a": "df -h shows the disks", "b": "red fox"})
    assert run("search", "df", "-h", "--no-operators", "--ids", "--index", index.path).out == "a\n"


def test_a_title_stays_text_in_a_terminal_a_spreadsheet_and_a_notebook(run, build):
    title = "=1+1 \x1b[31m[bold]<script>"
    index = build([lsi.Document("@a", f"fox {title}", title)])
    for command in "search fox --explain", "get @a", "topics", "clusters", "search fox --json":
        printed = run(*command.split(), "--index", index.path).out
        assert "\x1b" not in printed
        assert "[bold]<script>" in printed
    [row] = csv.DictReader(run("search", "fox", "--csv", "--index", index.path).out.splitlines())
    assert (row["id"], row["title"][:5]) == ("'@a", "'=1+1")
    assert "<script>" not in index.search("fox")._repr_html_()


def test_a_search_loads_no_heavy_library(sample):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "lsi",
        "search",
        "car",
        "--index",
        sample.path,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "sqlite_utils", "matplotlib", "starlette", "rich"}


def test_the_shell_completes_commands_and_options():
    def complete(*words):
        asked = {
            "_LSI_COMPLETE": "complete_bash",
            "COMP_WORDS": " ".join(words),
            "COMP_CWORD": str(len(words) - 1),
        }
        done = subprocess.run(
            [sys.executable, "-m", "lsi"], env=os.environ | asked, capture_output=True, text=True
        )
        return done.stdout

    assert "similar" in complete("lsi", "si")
    assert "--explain" in complete("lsi", "search", "--ex")


def test_a_copy_is_listed_without_its_text(run, write):
    write({"n/a.txt": "A zebra grazes.", "n/b.txt": "A zebra grazes."})
    run("index", "n")
    shown = run("search", "zebra").out
    assert (shown.count("A zebra grazes."), shown.count("(the same text as 1)")) == (1, 1)


def test_clusters_and_copies_go_back_to_a_spreadsheet_by_case_number(run, write):
    jam, late = "the printer jams on every page", "my invoice came late again this month"
    write({"a.csv": f"Case Number,Subject,Details\n01,=Jam,{jam}\n02,Bill,{late}\n03,=Jam,{jam}\n"})
    run("index", "a.csv")
    assert run("duplicates", "--csv").out.splitlines() == [
        "id,group,similarity,title",
        "01,1,1.0,'=Jam",
        "03,1,1.0,'=Jam",
    ]
    rows = [line.split(",")[:2] for line in run("clusters", "--count", 2, "--csv").out.splitlines()]
    assert sorted(rows) == [["01", "1"], ["02", "2"], ["03", "1"], ["id", "cluster"]]


@pytest.fixture
def on_windows(monkeypatch):
    """There the shell expands nothing, and Typer would expand every argument, quoted or not."""
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("lsi.cli.windows.ON_WINDOWS", True)


def test_on_windows_patterns_and_queries_stay_as_typed(run, write, on_windows):
    write({"notes/a.txt": "turbocharger", "a.log": "private", "b.log": "secret", "turbo.md": ""})
    run("index", "notes", "--exclude", "*.log")
    assert lsi.Index.open().ids() == ["notes/a.txt"]
    assert run("search", "turbo*", "--ids", "--no-correct").out.split() == ["notes/a.txt"]


def test_on_windows_paths_are_expanded(run, write, on_windows, monkeypatch, tmp_path):
    write({"a.txt": "fox", "b.txt": "dog", "[c].md": "cat", "c.md": "cow", "home/d.md": "hen"})
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    run("index", "*.txt", "[c].md", "~/d.md")
    assert sorted(lsi.Index.open().ids()) == ["[c].md", "a.txt", "b.txt", "home/d.md"]
    run("remove", "?.txt")
    assert sorted(lsi.Index.open().ids()) == ["[c].md", "home/d.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_a_pipe_gets_a_path_in_the_bytes_that_open_it(run, write):
    write({os.fsdecode(b"caf\xe9.txt"): "fox"})
    run("index", ".")
    for format, line in ("--paths", b"caf\xe9.txt\n"), ("--grep", b"caf\xe9.txt:1:fox\n"):
        assert (
            subprocess.check_output([sys.executable, "-m", "lsi", "search", "fox", format]) == line
        )
