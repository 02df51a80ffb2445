import gzip
import io

import docx
import odfdo
import pptx
import pytest
from reportlab.pdfgen.canvas import Canvas

from lsi.readers import File, is_slow


def pdf(*pages, title="untitled", bookmarks=None, **options):
    """Each page is a list of columns, and each column a string of lines."""
    canvas = Canvas(data := io.BytesIO(), **options)
    canvas.setTitle(title)
    for number, columns in enumerate(pages, 1):
        for place, column in enumerate(columns):
            text = canvas.beginText(50 + 270 * place, 780)
            text.textLines(column)
            canvas.drawText(text)
        if heading := (bookmarks or {}).get(number):
            canvas.bookmarkPage(heading)
            canvas.addOutlineEntry(heading, heading)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def test_a_word_in_a_long_pdf_is_on_its_page_after_blank_ones(read):
    pages = [["filler"] if number % 2 else [] for number in range(1, 301)]
    pages[40] = ["the radiator leaks"]
    reading = read("a.pdf", pdf(*pages, title="Cars", bookmarks={1: "Start", 39: "Cooling"}))
    assert reading.place_of("radiator")[1:4] == ("Cooling", 41, 0)
    assert reading.document.title == "Cars"


def test_words_are_rejoined_across_line_ends_in_each_column(read):
    columns = [
        "the old radi-\nator is a well-\nknown case",
        "a well-known thermo-\nstat in Baden-\nBaden",
    ]
    words = read("a.pdf.gz", gzip.compress(pdf(columns))).document.text.split()
    expected = "the old radiator is a well-known case a well-known thermostat in Baden-Baden"
    assert " ".join(words) == expected


def test_running_headers_and_footers_are_kept_once(read):
    pages = [[f"Annual report\nword{n}\nPage {n} of 5"] for n in range(1, 6)]
    text = read("a.pdf", pdf(*pages)).document.text
    assert text == "Annual report\nword1\nPage 1 of 5\n\nword2\n\nword3\n\nword4\n\nword5"


def test_first_lines_that_differ_in_a_code_are_not_headers(read):
    text = read(
        "a.pdf", pdf(*([f"Invoice {n}\nsome\nwords"] for n in range(2041, 2046)))
    ).document.text
    assert text.count("Invoice") == 5


@pytest.mark.parametrize("title", ["untitled", "Microsoft Word - a.doc", "paper.dvi", "Slide 1"])
def test_junk_titles_are_ignored(read, title):
    assert read("a.pdf", pdf(["words"], title=title)).document.title == ""


def test_a_pdf_that_cannot_be_read_says_why(read):
    assert "needs OCR" in read("scan.pdf", pdf([], [])).reason
    assert read("locked.pdf", pdf(["words"], encrypt="secret")).reason == "locked with a password"
    assert "cut off" in read("cut.pdf", pdf(["words"])[:300]).reason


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
    assert reading.document.text == "Cars\n\nradiator leaks\n\nParts\n\ngasket"
    assert (reading.document.title, reading.document.fields) == ("Cars", {"author": "Ada"})
    assert reading.place_of("gasket").heading == "Parts"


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
    assert "password" in read("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)).reason


def test_only_costly_formats_are_slow():
    names = ["a.PDF", "a.pdf.gz", "a.docx", "a.txt", "a.jsonl", "a"]
    assert [is_slow(File(name, 0, 0)) for name in names] == [True] * 3 + [False] * 3
