import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from openpyxl.comments import Comment

from lsi.errors import SourceError
from lsi.pca import Table

HEADER = ["Ticket ID", "Subject", "Description", "Status"]
ROWS = [
    ["007", "Café", 'It says "no disk", and then; it stops', "open"],
    ["008", "Müller’s fire", "The printer smokes\nevery day", "closed"],
]


def table(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


SAVINGS = {
    "plain.csv": (table([HEADER, *ROWS]), 2),
    "semicolons.csv": (table([HEADER, *ROWS], "cp1252", delimiter=";"), 2),
    "unicode.tsv": (table([HEADER, *ROWS], "utf-16", delimiter="\t"), 2),
    "quoted.csv": (table([HEADER, *ROWS], "utf-8-sig", quoting=csv.QUOTE_ALL), 2),
    "old mac.csv": (table([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL), 2),
    "hint.csv": (b"sep=|\n" + table([HEADER, *ROWS], delimiter="|"), 2),
    "capitals.csv": (table([[f" {name.upper()} " for name in HEADER], *ROWS]), 2),
    "gaps.csv": (table([[], HEADER, [""] * 4, ROWS[0], [], HEADER, ROWS[1], []]), 4),
    "titled.csv": (table([["Report"], ["Made", "today", "", ""], [], HEADER, *ROWS]), 5),
    "grouped.csv": (table([["What", "", "", "How"], HEADER, *ROWS]), 3),
    "titled.xlsx": (workbook(Tickets=[[], ["Report"], [], HEADER, *ROWS], Empty=[]), 5),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_a_table_gives_the_same_records_however_it_was_saved(read, name):
    content, first_row = SAVINGS[name]
    reading = read(name, content)
    assert [[d.id, d.title, d.text, *d.fields.values()] for d in reading.documents] == ROWS
    assert (reading.documents[0].row, reading.reasons) == (first_row, [])


def test_a_bad_row_costs_only_itself(read):
    reading = read("a.csv", 'id,text\n1,"never closed\n2,fine\n3,too,many\n4,"also, fine"\n5,\n')
    assert [(d.id, d.row) for d in reading.documents] == [("2", 3), ("4", 5)]
    assert reading.reasons == [
        "row 2: a quote is never closed",
        "row 4: 3 cells under a header of 2",
        "row 6: no text in text",
    ]


def test_quotes_in_tsv_may_be_mere_text(read):
    documents = read("a.tsv", 'id\ttext\n1\t"Yes" he said\n2\t"Open\n3\tend\n').documents
    assert [document.text for document in documents] == ['"Yes" he said', '"Open', "end"]


def test_a_long_cell_and_repeated_names_lose_nothing(read):
    document = read("a.csv", f"text,tag,tag,\n{'word ' * 50_000},a,b,c\n").document
    assert len(document.text.split()) == 50_000
    assert document.fields == {"tag": "a", "tag 3": "b", "column 4": "c"}


def test_a_table_without_a_header_keeps_its_first_row(read):
    documents = read("a.tsv", "1\tthe first of them\n2\tthe second of them\n").documents
    assert [document.text for document in documents] == ["the first of them", "the second of them"]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (["1.234,50", "3,5", "n/a"], ["1234.50", "3.5", "n/a"]),
        (["$1,234.50", "(7)", "1,000"], ["1234.50", "-7", "1000"]),
        (["1 234", "−5", "１２"], ["1234", "-5", "12"]),
        (["007", "1.10", "1e3"], ["007", "1.10", "1e3"]),
        (["13/02/2024", "01/03/24", ""], ["2024-02-13", "2024-03-01", ""]),
        (
            ["2/13/2024 1:05 PM", "1/3/2024 12:00 AM"],
            ["2024-02-13T13:05:00", "2024-01-03T00:00:00"],
        ),
        (["01.02.2024", "5 Mar 2024", "March 6, 2024"], ["2024-02-01", "2024-03-05", "2024-03-06"]),
        (["1.2.10", "10.0.0.1", "555-0100"], ["1.2.10", "10.0.0.1", "555-0100"]),
    ],
)
def test_local_numbers_and_dates_are_respelt_for_filters(read, typed, stored):
    documents = read("a.csv", table([["text", "x"], *(["word", cell] for cell in typed)])).documents
    assert [document.fields["x"] for document in documents] == stored


@pytest.mark.parametrize(
    ("cell", "readings"), [("01/02/2024", "2024-02-01 or 2024-01-02"), ("1,234", "1234 or 1.234")]
)
def test_an_ambiguous_column_is_kept_as_typed_with_a_note(read, cell, readings):
    reading = read("a.csv", table([["text", "x"], ["word", cell]]))
    assert reading.document.fields == {"x": cell}
    assert f"{cell} may be {readings}" in reading.notes[-1]


def test_each_sheet_is_a_table_of_its_own(read):
    content = workbook(
        New=[["id", "text", "due"], [7, "radiator", datetime.datetime(2024, 3, 1)]],
        Sums=[["a", "b"], [1, 2]],
    )
    reading = read("a.xlsx", content)
    [document] = reading.documents
    assert (document.id, document.row, document.sections[0].heading) == ("7", 2, "New")
    assert document.fields == {"sheet": "New", "due": "2024-03-01"}
    assert reading.reasons == ["sheet Sums: no field holds words: choose among a, b with --text"]
    assert read("a.xlsx", table="New").document.fields == {"due": "2024-03-01"}
    with pytest.raises(SourceError, match="Its sheets: New, Sums"):
        read("a.xlsx", table="Old")


def test_a_table_of_numbers_has_its_header_and_numbered_rows(tmp_path):
    (tmp_path / "a.csv").write_text("Lengths\nname;cm;note\n\nrose;1,5;red\niris;2;\n")
    rows = [["Lengths"], ["name", "cm", "note"], [], ["rose", 1.5, "red"], ["iris", 2]]
    (tmp_path / "a.xlsx").write_bytes(workbook(Sheet=rows))
    for found in Table.read(tmp_path / "a.csv"), Table.read(tmp_path / "a.xlsx"):
        assert (found.columns, found.lines, found.numbers.tolist()) == (
            ["cm"],
            [4, 5],
            [[1.5], [2]],
        )
        assert found.labels == {"name": ["rose", "iris"], "note": ["red", ""]}


def test_a_table_of_numbers_names_a_bad_row(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n3,4,5\n6,7\n")
    with pytest.raises(SourceError, match="row 3: 3 cells under a header of 2"):
        Table.read(tmp_path / "a.csv")


def test_the_limit_on_a_cell_is_left_as_it_was(read):
    before = csv.field_size_limit()
    assert len(read("a.csv", "text\n" + "x" * 2 * before).document.text) == 2 * before
    assert csv.field_size_limit() == before


@pytest.mark.parametrize(
    "lines",
    [
        ["It jams", "Nobody can log in, and it is slow", "Fine", "Cold food, but kind staff"],
        ["Slow to start, but sound", "Nice to hold, if heavy"],
        ["It jams", "It cost 1,200 pounds", "Good; not great", "Fine"],
        ["It jams"] * 300 + ["Late, but here"],
    ],
)
def test_punctuation_in_a_single_column_parts_nothing(read, lines):
    reading = read("a.csv", "\n".join(["comment", *lines]))
    assert ([document.text for document in reading.documents], reading.reasons) == (lines, [])


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        ("Jam,The printer on the second floor jams", "Dead,The monitor stays black after lunch", 2),
        ("T-1001,Paper jams again", "T-1002,Screen stays black", 2),
        ("Paper jams again,open", "Screen stays black,open", 2),
        ("Name,Tell us what went wrong", "Ada,The monitor stays black after lunch", 1),
        ("Who,What did you think of it?", "Ada,It was rather too long", 1),
        ("Score,Reasons for the score given", "7,It was rather too long", 1),
    ],
)
def test_a_first_row_like_the_others_is_no_header(read, first, second, rows):
    assert len(read("a.csv", f"{first}\n{second}\n").documents) == rows


def test_a_late_cell_under_no_name_is_kept(read):
    documents = read("a.csv", "text,\n" + "word,\n" * 100 + "word,late\n").documents
    assert (documents[0].fields, documents[-1].fields) == ({}, {"column 2": "late"})


def test_a_workbooks_own_numbers_are_never_respelt(read):
    content = workbook(A=[["text", "x", "y"], ["word", 1.234, "2,5"], ["word", "3,5", "1.200"]])
    fields = [document.fields for document in read("a.xlsx", content).documents]
    assert fields == [{"x": "1.234", "y": "2.5"}, {"x": "3.5", "y": "1200"}]


def test_a_workbooks_caption_remarks_and_comments_are_found(run, read, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Gutter budget"],
        ["All of these prices were agreed with the roofer"],
        HEADER,
        *ROWS,
    ):
        book.active.append(row)
    book.active["B5"].comment = Comment("Ask the insurer", "Ada")
    book.active["H9"].comment = Comment("Scaffolding comes on Monday", "Ada")
    book.save(tmp_path / "a.xlsx")
    run("index", "a.xlsx")
    for word, row in ("insurer", 5), ("roofer", 2), ("scaffolding", 2):
        hit = run("search", word, "--json").json["hits"][0]
        assert hit["location"] == f"a.xlsx row {row}"
    assert {d.sections[0].heading for d in read("a.xlsx").documents} == {"Gutter budget"}


def test_a_locked_workbook_is_named_so(read):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("content.xml", b"\x93\x01\xfe")
        file.writestr(
            "META-INF/manifest.xml",
            '<manifest:manifest xmlns:manifest="urn:m"><manifest:file-entry>'
            "<manifest:encryption-data/></manifest:file-entry></manifest:manifest>",
        )
    assert read("a.ods", data.getvalue()).reason == "locked with a password"
