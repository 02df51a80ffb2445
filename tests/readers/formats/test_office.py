import gzip
import io
import zipfile
from pathlib import Path

import docx
import odfdo
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import PROG_ID

from lsi.readers.formats.office import rtf
from lsi.readers.formats.office.outline import OfficeOutline
from lsi.readers.registry import is_slow
from lsi.readers.source import File

FIXTURES = Path(__file__).parents[2] / "fixtures" / "office"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
REPORTS = [f"report.{suffix}" for suffix in ("doc.gz", "docx", "fodt", "odt", "rtf")]
TALKS = [f"talk.{suffix}" for suffix in ("fodp", "odp", "ppt.gz", "pptx")]


def saved(file):
    file.save(data := io.BytesIO())
    return data.getvalue()


def word_file(markup, *parts):
    """A document whose body is `markup`, where {0} is the id of the first (kind, name, data)."""
    file = docx.Document()
    ids = [
        file.part.relate_to(Part(PackURI(f"/word/{name}"), "a/b", data), f"{RELATIONS}/{kind}")
        for kind, name, data in parts
    ]
    body = f"<w:body {nsdecls('w', 'r', 'm', 'dgm')}>{markup.format(*ids)}</w:body>"
    file.element.body[:0] = parse_xml(body)
    return saved(file)


def rtf_text(markup):
    rtf.add_content(markup.encode("latin-1"), outline := OfficeOutline())
    return outline.text


@pytest.mark.parametrize("name", REPORTS)
def test_every_format_of_a_report_gives_all_that_is_on_its_pages(read, name):
    reading = read(FIXTURES / name)
    text = " ".join(reading.document.text.split())
    for seen in (
        "The radiator leaks often.",
        "Grüße aus Köln, привет, 東京, 𝄞 and left right.",
        "See the catalogue first.",
        "gasket piston thermostat by Smith 12 Before after",
        *("Letterhead above", "Imprint below", "Boxed warning"),
        *("Footnote on copper", "Endnote on brass", "Comment on prices"),
    ):
        assert text.count(seen) == 1, seen
    assert not any(unseen in text for unseen in ("struck", "HYPERLINK", "Bob"))
    assert (reading.document.title, reading.document.fields) == ("Garage report", {"author": "Ada"})
    assert reading.place_of("radiator")[1:5] == ("Cooling", 0, 0, 1)
    assert reading.place_of("Boxed")[1:5] == ("Parts", 0, 0, 2)


@pytest.mark.parametrize("name", REPORTS[1:])
def test_notes_stay_under_their_heading_and_ruby_out_of_the_line(read, name):
    reading = read(FIXTURES / name)
    assert reading.place_of("copper").heading == reading.place_of("prices").heading == "Cooling"
    assert "Visit 京都府\n\nきょうと" in reading.document.text


@pytest.mark.parametrize("name", TALKS)
def test_every_format_of_a_talk_gives_all_that_is_on_its_slides(read, name):
    reading = read(FIXTURES / name)
    first = "Cooling The radiator leaks Grüße, привет, 東京 Speak of copper Imprint below"
    pages = {
        1: f"{first} Motto of the firm",
        3: "Parts Boxed warning gasket piston Comment on prices",
    }
    text, sections = reading.document.text, reading.document.sections
    assert [(section.page, section.heading) for section in sections] == [
        (1, "Cooling"),
        (3, "Parts"),
    ]
    assert sorted(text[: sections[1].start].split()) == sorted(pages[1].split())
    assert sorted(text[sections[1].start :].split()) == sorted(pages[3].split())
    assert (reading.document.title, reading.document.fields) == ("Garage talk", {"author": "Ada"})


@pytest.mark.parametrize("name", REPORTS + TALKS)
def test_a_hit_names_its_heading_or_slide(run, name):
    Path(name).write_bytes((FIXTURES / name).read_bytes())
    run("index", name)
    place = "§ Parts" if name in REPORTS else "page 3 § Parts"
    assert run("search", "gasket", "--json").json["hits"][0]["location"] == f"{name} {place}"


RAISED = "<w:r><w:rPr><w:vertAlign w:val='superscript'/></w:rPr><w:t>{}</w:t></w:r>".format
PLAIN = "<w:r><w:t>{}</w:t></w:r>".format


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<w:r><w:t>left</w:t><w:ptab/><w:t>right</w:t></w:r>", "left right"),
        (PLAIN("Smith") + RAISED(1) + RAISED(2) + PLAIN("and"), "Smith 12 and"),
        (PLAIN("Smith") + RAISED("a") + PLAIN(", 21") + RAISED("st"), "Smith a, 21st"),
        (PLAIN("one") + "<w:r><w:footnoteReference w:id='9'/></w:r>" + PLAIN("two"), "one two"),
        (f"<w:sdt><w:sdtContent>{PLAIN('chosen')}</w:sdtContent></w:sdt>", "chosen"),
        (f"<w:moveFrom>{PLAIN('old')}</w:moveFrom><w:ins>{PLAIN('new')}</w:ins>", "new"),
        (
            "<w:r><w:fldChar><w:ffData><w:ddList><w:result w:val='1'/><w:listEntry w:val='no'/>"
            "<w:listEntry w:val='yes'/></w:ddList></w:ffData></w:fldChar></w:r>",
            "yes",
        ),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>mass</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>volume</m:t></m:r></m:den></m:f></m:oMath>",
            "mass volume",
        ),
    ],
)
def test_a_word_paragraph_reads_as_it_is_shown(read, markup, text):
    assert read("a.docx", word_file(f"<w:p>{markup}</w:p>")).document.text.split() == text.split()


def test_a_style_based_on_a_heading_makes_headings(read):
    file = docx.Document()
    file.styles.add_style("Annex", 1).base_style = file.styles["Heading 3"]
    file.add_paragraph("Prices", "Annex")
    file.add_paragraph("gasket")
    assert read("a.docx", saved(file)).place_of("gasket")[1:5] == ("Prices", 0, 0, 3)


@pytest.mark.parametrize(
    "chunk",
    [
        b"<html><p>caf&eacute;</p></html>",
        b"MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n"
        b"Content-Transfer-Encoding: quoted-printable\n\n<p>caf=C3=A9</p>",
        rb"{\rtf1 caf\'e9}",
        "café".encode(),
        b"<?xml version='1.0'?><w:wordDocument xmlns:w='w'><w:p><w:r><w:t>caf&#233;</w:t>"
        b"</w:r></w:p></w:wordDocument>",
        word_file(f"<w:p>{PLAIN('café')}</w:p>"),
    ],
    ids=["html", "mht", "rtf", "text", "xml", "docx"],
)
def test_other_formats_are_read_inside_a_word_file_or_under_its_name(read, chunk):
    markup = f"<w:p>{PLAIN('before')}</w:p><w:altChunk r:id='{{0}}'/><w:p>{PLAIN('after')}</w:p>"
    file = word_file(markup, ("aFChunk", "chunk.bin", chunk))
    assert read("a.docx", file).document.text == "before\n\ncafé\n\nafter"
    assert read("a.doc", chunk).document.text == "café"


def test_smartart_is_read_and_a_damaged_part_costs_only_itself(read):
    markup = (
        f"<w:p>{PLAIN('Staff')}<w:r><w:drawing><dgm:relIds r:dm='{{0}}'/></w:drawing></w:r></w:p>"
    )
    point = "<pt><t><p><r><t>{}</t></r></p></t></pt>".format
    data = f"<dataModel><ptLst>{point('Chair')}{point('Clerk')}</ptLst></dataModel>".encode()
    whole = read("a.docx", word_file(markup, ("diagramData", "data.xml", data)))
    assert whole.document.text == "Staff\n\nChair\nClerk"
    cut = read("b.docx", word_file(markup, ("diagramData", "data.xml", data[:30])))
    assert [document.text for document in cut.documents] == ["Staff"]
    assert cut.reasons == ["an object in word/document.xml: missing or damaged"]


def test_a_chart_gives_its_title_series_and_categories(read):
    file = pptx.Presentation()
    data = CategoryChartData()
    data.categories = ["peach", "plum"]
    data.add_series("harvest", (71, 72))
    shapes = file.slides.add_slide(file.slide_layouts[6]).shapes
    chart = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, data).chart
    chart.chart_title.text_frame.text = "Fruit"
    assert read("a.pptx", saved(file)).document.text == "Fruit\nharvest\npeach\nplum"
    chart.plots[0].has_data_labels = True
    assert read("a.pptx", saved(file)).document.text.endswith("plum\n71\n72")


def test_an_embedded_file_is_a_document_of_its_own(read):
    file = pptx.Presentation()
    shapes = file.slides.add_slide(file.slide_layouts[5]).shapes
    shapes.title.text = "Annexes"
    report = gzip.decompress((FIXTURES / "report.doc.gz").read_bytes())
    shapes.add_ole_object(io.BytesIO(word_file(f"<w:p>{PLAIN('quote')}</w:p>")), PROG_ID.DOCX, 0, 0)
    shapes.add_ole_object(io.BytesIO(report), "Word.Document.8", 0, 0, 9, 9)
    found = {d.sections[0].part: d.text[:7] for d in read("a.pptx", saved(file)).documents}
    assert found == {
        "": "Annexes",
        "Microsoft_Word_Document1.docx": "quote",
        "oleObject1.doc": "Cooling",
    }
    wrapped = rb"{\rtf1 See{\object{\*\objdata 0105%s}}}" % report.hex().encode()
    assert [d.text[:7] for d in read("a.rtf", wrapped).documents] == ["See", "Cooling"]


def test_an_opendocument_chart_is_read_where_it_stands(read):
    file = odfdo.Document("presentation")
    file.body.clear()
    frame = '<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>'
    for markup in "", frame:
        file.body.append(odfdo.Element.from_tag(f"<draw:page>{markup}</draw:page>"))
    with zipfile.ZipFile(data := io.BytesIO(saved(file)), "a") as package:
        package.writestr("Object 1/content.xml", "<chart><title><p>Fruit</p></title></chart>")
    assert read("a.odp", data.getvalue()).place_of("Fruit").page == 2


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (r"{\rtf1\ansicpg1251 \'ec\'e8\'f0}", "мир"),
        (r"{\rtf1\ansicpg1251{\fonttbl{\f0\fcharset0 A;}}caf\'e9}", "café"),
        (r"{\rtf1{\info{\upr{\keywords a}{\*\ud{\keywords a}}}}one{\super\chftn}two}", "one two"),
        ("{\\rtf1 café 東京}".encode().decode("latin-1"), "café 東京"),
        ("{\\rtf1 café}", "café"),
        (r"{\rtf1\mac caf\'8e}", "café"),
        (r"{\rtf1{\fonttbl\f0\fcharset0 A;\f1\fcharset238 B;}{\f1\'e8}\'e8}", "čè"),
        ("{\\rtf1\\deff1{\\fonttbl{\\f1\\fcharset128 A;}}\\'93\r\n\\'8c\\'95\\\\}", "東表"),
        (r"{\rtf1\uc2\u26481\'93\'8cx{\uc0\u233}\u233??e}", "東xéée"),
        (r"{\rtf1{\upr{?}{\*\ud{\u269?}}}aj}", "čaj"),
        (r"{\rtf1 a{\pict\bin3 }{\}b{\*\unknown{c}d}\{\-e\_f\~g}", "ab{e-f g"),
        (r"{\rtf1{\object{\*\objdata 01ff}{\result shown}}}trailer", "shown"),
        ("{\\rtf1 one\\\ntwo\\line three}", "one\n\ntwo\nthree"),
    ],
)
def test_rtf_is_decoded_as_its_specification_says(markup, text):
    assert rtf_text(markup) == text


@settings(derandomize=True, max_examples=50)
@given(st.text(st.characters(categories=["L", "N", "P"]), min_size=1))
def test_any_text_survives_rtf_escapes(text):
    units = memoryview(text.encode("utf-16-le")).cast("h")
    assert rtf_text("{\\rtf1 " + "".join(f"\\u{unit}?" for unit in units) + "}") == text


def test_an_rtf_file_that_is_cut_off_says_so(read):
    reading = read("a.rtf", rb"{\rtf1 the {\b start")
    assert reading.documents[0].text == "the start"
    assert reading.reasons == ["the end: missing or damaged"]


def test_word_gives_headings_runs_and_tables_in_order(read, tmp_path):
    file = docx.Document()
    file.core_properties.author = "Ada"
    file.add_heading("Cars", 0)
    file.add_paragraph("radi").add_run("ator\tleaks").bold = True
    file.add_heading("Parts", 2)
    file.add_table(1, 2).cell(0, 1).text = "gasket"
    file.sections[0].footer.paragraphs[0].text = "Confidential"
    file.save(tmp_path / "a.docx")
    reading = read("a.docx")
    assert reading.document.text == "Cars\n\nradiator leaks\n\nParts\n\ngasket\n\nConfidential"
    assert (reading.document.title, reading.document.fields) == ("Cars", {"author": "Ada"})
    assert reading.place_of("gasket")[1:5] == ("Parts", 0, 0, 2)
    assert reading.place_of("Confidential").heading == ""


def test_slides_are_pages_in_the_order_shown_with_their_notes(read, tmp_path):
    file = pptx.Presentation()
    first, _, last = (file.slides.add_slide(file.slide_layouts[1]) for _ in range(3))
    first.shapes.title.text = "Cooling"
    first.placeholders[1].text = "radiator"
    first.notes_slide.notes_text_frame.text = "gasket"
    last.shapes.title.text = "Cars"
    last.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "piston"
    order = file.element.sldIdLst
    order[:] = reversed(order)
    file.save(tmp_path / "a.pptx")
    reading = read("a.pptx")
    assert reading.document.title == "Cars"
    assert reading.place_of("piston")[1:4] == ("Cars", 1, 0)
    assert reading.place_of("radiator")[1:4] == reading.place_of("gasket")[1:4] == ("Cooling", 3, 0)


def test_opendocument_gives_headings_lists_and_footnotes(read, tmp_path):
    file = odfdo.Document("text")
    file.body.clear()
    paragraph = odfdo.Paragraph("the radiator\tleaks")
    paragraph.insert_note(after="leaks", note_id="n", citation="1", body="often")
    for element in (odfdo.Header(1, "Cars"), paragraph, odfdo.Header(2, "Parts")):
        file.body.append(element)
    file.body.append(odfdo.List(["gasket"]))
    file.save(tmp_path / "a.odt")
    reading = read("a.odt")
    assert " ".join(reading.document.text.split()) == "Cars the radiator leaks often Parts gasket"
    assert (reading.document.title, reading.place_of("gasket").heading) == ("Cars", "Parts")


@pytest.mark.parametrize("suffix", ["docx", "pptx", "odt", "epub", "xlsx", "parquet", "db"])
def test_a_damaged_file_gives_one_reason(read, suffix):
    assert read(f"a.{suffix}", b"PK\3\4 cut off" * 99).reason.startswith("damaged")


def test_a_locked_word_file_says_so(read):
    # A locked package is a compound file, with the package as one of its streams.
    names = (name.encode("utf-16-le") for name in ("PowerPoint Document", "EncryptedPackage\0\0\0"))
    locked = gzip.decompress((FIXTURES / "talk.ppt.gz").read_bytes())
    start = locked.rindex(next(names))
    locked = locked[:start] + next(names).ljust(64, b"\0") + b"\x22\0" + locked[start + 66 :]
    assert read("a.docx", locked).reason == "locked with a password"


def test_only_costly_formats_are_slow():
    names = ["a.PDF", "a.pdf.gz", "a.docx", "a.txt", "a.jsonl", "a"]
    assert [is_slow(File(name, 0, 0)) for name in names] == [True] * 3 + [False] * 3
