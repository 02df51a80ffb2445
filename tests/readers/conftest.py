from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import starmap
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from lsi.document import Document, Skipped
from lsi.parallel.threads import Processors
from lsi.readers import files
from lsi.readers.source import File, ReadOptions
from lsi.readers.walk import walk


@dataclass
class Reading:
    """What a reader gave, sorted by kind."""

    documents: list = field(default_factory=list)
    reasons: list = field(default_factory=list)
    notes: list = field(default_factory=list)

    @classmethod
    def of(cls, items):
        reading = cls()
        for item in items:
            if isinstance(item, Document):
                reading.documents.append(item)
            elif isinstance(item, Skipped):
                reading.reasons.append(item.reason)
            else:
                reading.notes.append(item.text)
        return reading

    @property
    def document(self):
        assert self.reasons == []
        [document] = self.documents
        return document

    @property
    def reason(self):
        assert self.documents == []
        [reason] = self.reasons
        return reason

    def place_of(self, word):
        """The section that holds a word, with the word's own line."""
        text = self.document.text
        offset = text.index(word)
        section = [section for section in self.document.sections if section.start <= offset][-1]
        if section.line:
            return section._replace(line=section.line + text.count("\n", section.start, offset))
        return section


@pytest.fixture
def sort_out():
    return Reading.of


@pytest.fixture
def read_items():
    """Read a file as a build does, but with its parser in this process."""
    parsers = nullcontext(SimpleNamespace(start=partial, map=starmap))

    def read_items(path, named=True, **options):
        file = File(str(path), path.stat().st_size if path.is_file() else 0, 0)
        with patch.object(files, "Parsers", lambda _: parsers):
            pairs = files.read_files([file], ReadOptions(**options), Processors(1), named=named)
            return [item for _, items in pairs for item in items]

    return read_items


@pytest.fixture
def read(tmp_path, read_items):
    """Read a file in this process, after writing it if its content is given."""

    def read(name, content=None, *, named=True, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Reading.of(read_items(path, named, **options))

    return read


@pytest.fixture
def read_folder():
    """Walk a folder and read it as a build does, with worker processes."""

    def read_folder(folder, jobs=1, **options):
        options = ReadOptions(**options)
        found = [file for file in walk(str(folder), options) if isinstance(file, File)]
        pairs = files.read_files(found, options, Processors(jobs), named=False)
        return Reading.of(item for _, items in pairs for item in items)

    return read_folder
