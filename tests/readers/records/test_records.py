"""The rules for ids and fields, and the formats that hold typed records."""

import datetime
import io
import itertools
import json
import sqlite3
from contextlib import closing
from unittest.mock import patch

import numpy as np
import orjson
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsi.document import Document
from lsi.errors import SourceError, UsageError
from lsi.readers.files import read_stream
from lsi.readers.records.json import BLOCK_BYTES
from lsi.readers.records.objects import read_objects
from lsi.readers.source import ReadOptions

RECORDS = [
    {"id": "007", "title": "Fire", "text": "The printer smokes", "cost": 3},
    {"id": "008", "title": "Disk", "text": "It will not start", "cost": 4},
]
DOCUMENTS = [
    Document("007", "The printer smokes", "Fire", {"cost": 3}, row=1),
    Document("008", "It will not start", "Disk", {"cost": 4}, row=2),
]
DEFAULTS = ReadOptions()


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def make_database(path, *tables, application_id=0):
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA application_id = {application_id}")
        for table in tables:
            pd.DataFrame(RECORDS).to_sql(table, database, index=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(*RECORDS)),
        ("a.jsonl", "\ufeff" + lines(*RECORDS).replace("\n", "\r\n") + "\r\n"),
        ("a.json", lines(*RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"count": 2, "data": {"items": RECORDS}})),
        ("a.json", pd.DataFrame(RECORDS).set_index("id").to_json(orient="index")),
    ],
)
def test_json_of_any_shape_gives_the_same_documents(read, sort_out, name, content):
    reading = read(name, content)
    assert (reading.documents, reading.reasons) == (DOCUMENTS, [])
    assert reading.notes == [f"{name}: id from 'id'; title from 'title'; text from 'text'."]
    assert sort_out(read_stream(io.BytesIO(content.encode()), DEFAULTS)).documents == DOCUMENTS


def test_parquet_sqlite_and_python_objects_give_the_same_documents(read, sort_out, tmp_path):
    frame = pd.DataFrame(RECORDS)
    frame.to_parquet(tmp_path / "a.parquet")
    make_database(tmp_path / "no suffix?", 'my "tickets"')
    assert read("a.parquet").documents == read("no suffix?").documents == DOCUMENTS
    for items in (RECORDS, iter(RECORDS), frame, frame.set_index("id"), DOCUMENTS):
        assert sort_out(read_objects(items, DEFAULTS)).documents == DOCUMENTS


def test_without_a_text_field_prose_is_searched_and_the_rest_kept(read):
    records = [
        {
            "Customer ID": number % 3,
            "Ticket ID": f"T{number}",
            "Subject": "Fire",
            "problem": f"printer {number} is smoking badly",
            "answer": f"東京の天気は晴れです{number}",
            "status": "waiting for the customer",
            "tags": ["a", "b", "c", "d"],
            "owner": {"name": "Ada Lovelace"},
        }
        for number in range(10)
    ]
    fields = {"Customer ID": 1, "status": "waiting for the customer", "tags": list("abcd")}
    text = "printer 1 is smoking badly\n\n東京の天気は晴れです1"
    expected = Document("T1", text, "Fire", fields | {"owner.name": "Ada Lovelace"}, row=2)
    assert read("a.jsonl", lines(*records)).documents[1] == expected


def test_an_id_from_content_depends_on_neither_row_nor_column_order(read):
    one, two = {"text": "same", "a": 1, "b": 2}, {"text": "same", "a": 3, "b": 2}
    ids = [document.id for document in read("a.jsonl", lines(one, two)).documents]
    moved = read("b.jsonl", lines(two, dict(reversed(one.items())))).documents
    assert [document.id for document in moved] == ids[::-1] != ids


def test_options_choose_fields_in_any_case_and_one_field_may_have_two_roles(read):
    reading = read("a.jsonl", lines(*RECORDS), id="COST", title="title", text=("Title", "text"))
    expected = Document("3", "Fire\n\nThe printer smokes", "Fire", {"id": "007"}, row=1)
    assert reading.documents[0] == expected


@pytest.mark.parametrize("option", [{"id": "nope"}, {"title": "nope"}, {"text": ("nope",)}])
def test_a_wrong_field_name_lists_the_real_ones(read, option):
    with pytest.raises(SourceError, match=r"no field 'nope'.*id, title, text, cost"):
        read("a.jsonl", lines(*RECORDS), **option)
    assert "id, title, text, cost" in read("a.jsonl", named=False, **option).reason


def test_a_bad_line_costs_only_itself_wherever_it_is(read):
    good = lines(RECORDS[0])
    bad = '{"text": "cut\n[1]\n\n{"id": 5, "text": " "}\n{"text": "a"}, {"text": "b"}\n'
    reading = read("a.jsonl", good * 2000 + bad + good * 2000)
    assert [document.row for document in reading.documents] == [*range(1, 2001), *range(2006, 4006)]
    assert [reason[:17] for reason in reading.reasons] == [
        "row 2001: not JSO",
        "row 2002: not a J",
        "row 2004: no text",
        "row 2005: not JSO",
    ]


def test_a_record_with_only_a_title_is_kept(read):
    document = read("a.jsonl", lines({"_id": 1, "title": "Roots", "text": None})).document
    assert (document.id, document.title, document.text) == ("1", "Roots", "")


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.sampled_from("a \0é\ud83d\n")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)


@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(["id", "title", "x"], JSON_VALUES)), min_size=2)
)
def test_whatever_a_record_holds_can_be_stored(records):
    records = [record | {"text": "word\0\ud83d"} for record in records]
    stream = io.BytesIO(lines(*records).encode())
    for items in (read_stream(stream, DEFAULTS), read_objects(records, DEFAULTS)):
        documents = [item for item in items if isinstance(item, Document)]
        assert len(documents) == len(records)
        for document in documents:
            assert document.id
            assert b"\0" not in (document.id + document.title + document.text).encode()
            assert orjson.loads(orjson.dumps(document.fields)).keys() == document.fields.keys()


def test_stray_data_in_a_folder_does_not_flood_the_index(read):
    package = {"name": "pad", "version": "1.0.0", "description": "Pads a string on the left"}
    document = read("package.json", json.dumps(package), named=False).document
    assert document == Document("", "Pads a string on the left", "pad", {"version": "1.0.0"})
    lock = {"packages": {f"p{n}": {"version": "1.0", "hash": "sha-3f"} for n in range(99)}}
    assert "no prose" in read("lock.json", json.dumps(lock), named=False).reason
    assert "no prose" in read("a.csv", "name,x\nsetosa,1\nrosa,2\n", named=False).reason
    assert "a list of values" in read("words.json", '["a", "b"]', named=False).reason
    assert [document.title for document in read("a.csv").documents] == ["setosa", "rosa"]


def test_records_are_read_only_as_they_are_needed():
    endless = ({"id": number, "text": "word"} for number in itertools.count())
    *_, last = itertools.islice(read_objects(endless, DEFAULTS), 1502)
    assert last.id == "1500"


def test_a_database_with_several_tables_needs_a_table_or_a_query(read, tmp_path):
    make_database(tmp_path / "a.db", "new", "old")
    before = (tmp_path / "a.db").read_bytes()
    for options in ({}, {"table": "nope"}):
        with pytest.raises(SourceError, match="--table one of: new, old"):
            read("a.db", **options)
    assert read("a.db", table="old").documents == DOCUMENTS
    assert read("a.db", query="SELECT id, text FROM new WHERE cost = 4").document.id == "008"
    for query in ("DELETE FROM new", "SELEC", f"VACUUM INTO '{tmp_path}/copy.db'"):
        with pytest.raises(SourceError, match="The query failed"):
            read("a.db", query=query)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_an_index_is_never_a_source(read, tmp_path):
    make_database(tmp_path / "a.db", "documents", application_id=0x4C534931)
    assert read("a.db").reason == "an lsi index, not a source"


def test_python_values_become_json(sort_out):
    frame = pd.DataFrame(
        {
            "text": ["one", "two"],
            "when": pd.to_datetime(["2024-03-01 10:00", None]),
            "day": [datetime.date(2024, 3, 1), None],
            "count": pd.array([1, None], dtype="Int64"),
            7: [np.arange(2), np.nan],
        }
    )
    first, second = sort_out(read_objects(frame, DEFAULTS)).documents
    expected = {"when": "2024-03-01T10:00:00", "day": "2024-03-01", "count": 1, "7": [0, 1]}
    assert (first.fields, second.fields) == (expected, dict.fromkeys(expected))


def test_strings_get_ids_and_other_objects_are_refused(sort_out):
    reading = sort_out(read_objects(["one", "", None, Document("", "two")], DEFAULTS))
    assert len({document.id for document in reading.documents} - {""}) == 2
    assert reading.reasons == ["row 2: no text", "row 3: no text"]
    with pytest.raises(UsageError, match="Item 2 is of type int"):
        list(read_objects(["one", 5], DEFAULTS))


@pytest.mark.parametrize(
    ("content", "options", "texts"),
    [
        ("id;text\n1;one, two\n2;three\n", {}, ["one, two", "three"]),
        ("text\none\n", {"text": ("text",)}, ["one"]),
        ("Dear Ada, hello\nYours, Bob\n", {}, ["Dear Ada, hello\nYours, Bob\n"]),
        ("[1] A reference\n", {}, ["[1] A reference\n"]),
        ("a,b\nc,d\n", {"lines": True}, ["a,b", "c,d"]),
        ('{"text": "one"}\n', {}, ["one"]),
        ("word\n" * 300_000, {}, ["word\n" * 300_000]),
    ],
    ids=["table", "column", "letter", "bracket", "lines", "object", "long"],
)
def test_standard_input_is_known_by_its_content(sort_out, content, options, texts):
    stream = io.BytesIO(content.encode())
    documents = sort_out(read_stream(stream, ReadOptions(**options))).documents
    assert [document.text for document in documents] == texts
    assert all(document.id for document in documents)
    assert not stream.closed


LONG = [2**64, 2**64 + 1, -(2**63) - 1, -(2**63) - 2, 10**40 + 1]


@pytest.mark.parametrize(
    "save",
    [
        lambda records: lines(*records),
        lambda records: lines(*records).encode("utf-16"),
        lambda records: json.dumps(records, indent="\t"),
        lambda records: json.dumps({"data": records}, separators=(",", ":")),
    ],
    ids=["lines", "utf-16", "list", "envelope"],
)
@pytest.mark.parametrize("number", LONG)
def test_integers_beyond_64_bits_keep_their_digits(read, save, number):
    fields = {"most": 2**64 - 1, "least": -(2**63), "share": 0.5}
    records = [{"id": number, "text": "fire"}, {"id": 7, "text": "disk", "of": [number], **fields}]
    first, second = read("a.json", save(records)).documents
    assert (first.id, second.id) == (str(number), "7")
    assert second.fields == {"of": [str(number)], **fields}


def test_an_integer_too_long_for_python_keeps_its_digits(read):
    digits = "7" * 5000
    assert read("a.jsonl", f'{{"text": "fire", "n": {digits}}}').document.fields == {"n": digits}


def test_only_the_line_with_a_long_integer_is_parsed_slowly(read):
    usual = {"text": "fire", "post": 2**63 - 1, "code": "1" * 30, "share": 0.00012345678901234567}
    content = lines(*[usual] * 2000)
    with (
        patch.object(orjson, "loads", wraps=orjson.loads) as fast,
        patch.object(json, "loads", wraps=json.loads) as slow,
    ):
        assert len(read("a.jsonl", content).documents) == 2000
        assert slow.call_count == 0
        assert fast.call_count <= len(content) // BLOCK_BYTES + 1
        read("a.jsonl", content + lines({"id": 2**64, "text": "disk"}) + content)
        assert slow.call_count == 1
