import json
import os
import signal
import sys
from collections import namedtuple
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
from hypothesis import settings

import lsi
from lsi.cli import main

Printed = namedtuple("Printed", "out err json")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the commands that some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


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


@pytest.fixture(scope="session")
def project():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def articles(project):
    """The sample collection, as records named like `cars/brakes`, each with its `subject`."""
    documents = []
    for path in sorted(project.glob("corpora/articles/*/*.md")):
        title, text = path.read_text("utf-8").removeprefix("# ").split("\n", 1)
        subject = path.parent.name
        documents.append(lsi.Document(f"{subject}/{path.stem}", text, title, {"subject": subject}))
    return documents


@pytest.fixture(scope="session")
def sample(articles, tmp_path_factory):
    """An index of the articles. No test changes it."""
    with lsi.Index.build(articles, tmp_path_factory.mktemp("sample") / "lsi.db") as index:
        yield index


@pytest.fixture
def build(tmp_path):
    """Index texts by id, or documents, in a new file."""
    with ExitStack() as stack:

        def build(documents, **options):
            if isinstance(documents, dict):
                documents = [lsi.Document(id, text) for id, text in documents.items()]
            path = Path(mkdtemp(dir=tmp_path), "lsi.db")
            return stack.enter_context(lsi.Index.build(documents=documents, path=path, **options))

        yield build


@pytest.fixture
def write(tmp_path):
    """Write files by name, below the folder that `run` works in."""

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture(scope="session")
def prose():
    """Make texts by id. Half of a text's words are its topic's, and half are common to all."""

    def prose(count, topics=20, length=30, seed=0):
        random = np.random.default_rng(seed)
        words = (random.zipf(1.3, (count, length)) % 400).tolist()
        return {
            f"d{seed}-{number}": " ".join(
                f"t{number % topics}w{word}" if place % 2 else f"c{word}"
                for place, word in enumerate(row)
            )
            for number, row in enumerate(words)
        }

    return prose


@pytest.fixture(scope="session")
def minilm():
    """The real sentence encoder, downloaded once. Only CI insists on it."""
    from lsi.vectors.encoder.model import load

    try:
        return load("minilm")
    except lsi.EncoderError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
