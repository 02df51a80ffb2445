import json
import os
import sys
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

from lsi.cli import main

Printed = namedtuple("Printed", "out err json")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public test collections. Only CI insists on it."""
    folder = Path(os.environ.get("LSI_TEST_DATA", "no-such-folder")).resolve()
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LSI_TEST_DATA names no folder")
    return folder


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run `lsi ARGUMENTS` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LSI_INDEX", raising=False)
    monkeypatch.setenv("LSI_TRACEBACK", "1")

    def run(*arguments, status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["lsi", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        as_json = "--json" in arguments and not status and printed.out.count("\n") == 1
        return Printed(printed.out, printed.err, json.loads(printed.out) if as_json else None)

    return run
