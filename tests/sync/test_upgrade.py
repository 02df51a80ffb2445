"""The fixture is what 1.0.0 made of FILES, once every document with `zebra` was removed."""

import gzip
import os
from pathlib import Path

import pytest

import lsi
from lsi.document import Document
from lsi.sync.upgrade import in_gaps

MAIL = "From a@b Mon Jan  1 00:00:00 2024\nFrom: a@b.example\nSubject: {}\n{}\n\n".format
ATTACHED = (
    "Message-ID: <quote@b>\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\nzebra quote\n--B\n"
    'Content-Disposition: attachment; filename="quote.txt"\n\nzebra prices\n--B--'
)
FILES = {
    "d/box.mbox": MAIL("One", "\nthe otter swims\n\n-- \nBo")
    + MAIL("Two", "\nthe zebra grazes\n\n-- \nBo")
    + MAIL("Three", ATTACHED)
    + MAIL("Four", "\nthe badger digs\n\n-- \nBo"),
    # Only the last row shows that the day comes first, which changes every row's id.
    "d/log.csv": "day,body\n"
    + "".join(f"03/04/2024,we saw {'a zebra' if n == 5 else n} by the lake\n" for n in range(1200))
    + "25/04/2024,we saw a heron by the lake\n",
}
TIME = 1_700_000_000


@pytest.mark.parametrize("is_edited", [False, True])
def test_removals_outlast_a_change_of_ids(run, write, project, is_edited):
    packed = project / "tests/fixtures/format-1/changed-ids.db.gz"
    write(FILES | {"index/lsi.db": gzip.decompress(packed.read_bytes())})
    for name in FILES:
        os.utime(name, (TIME, TIME))
    if is_edited:
        log = FILES["d/log.csv"].replace("body\n", "body\n01/04/2024,we saw a stork at home\n")
        write({"d/log.csv": log, "d/box.mbox": FILES["d/box.mbox"] + MAIL("Five", "\na stork")})
    for _ in range(2):
        run("index", "--root", ".")
        with lsi.Index.open() as index:
            assert not index.search("zebra", mode="lexical")
            assert len(index.search("stork", mode="lexical")) == 2 * is_edited
            assert len(index) == 2 + 1200 + 2 * is_edited
        write({"d/box.mbox": Path("d/box.mbox").read_bytes() + b"\n"})
    run("index", "d/log.csv")
    assert len(run("search", "zebra", "--mode", "lexical", "--json").json["hits"]) == 1


@pytest.mark.parametrize(
    ("before", "now", "removed"),
    [("a-c", "abc", "b"), ("ab-", "abcd", "c"), ("a-c", "acd", ""), ("a-c", "xabyd", "b")],
)
def test_gaps_are_found_in_an_edited_file(before, now, removed):
    stored = [Document(f"old {t}", t, row=row) for row, t in enumerate(before, 2) if t != "-"]
    read = [Document(f"new {t}", t, row=row) for row, t in enumerate(now, 2)]
    assert "".join(document.text for document in in_gaps(read, stored, 1, True)) == removed
