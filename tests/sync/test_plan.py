"""The plan is pure, so these need no files."""

import os

import pytest

from lsi import readers
from lsi.document import Cause, Skipped
from lsi.readers.source import File
from lsi.store.catalog import Catalog, KnownFile, Source
from lsi.store.roots import Root
from lsi.sync.plan import Listing, Presence, Resolved, Scope, plan

ROOT, SOURCE = Root(os.path.abspath("/nowhere")), Source(1, "d", "{}")
NAMES = "d/a.txt", "d/sub/b.txt"
KNOWN = {name: KnownFile(id, 1, name, 5, 7, readers.VERSION) for id, name in enumerate(NAMES, 1)}
CATALOG = Catalog({"d": SOURCE}, KNOWN)


def planned(sizes, presence=Presence.THERE, skips=(), tops=None):
    files = {name: File(ROOT.path(name), size, 7) for name, size in sizes.items()}
    resolved = Resolved(CATALOG, Scope(ROOT, tops), Scope(ROOT, ()))
    return plan(CATALOG, resolved, [Listing(SOURCE, presence, files, skips)])


def test_only_new_and_changed_files_are_read():
    found = planned({"d/a.txt": 5, "d/sub/b.txt": 6, "d/c.txt": 5})
    assert [(task.entry.path, task.entry.id) for task in found.tasks] == [
        (NAMES[1], 2),
        ("d/c.txt", 3),
    ]
    assert planned(dict.fromkeys(NAMES, 5)).catalog == CATALOG


@pytest.mark.parametrize(
    ("walk", "staying"),
    [
        ({}, []),
        ({"presence": Presence.MISSING}, NAMES),
        ({"skips": [Skipped("d/sub", "", Cause.UNAVAILABLE)]}, ["d/sub/b.txt"]),
        ({"skips": [Skipped("d/sub", "", Cause.LEFT_OUT)]}, []),
        ({"tops": ["d/sub"]}, ["d/a.txt"]),
        ({"tops": ["d/a"]}, NAMES),
    ],
)
def test_a_file_goes_only_if_the_walk_could_have_found_it(walk, staying):
    assert planned({}, **walk).catalog.files == {name: KNOWN[name] for name in staying}
