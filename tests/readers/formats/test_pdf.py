import gzip
import io
from pathlib import Path

import matplotlib
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

PROSE = "The radiator of the old car leaks at its lower seam, and has done so since the winter."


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


def drawn(*pages, title="untitled"):
    """Each page is a function that draws it."""
    canvas = Canvas(data := io.BytesIO(), pageCompression=0)
    canvas.setTitle(title)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def typeset(*lines):
    """A page of lines, each a text or (text, size) or (text, size, font)."""

    def draw(canvas):
        for number, line in enumerate(lines):
            text, size, font = (
                (*line, "Helvetica")[:3] if isinstance(line, tuple) else (line, 10, "Helvetica")
            )
            canvas.setFont(font, size)
            canvas.drawString(50, 740 - 24 * number, text)

    return draw


def picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)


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


def test_a_journals_alternating_headers_stay_out_of_the_text(read):
    def page(number):
        def draw(canvas):
            typeset(*(f"{PROSE} {number}x{line}" for line in range(12)))(canvas)
            header = f"Old car radiator {number}" if number % 2 else f"{number} Winter leaks"
            canvas.drawString(50, 810, header)
            canvas.drawString(50, 30, "The lower seam")

        return draw

    first = typeset(PROSE, "second", "third")
    text = read("a.pdf", drawn(first, *map(page, range(812, 816)))).document.text
    assert not any(header in text for header in ("Old car", "Winter", "The lower"))
    assert text.count(PROSE) == 49


@pytest.mark.parametrize(
    "declared", ["", "Proceedings Template - WORD", "An earlier paper of ours"]
)
def test_the_printed_title_replaces_a_missing_or_wrong_one(read, declared):
    def page(canvas):
        typeset(
            "Journal of Cars",
            ("Why Radiators Leak", 17),
            ("in Winter", 17),
            ("Ada", 12),
            *[PROSE] * 9,
        )(canvas)
        canvas.rotate(90)
        canvas.setFont("Helvetica", 20)
        canvas.drawString(300, -30, "preprint 2401.00001")

    title = read("a.pdf", drawn(page, title=declared)).document.title
    assert title == "Why Radiators Leak in Winter"


def test_a_title_in_the_metadata_stays_if_the_text_bears_it_out(read):
    page = typeset(("Acme Motor Works", 20), *[PROSE] * 9)
    assert read("a.pdf", drawn(page, title="Radiator leaks")).document.title == "Radiator leaks"


def test_headings_are_found_from_the_type_and_a_reference_list_by_its_name(read):
    prose = [PROSE] * 5
    pages = (
        typeset(
            ("Cars", 20), ("1 Cooling", 14), *prose, ("1.1 Hoses", 10, "Helvetica-Bold"), "rubber"
        ),
        typeset(*prose, "clamp", ("Outlook", 14), f"{PROSE} sunny", "REFERENCES", "Smith, 1999."),
    )
    reading = read("a.pdf", drawn(*pages))
    places = {word: reading.place_of(word)[1:5] for word in ("seam", "rubber", "clamp", "Smith")}
    assert places == {
        "seam": ("1 Cooling", 1, 0, 1),
        "rubber": ("1.1 Hoses", 1, 0, 2),
        "clamp": ("1.1 Hoses", 2, 0, 2),
        "Smith": ("REFERENCES", 2, 0, 1),
    }
    assert reading.place_of("sunny").heading == "Outlook"


def test_a_bookmarked_section_starts_at_its_printed_heading(read):
    file = pdf(
        ["start"], ["end of the first\n2. Cooling\nradiator"], bookmarks={1: "One", 2: "Cooling"}
    )
    reading = read("a.pdf", file)
    assert [reading.place_of(word).heading for word in ("end", "radiator")] == ["One", "2. Cooling"]


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Courier"])
@pytest.mark.parametrize("gap", [0.13, 0.18, 0.3])
def test_gaps_drawn_by_position_part_words(read, font, gap):
    def page(canvas):
        canvas.setFont(font, 10)
        x = 50
        for word in ["each", "chunk", "is", "a", "plain", "file"]:
            canvas.drawString(x, 700, word)
            x += canvas.stringWidth(word) + 10 * gap
        canvas.drawString(50, 680, "SPACED", charSpace=1.5)
        for letter in "WIDE":
            canvas.drawString(x, 660, letter)
            x += canvas.stringWidth(letter) + 3

    assert read("a.pdf", drawn(page)).document.text == "each chunk is a plain file\nSPACED\nWIDE"


def test_a_gap_made_by_letter_spacing_is_found_on_a_late_page(read):
    def page(last):
        def draw(canvas):
            line = (
                "["
                + " -300 ".join(f"({word})" for word in f"{PROSE} chunk is".split())
                + "] TJ T* "
            )
            canvas.addLiteral(f"BT /F1 9 Tf 12 TL 50 780 Td {line * 30} {last} ET")

        return draw

    # As Distiller writes it: the spacing of two letters is the gap between their words.
    glued = "[(each) -300 (chun)] TJ 1.3 Tc (ki) Tj 0 Tc [144 (s) -300 (large)] TJ"
    assert "each chunk is large" in read("a.pdf", drawn(page(""), page(glued))).document.text


def test_accents_and_note_numbers_drawn_by_position_leave_whole_words(read):
    def page(canvas):
        text = canvas.beginText(50, 700)
        text.textOut("don´t ask Sch")
        x = text.getX()
        text.textOut("olkopf or Smith")
        text.setRise(4)
        text.textOut("12")
        canvas.drawText(text)
        canvas.drawString(x + 1, 700, "¨")
        # As TeX does it: the accent, a step back, and the letter.
        canvas.addLiteral("BT /F1 12 Tf 50 680 Td [(caf) -110 (\\264) 445 (e win32)] TJ ET")

    words = read("a.pdf", drawn(page)).document.text.split()
    assert words == ["don´t", "ask", "Schölkopf", "or", "Smith", "12", "café", "win32"]


def test_a_japanese_font_that_is_not_embedded_loses_no_character(read):
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))

    def page(canvas):
        canvas.setFont("HeiseiMin-W3", 12)
        for place, character in enumerate("明日の会議は10時"):
            canvas.drawString(50 + 12 * place, 700, character)

    assert "".join(read("a.pdf", drawn(page)).document.text.split()) == "明日の会議は10時"


def test_comments_and_filled_fields_are_on_their_page(read):
    def form(canvas):
        canvas.drawString(50, 700, "Name")
        canvas.acroForm.textfield(name="name", value="Ada Lovelace")
        canvas.acroForm.textfield(name="pin", value="hunter2", fieldFlags="password")
        canvas.acroForm.choice(name="car", value="e", options=[("van", "v"), ("estate", "e")])
        canvas.textAnnotation("Check the gasket")
        canvas.linkURL("https://example.org", (0, 0, 9, 9))

    reading = read("a.pdf", drawn(typeset(PROSE), form))
    assert reading.document.text.endswith("Name\n\nAda Lovelace\n\nestate\n\nCheck the gasket")
    assert reading.place_of("Lovelace").page == 2


def test_an_xml_form_and_an_attachment_are_read(read):
    form = (
        "<xdp><template><field><caption><value><text>Surname</text></value></caption></field>"
        "<script>unseen()</script></template><datasets><data><a>Lovelace</a></data></datasets></xdp>"
    )
    file = f"""%PDF-1.7
    1 0 obj <</Type/Catalog/Pages 2 0 R/NeedsRendering true/AcroForm<</Fields[]/XFA 4 0 R>>
    /Names<</EmbeddedFiles<</Names[(a)<</F(note.txt)/EF<</F 5 0 R>>>>]>>>>>> endobj
    2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
    3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]
    /Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]/FS<</F(pinned.txt)/EF<</F 5 0 R>>>>>>]>> endobj
    4 0 obj <</Length {len(form)}>> stream\n{form}\nendstream endobj
    5 0 obj <</Length 6>> stream\ngasket\nendstream endobj
    trailer <</Root 1 0 R>>"""
    found = {d.sections[0].part: d.text for d in read("a.pdf", file).documents}
    assert found == {"": "Surname\n\nLovelace", "note.txt": "gasket", "pinned.txt": "gasket"}


def test_pages_that_are_pictures_are_counted_and_blank_ones_are_not(run):
    def stamped(canvas):
        picture(canvas)
        canvas.drawString(50, 30, "Scanned")

    pages = typeset(PROSE), picture, picture, picture, stamped, typeset(), picture
    Path("a.pdf").write_bytes(drawn(*pages))
    run("index", "a.pdf")
    assert "5 pages (2-5, 7): no text; a scan needs OCR: index with --ocr" in " ".join(
        run("info").out.split()
    )


@pytest.mark.parametrize("codes", ["4t 3ò ð ¤ 7þ Ø2", '!"#$ %&\' ("#) *+%$ ,-!"', "Ïðèâåò ìèð"])
def test_a_garbled_page_is_reported_and_gives_no_words(read, codes):
    reading = read("a.pdf", drawn(typeset(PROSE), typeset(codes, codes[::-1])))
    assert [document.text for document in reading.documents] == [PROSE]
    assert reading.reasons == [
        "1 page (2): garbled text, from a font with no Unicode map: index with --ocr"
    ]


@pytest.mark.parametrize(
    "text", ["Ça été", "Þú ræðir við þá.", "f(x) = (a+b)*(c+d)", "5 € × 3 · ½"]
)
def test_accents_and_formulas_are_not_taken_for_garbled_text(read, text):
    assert read("a.pdf", drawn(typeset(text))).document.text == text


def test_ticks_are_no_garbled_text_and_a_garbled_line_costs_only_itself(read):
    ticks = typeset("Yes", *[("✓ ✓ ✗ ✓", 10, "ZapfDingbats")] * 9)
    assert read("a.pdf", drawn(ticks)).document.text.startswith("Yes\n✓")
    mixed = read("b.pdf", drawn(typeset(PROSE, "4t 3ò ð ¤ 7þ Ø2 ± 9ç Ð ¶ 8Æ ½ý ê 1û", "seam")))
    assert [document.text for document in mixed.documents] == [f"{PROSE}\nseam"]


def test_a_font_with_no_unicode_map_is_read_only_if_its_codes_are_text(read):
    pdfmetrics.registerFont(
        TTFont("Sans", f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf")
    )
    russian = "Радиатор старой машины течёт по нижнему шву с самой зимы"
    pages = (typeset((text, 10, "Sans")) for text in (PROSE, russian))
    reading = read("a.pdf", drawn(*pages).replace(b"/ToUnicode", b"/NoUnicode"))
    assert [document.text for document in reading.documents] == [PROSE]
    assert reading.reasons[0].startswith("1 page (2): garbled")


@pytest.mark.parametrize("title", ["untitled", "Microsoft Word - a.doc", "paper.dvi", "Slide 1"])
def test_junk_titles_are_ignored(read, title):
    assert read("a.pdf", pdf(["words"], title=title)).document.title == ""


def test_a_pdf_that_cannot_be_read_says_why(read):
    assert "needs OCR" in read("scan.pdf", pdf([], [])).reason
    assert read("locked.pdf", pdf(["words"], encrypt="secret")).reason == "locked with a password"
    assert "cut off" in read("cut.pdf", pdf(["words"])[:300]).reason
