import gzip
import io

import pytest
from reportlab.pdfgen.canvas import Canvas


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
