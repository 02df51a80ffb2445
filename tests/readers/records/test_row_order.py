"""What a field means is judged from the whole file, wherever the telling row stands."""

import csv
import io
import json
import random
import sqlite3
import tracemalloc
from contextlib import closing

import pandas as pd
import pytest

from lsi.document import Cause, Document, Skipped
from lsi.pca import Table
from lsi.readers.files import read_stream
from lsi.readers.records import rows
from lsi.readers.records.objects import read_objects
from lsi.readers.source import ReadOptions, Source

FORMATS = "csv", "xlsx", "json", "jsonl", "parquet", "db", "frame", "iterable", "stdin"


@pytest.fixture
def read_as(read, sort_out, tmp_path):
    """Save records with pandas, and read them back."""

    def read_as(format, records):
        frame, path = pd.DataFrame(records), tmp_path / f"t.{format}"
        if format in ("frame", "iterable"):
            items = frame if format == "frame" else iter(records)
            return sort_out(read_objects(items, ReadOptions()))
        if format == "stdin":
            stream = io.BytesIO(frame.to_csv(index=False).encode())
            return sort_out(read_stream(stream, ReadOptions()))
        if format == "db":
            with closing(sqlite3.connect(path)) as database:
                frame.to_sql("t", database, index=False, if_exists="replace")
        elif format.startswith("json"):
            frame.to_json(path, orient="records", lines=format == "jsonl")
        else:
            getattr(frame, "to_" + format.replace("xlsx", "excel"))(path, index=False)
        return read(path.name)

    return read_as


def contents(reading):
    return sorted((d.id, d.title, d.text, sorted(d.fields.items())) for d in reading.documents)


@pytest.mark.parametrize("format", FORMATS)
def test_the_last_row_counts_as_much_as_the_first(read_as, format):
    records = [
        {
            "Order ID": n % 1000,
            "Problem": f"the printer {n} jams again",
            "Fix": "",
            "on": "01/02/2026",
        }
        for n in range(1200)
    ]
    records[-1] |= {"Fix": "replaced the worn roller", "on": "01/13/2026"}
    reading = read_as(format, records)
    first, *_, last = reading.documents
    assert first.fields.keys() == {"Order ID", "on"}
    assert (first.fields["on"], last.fields["on"]) == ("2026-01-02", "2026-01-13")
    assert last.text == "the printer 1199 jams again\n\nreplaced the worn roller"


@pytest.mark.parametrize("seed", range(20))
def test_any_order_of_rows_gives_the_same_documents(read, monkeypatch, seed):
    monkeypatch.setattr(rows, "CHUNK_ROWS", 7)
    monkeypatch.setattr("lsi.readers.records.roles.SAMPLE_SIZE", 8)
    chance = random.Random(seed)
    values = "", "7", "1,200", "1.200", "2,5", "01/02/2026", "13/02/2026", "two words", "a b c d {}"
    names = chance.sample(["_id", "id", "Case ID", "title", "text", "name", "a", "b", "c"], 5)
    pools = {name: chance.choices([*values, "x{}", {"in": "a b c"}], k=3) for name in names}
    records = [
        {
            name: value.format(n) if isinstance(value := chance.choice(pool), str) else value
            for name, pool in pools.items()
            if chance.random() < 0.9
        }
        | {"body": f"record {n}"}
        for n in range(80)
    ]
    results = []
    for _ in range(3):
        chance.shuffle(records)
        text = io.StringIO()
        writer = csv.DictWriter(text, ["body", *names])
        writer.writeheader()
        writer.writerows(records)
        readings = read("t.csv", text.getvalue()), read("t.json", json.dumps(records))
        results.append([repr(sorted(map(repr, contents(reading)))) for reading in readings])
        assert all(reading.documents for reading in readings)
    assert results[0] == results[1] == results[2]


def test_fields_that_only_late_records_have_get_their_roles(read):
    records = [{"id": n, "text": "plain"} for n in range(1100)]
    records += [{"id": "a", "title": "Late", "text": "titled", "by": {"name": "Ada"}}]
    records += [{"id": "b", "body": "no text field"}]
    *_, titled, other = read("t.jsonl", "\n".join(map(json.dumps, records))).documents
    assert titled == Document("a", "titled", "Late", {"by.name": "Ada"}, row=1101)
    assert other == Document("b", "no text field", row=1102)


def test_a_record_that_lacks_the_prose_keeps_its_fields(read):
    records = [{"title": "A", "body": "it jams", "state": "open"}, {"title": "B", "state": "open"}]
    assert [d.fields for d in read("t.json", json.dumps(records)).documents] == [
        {"state": "open"}
    ] * 2


def test_other_objects_among_records_do_not_part_them(sort_out):
    items = [{"text": "a", "on": "01/02/2026"}, None, "b", {"text": "c", "on": "13/02/2026"}]
    documents = sort_out(read_objects(items, ReadOptions())).documents
    assert [d.fields.get("on") for d in documents] == ["2026-02-01", None, "2026-02-13"]


@pytest.mark.parametrize(
    ("late", "first", "last"),
    [('"1,200.50"', "1.200", "1200.50"), ('"2,5"', "1200", "2.5"), ("0.5", "1.200", "0.5")],
)
def test_a_late_number_settles_its_column(read, tmp_path, late, first, last):
    documents = read("t.csv", "text,x\n" + "word,1.200\n" * 1100 + f"word,{late}\n").documents
    assert (documents[0].fields["x"], documents[-1].fields["x"]) == (first, last)
    assert Table.read(tmp_path / "t.csv").numbers[[0, -1], 0].tolist() == [
        float(first),
        float(last),
    ]


def test_a_column_in_doubt_follows_the_other_columns(read):
    reading = read("t.csv", "text;a;b;c;d\nx;950;1,5;01/02/2026;13/02/2026\ny;1.200;2;;\n")
    assert reading.documents[0].fields["c"] == "2026-02-01"
    assert reading.documents[1].fields["a"] == "1200"
    assert "1.200 in 'a' is 1200, to judge by 'b'" in reading.notes[1]


@pytest.mark.parametrize("cells", ["950 1.200", "13/02/2026 02/13/2026 01/02/2026"])
def test_a_column_that_nothing_settles_is_kept_and_told(read_items, tmp_path, cells):
    (tmp_path / "t.csv").write_text("text;x\n" + "".join(f"word;{c}\n" for c in cells.split()))
    _, note, *documents = read_items(tmp_path / "t.csv")
    assert [document.fields["x"] for document in documents] == cells.split()
    assert ("'x' is kept as typed" in note.text, note.routine) == (True, False)


def test_a_table_that_waits_for_its_last_row_is_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "SPOOL_BYTES", 1 << 16)
    records = ({"body": f"{n} " + "word " * 400, "on": "01/02/2026"} for n in range(10_000))
    tracemalloc.start()
    count = sum(isinstance(item, Document) for item in read_objects(records, ReadOptions()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 10_000
    assert peak < 4e6  # of 20 MB


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("name", "content"),
    [("t.csv", "id,text\n"), ("t.csv", "\n,,\n"), ("t.json", "[]"), ("t.jsonl", "[]\n"),
     ("t.jsonl", "\n"), ("t.json", '{"items": []}'), ("t.json", "{}")],
)  # fmt: skip
def test_an_emptied_table_is_not_taken_for_a_damaged_one(
    read_items, tmp_path, name, content, named
):
    (tmp_path / name).write_text(content)
    [item] = read_items(tmp_path / name, named)
    assert isinstance(item, Skipped)
    assert item.cause in (Cause.EMPTY, Cause.WITHHELD)


@pytest.mark.parametrize(("cell", "has_rows"), [("the printer jams {}", True), ("{}", False)])
def test_a_file_that_is_cut_short_is_damaged_and_gives_its_first_rows(sort_out, cell, has_rows):
    def records():
        yield from ((n, {"note": cell.format(n)}) for n in range(1, 301))
        raise EOFError

    items = []
    with pytest.raises(EOFError):
        items.extend(rows.documents(records(), Source("t.csv", io.BytesIO(), ReadOptions(), False)))
    assert len(sort_out(items).documents) == 300 * has_rows
