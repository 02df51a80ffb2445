import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.mark.parametrize(("kills", "signal"), [(9, "SIGKILL"), (6, "SIGINT")])
def test_a_killed_writer_leaves_the_old_state_or_the_new(project, kills, signal):
    command = [sys.executable, project / "benchmarks/soak.py", str(kills), signal]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert sum(map(int, re.findall(r"\d+", done.stdout))) == kills


@pytest.mark.parametrize("arguments", [[], ["--rebuild"]])
def test_a_full_disk_changes_nothing(run, write, prose, arguments):
    import resource

    write({f"notes/{id}.txt": text for id, text in prose(60).items()})
    run("index", "notes")
    before = Path("index/lsi.db").read_bytes()
    write({"notes/new.txt": "quokka"})
    done = subprocess.run(
        [sys.executable, "-m", "lsi", "index", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "free space" in done.stderr
    run("check")
    assert Path("index/lsi.db").read_bytes() == before
    assert run("index", "--json").json["documents"] == 61
    assert sorted(os.listdir("index")) == [".gitignore", "lsi.db"]


def test_a_reader_recovers_from_a_writer_killed_in_its_commit(run, write):
    write({"a.txt": "red fox"})
    run("index", "a.txt")
    code = """
import os, sqlite3
db = sqlite3.connect("index/lsi.db", isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE chunks SET data = zeroblob(99999)")
os._exit(9)
"""
    subprocess.run([sys.executable, "-c", code])
    assert os.path.getsize("index/lsi.db-journal")
    assert run("search", "fox", "--ids").out == "a.txt\n"
    run("check")
