"""Sorting, browsing, dates, and the ways from a hit to its file."""

import os
import select
import shutil
import subprocess
import sys
import time

import pytest

import lsi

AGES = {"n/new.md": 0.01, "n/cars/week.txt": 6.9, "n/cars/older.md": 7.1, "n/year.md": 400}


@pytest.fixture
def folder(run, write):
    write(
        {
            name: f"Dull start.\n\n{'Filler. ' * 40}\n\nA fox, {age} days old."
            for name, age in AGES.items()
        }
    )
    for name, age in AGES.items():
        os.utime(name, (time.time() - age * 86400,) * 2)
    run("index", "n")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("fox --sort modified:desc", "new week older year"),
        ("fox --sort modified -n 2", "year older"),
        ("fox modified:7d --sort modified", "week new"),
        ("--where modified>=1y --sort modified", "older week new"),
        ("--where modified<1w", "older year"),
        ("modified:2y..3h", "older week year"),
        ("--where modified=2h", "new"),
        ("ext:TXT", "week"),
        ("dir:n/cars -ext:txt", "older"),
        ("path:cars", "older week"),
        ("--exclude cars --exclude new.*", "year"),
        ("fox --exclude *.md", "week"),
    ],
)
def test_files_are_filtered_and_sorted_by_date_type_and_folder(folder, run, line, expected):
    printed = run("search", *line.split(), "--ids")
    assert [id.split("/")[-1].split(".")[0] for id in printed.out.split()] == expected.split()


def test_a_listing_gives_its_total(folder, run):
    listing = run("search", "--path", "n", "-n", 3, "--json").json
    assert (len(listing["hits"]), listing["total"]) == (3, 4)
    assert "3 of 4 documents" in run("search", "--path", "n", "-n", 3).err
    assert "No document has a field called age" in run("search", "--sort", "age", status=2).err
    run("search", status=2)


def test_numbers_sort_by_size_text_in_any_case_and_missing_values_last(build):
    values = {"a": 10, "b": None, "c": 9.5, "d": "Zoo", "e": "élan", "f": [-1, "m"]}
    index = build([lsi.Document(id, "fox", "", {"v": value}) for id, value in values.items()])
    for query in "", "fox":
        assert "".join(hit.id for hit in index.search(query, sort="v")) == "fcaedb"
        assert "".join(hit.id for hit in index.search(query, sort="v:desc")) == "dfeacb"


@pytest.mark.parametrize("mode", ["hybrid", "lexical"])
def test_a_sort_orders_all_the_matches_and_not_just_the_best(build, mode):
    filler = "Plain words fill the page. " * 170
    documents = [
        lsi.Document(
            f"{n}", filler * (n > 396) + "fox " * (400 - n) * (n % 9 > 0) + "x", "", {"n": n}
        )
        for n in range(400)
    ]
    hits = build(documents).search("fox", 4, sort="n:desc", mode=mode)
    assert [hit.id for hit in hits] == ["399", "398", "397", "395"]
    assert all(hit.score > 0 and "fox" in hit.text for hit in hits)
    assert hits.total == sum(n % 9 > 0 for n in range(400))


def test_an_id_with_a_line_break_takes_one_line_and_can_be_read_back(build, run):
    index = build({"a\nb": "red fox", "c\u2028d\te": "grey fox"})
    lines = run("search", "fox", "--ids", "--index", index.path).out.splitlines()
    assert sorted(lines) == [r"a\nb", r"c\u2028d\te"]
    assert index.get(r"a\nb").text == "red fox"


def test_in_a_terminal_a_location_is_a_link(run, write, monkeypatch, tmp_path):
    page = '<title>T</title><h2 id="den">Den</h2><p>A badger</p>'
    write({"n/a b;c.md": "Dull.\n\nA fox.", "n/d.html": page})
    run("index", "n")
    assert "\x1b" not in run("search", "fox").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    folder = (tmp_path / "n").as_uri()
    assert f"\x1b]8;;{folder}/a%20b%3Bc.md#3\x1b\\" in run("search", "fox").out
    assert f"\x1b]8;;{folder}/d.html#den\x1b\\" in run("search", "badger").out
    monkeypatch.setenv("LSI_LINK", "vscode://file{path}:{line}")
    assert f"\x1b]8;;vscode://file{tmp_path}/n/a%20b%3Bc.md:3\x1b\\" in run("search", "fox").out


@pytest.fixture
def recipe(project, run, write, tmp_path, monkeypatch):
    """Return the manual's command for a program, with this `lsi` and a stand-in editor on PATH."""
    write({"n/my den.md": "Dull.\n\nThe badger sleeps.", "n/b.md": "A fox."})
    run("index", "n")
    write({"bin/lsi": f'#!/bin/sh\nexec "{sys.executable}" -m lsi "$@"\n'})
    write({"bin/editor": '#!/bin/sh\nprintf "%s|" "$@" > opened; echo opened\n'})
    for script in tmp_path.glob("bin/*"):
        script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(project))
    monkeypatch.setenv("EDITOR", "editor")

    def recipe(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
        manual = (project / "docs/searching.md").read_text("utf-8")
        return program + manual.partition(f"```sh\n{program}")[2].partition("\n```")[0]

    return recipe


def test_the_manuals_recipe_fills_vims_jump_list(recipe, tmp_path):
    command = recipe("vim").replace("engine overheating", "badger")
    report = """-u NONE -es -c cfirst -c 'call writefile([@% . ":" . line(".")], "at")' -c q"""
    subprocess.run(["bash", "-c", f"{command} {report}"], stdin=subprocess.DEVNULL, timeout=60)
    assert (tmp_path / "at").read_text() == "n/my den.md:3\n"


def test_the_manuals_recipe_searches_as_one_types_in_fzf(recipe, tmp_path):
    pty = pytest.importorskip("pty")
    fzf = recipe("fzf")
    child, terminal = pty.fork()
    if not child:
        command = f"stty rows 20 cols 80; exec {fzf}"
        os.execvpe("bash", ["bash", "-c", command], os.environ | {"TERM": "xterm"})
    try:
        for awaited, keys in (b">", b"badg"), (b"sleeps", b"\r"), (b"opened", b""):
            shown = b""
            while awaited not in shown:
                assert select.select([terminal], [], [], 60)[0], shown
                shown += os.read(terminal, 4096)
            os.write(terminal, keys)
    finally:
        os.close(terminal)  # which hangs up on the child
        os.waitpid(child, 0)
    assert (tmp_path / "opened").read_text() == "+3|n/my den.md|"
