"""Exports that are named `.xls` or `.doc`, and are something else."""

import pytest

from lsi.pca import Table

PAGE = """<html><head><meta charset="koi8-r"><title>Open tickets</title></head><body>
<nav><a href="/">Home</a></nav><table><tr><td>007</td><td>Принтер дымит</td></tr></table>"""
TSV = "id\tsubject\tdescription\n007\tCafé\tThe printer smokes\n008\tDisk\tIt will not start\n"
XML = """<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet><Table><Row><Cell><Data>The printer smokes</Data></Cell></Row></Table></Worksheet>
</Workbook>"""
EXPORTS = {
    "page.html": PAGE.encode("koi8-r"),
    "fragment.html": "\ufeff\r\n<table><tr><td>The printer smokes</td></tr></table>",
    "plain.tsv": TSV,
    "wide.tsv": TSV.encode("utf-16"),
    "padded.tsv": TSV.replace("smokes", "smokes\0"),
    "semicolons.csv": TSV.replace("\t", ";"),
    "sheet.xml": XML,
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("suffix", ["xls", "DOC"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reads_as_it_does_under_its_true_suffix(read, name, suffix, named):
    true, found = (read(n, EXPORTS[name], named=named) for n in (name, f"export.{suffix}"))
    assert true.documents
    assert (found.documents, found.reasons) == (true.documents, [])


def test_a_web_archive_is_read_under_a_workbooks_name(read):
    archive = "MIME-Version: 1.0\nContent-Type: text/html\n\n<table><td>The printer smokes</table>"
    assert read("a.xls", archive).document.text == "The printer smokes"


def test_a_misnamed_table_of_passwords_is_withheld(read):
    logins = "site\tnotes\tpassword\nbank\tthe account at our bank\thunter\n"
    assert "password column" in read("a.xls", logins, named=False).reason


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>Site</th><th> Password </th></tr><tr><td>bank</td><td>hunter</td></tr>",
        XML.replace("The printer smokes", "password"),
    ],
)
def test_passwords_in_a_workbook_of_markup_are_withheld(read, markup):
    assert "password column" in read("a.xls", markup, named=False).reason


@pytest.mark.parametrize("content", [bytes(4096), bytes(range(256)) * 8, b"PK\3\4 cut short"])
def test_a_damaged_workbook_is_not_taken_for_text(read, content):
    assert read("a.xls", content).reason.startswith("damaged")


def test_pca_reads_a_misnamed_table(tmp_path):
    (tmp_path / "a.xls").write_text("width\theight\n1\t5\n3\t4\n")
    assert Table.read(tmp_path / "a.xls").numbers.tolist() == [[1, 5], [3, 4]]
