import os
import random
import subprocess

import pytest

from lsi.document import Skipped
from lsi.errors import SourceError
from lsi.readers.source import File, ReadOptions
from lsi.readers.walk import walk


def plant(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("words")


def listing(root, **options):
    found = list(walk(str(root), ReadOptions(**options)))
    files = [os.path.relpath(file.path, root) for file in found if isinstance(file, File)]
    skipped = {os.path.relpath(s.path, root): s.reason for s in found if isinstance(s, Skipped)}
    return files, skipped


def test_files_come_sorted_with_their_size_and_time(tmp_path):
    plant(tmp_path, "b.txt", "a/z.md", "a/b/c.txt", "é.txt")
    assert listing(tmp_path) == (["a/b/c.txt", "a/z.md", "b.txt", "é.txt"], {})
    path = tmp_path / "b.txt"
    assert File(str(path), 5, path.stat().st_mtime_ns) in walk(str(tmp_path), ReadOptions())


def test_ignore_files_select_what_git_selects(tmp_path):
    plant(tmp_path, "a.log", "keep.log", "top.txt", "build/x.txt", "docs/build", "docs/top.txt")
    plant(tmp_path, "docs/a.log", "docs/b.log", "docs/deep/draft1.md", "docs/deep/final.md", "x y")
    (tmp_path / ".gitignore").write_text("# note\n*.log\n!keep.log\n/top.txt\nbuild/\n!\nx y\n")
    (tmp_path / "docs/.gitignore").write_text("!b.log\r\n**/draft?.md\r\n")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    for folder in (tmp_path, tmp_path / "docs"):
        command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
        by_git = subprocess.check_output(command, cwd=folder, text=True).splitlines()
        assert set(listing(folder)[0]) == {name for name in by_git if ".gitignore" not in name}


def test_lsiignore_overrules_gitignore_and_the_defaults(tmp_path):
    plant(tmp_path, "a.txt", "b.txt", "c.txt", "node_modules/d.txt", "__pycache__/e.txt", "f.txt~")
    (tmp_path / ".gitignore").write_text("a.txt\nb.txt\n")
    (tmp_path / ".lsiignore").write_text("!a.txt\nc.txt\n!node_modules\n")
    assert listing(tmp_path) == (["a.txt", "node_modules/d.txt"], {})


def test_what_is_hidden_or_ignored_is_read_when_named(tmp_path):
    plant(tmp_path, ".git/config", ".env", "out/a.txt", "id.pem")
    (tmp_path / ".gitignore").write_text("out/\n")
    assert listing(tmp_path) == ([], {"id.pem": "may hold secrets: name it to index it"})
    assert listing(tmp_path / ".env") == listing(tmp_path / "id.pem") == (["."], {})
    assert listing(tmp_path / "out") == (["a.txt"], {})


def test_include_and_exclude_take_patterns(tmp_path):
    plant(tmp_path, "a.md", "a.png", "b.txt", "old/c.md", "new/d.md", "new/e.txt")
    assert listing(tmp_path, include=("*.md",), exclude=("old",)) == (["a.md", "new/d.md"], {})
    assert listing(tmp_path, include=("new",))[0] == ["new/d.md", "new/e.txt"]


def by_git(folder):
    command = ["git", "ls-files", "-z", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=folder, text=True).split("\0")
    return sorted(name for name in names if name and ".gitignore" not in name)


def test_random_rules_select_what_git_selects(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    top, chance = tmp_path / "top", random.Random(0)
    names = "a.md", "b.txt", "keep.txt", "7.log", "x y", "#n", "!n", "[e]", "Ab"
    plant(
        top, *(f"{folder}/{name}" for folder in (".", "d", "d/e", "e", "e/d/e") for name in names)
    )
    plant(tmp_path, "config/git/ignore")
    subprocess.run(["git", "init", "-q"], cwd=top, check=True)
    parts = [
        "d", "e", "d", "e", "*", "*", "**", "**", "*.md", "keep.txt", "?.*", "[[:digit:]]*",
        "x\\ y",
        "[!a-c]*", "[^k]*.txt", "\\#n", "\\!n", "\\[e]", "[e]", "[", "ab", "*.txt ", "k**t",
    ]  # fmt: skip

    def rule():
        path = "/".join(chance.choices(parts, k=chance.choice([1, 1, 1, 2, 2, 3])))
        return chance.choice(["", "", "!", "!", "/", "!/"]) + path + chance.choice(["", "", "/"])

    files = ".gitignore", "d/.gitignore", ".git/info/exclude", "../config/git/ignore"
    for _ in range(int(os.environ.get("LSI_TEST_ROUNDS", 120))):
        rules = {name: [rule() for _ in range(chance.randrange(5))] for name in files}
        for name, lines in rules.items():
            (top / name).write_text("\n".join(lines))
        listed = by_git(top)
        assert sorted(listing(top)[0]) == listed, rules
        if inner := [name[2:] for name in listed if name.startswith("d/")]:
            assert sorted(listing(top / "d")[0]) == inner, rules


def test_a_repository_has_its_own_settings_and_rules(tmp_path):
    plant(tmp_path, "a.log", "inner/b.log", "inner/C.TXT")
    for folder in tmp_path, tmp_path / "inner":
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    subprocess.run(["git", "config", "core.ignorecase", "true"], cwd=folder, check=True)
    (tmp_path / ".gitignore").write_text("*.log\n")
    (folder / ".gitignore").write_text("*.txt\n")
    assert listing(tmp_path)[0] == [f"inner/{name}" for name in by_git(folder)] == ["inner/b.log"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lsiignore_above_counts_even_in_a_folder_that_it_hides(tmp_path, encoding):
    plant(tmp_path, "a/office/plan.txt", "a/office/salary.txt", "a/office/Cafe\u0301.txt")
    (tmp_path / ".lsiignore").write_text("salary*\r\noffice/\r\nCaf\xe9.txt\r\n", encoding)
    assert listing(tmp_path / "a/office")[0] == ["plan.txt"]


def test_virtual_environments_stay_out(tmp_path):
    plant(tmp_path, "py/pyvenv.cfg", "py/bin/activate", "py/Lib/x.py", "py/notes.md", "lib/a.py")
    plant(tmp_path, "conda/conda-meta/history", "conda/x.txt", "old/site-packages/y.py")
    assert listing(tmp_path) == (["lib/a.py"], {})
    assert listing(tmp_path / "py") == (["notes.md"], {})


def test_only_a_folder_with_mail_in_it_is_a_maildir(tmp_path):
    mine = ["mine/cur/a.txt", "mine/keep.txt", "mine/new/b.txt", "mine/tmp/c.txt"]
    mail = ["box/.Sent/cur/1700000001.b:2,S", "box/cur/1700000000.a:2,S", "box/notes.txt"]
    plant(tmp_path, *mine, *mail, "box/tmp/1700000002.c", "box/dovecot-uidlist", "box/new/.keep")
    assert listing(tmp_path) == (mail + mine, {})


def test_links_pipes_and_images_are_reported_and_not_opened(tmp_path):
    plant(tmp_path, "secret.txt", "in/a.txt", "in/photo.JPG", "in/app.min.js", "in/x.7z")
    root = tmp_path / "in"
    for name, target in {
        "out": "../secret.txt",
        "twice": "a.txt",
        "loop": ".",
        "knot": "knot",
    }.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.txt")
    assert listing(root) == (
        ["a.txt"],
        {
            "app.min.js": "a generated file",
            "knot": "a broken link, or a loop of links",
            "loop": "a link that loops back to its own folder",
            "out": "a link out of the folder: name it to index it",
            "photo.JPG": "an image: index with --ocr to read its text",
            "pipe.txt": "not a regular file",
            "x.7z": "an archive: unpack it first",
        },
    )
    assert listing(root / "out")[0] == ["../../secret.txt"]


def test_an_unreadable_folder_costs_only_itself(tmp_path, monkeypatch):
    plant(tmp_path, "locked/a.txt", "open/b.txt")
    scandir = os.scandir

    def refuse(path):  # Permissions do not stop root, who may be running the tests.
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        found = listing(tmp_path)
    assert found == (["open/b.txt"], {"locked": "cannot list the folder: Permission denied"})


def test_folders_nested_too_deeply_are_reported(tmp_path):
    plant(tmp_path, "d/" * 70 + "a.txt")
    assert list(listing(tmp_path)[1].values()) == ["nested more than 64 folders deep"]


def test_a_missing_source_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="No such file"):
        listing(tmp_path / "absent")
