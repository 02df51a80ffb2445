"""The engine itself is slow, so most tests put a stand-in in its place."""

import io
import os
import sys
import zipfile
from functools import partial
from pathlib import Path

import matplotlib
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import lsi
from lsi.progress import Progress
from lsi.readers import files
from lsi.readers.ocr import engine

WORDS = ["quokka", "wombat", "numbat", "bilby", "dingo"]


def scan(*words, typed="typed cover"):
    """A PDF of a typed page and then scans, whose shades of grey stand for words."""
    canvas = Canvas(data := io.BytesIO())
    canvas.drawString(72, 700, typed)
    for word in words:
        canvas.showPage()
        canvas.drawImage(ImageReader(shade(word)), 0, 0, 596, 842)
    canvas.save()
    return data.getvalue()


def shade(word):
    return Image.new("L", (30, 30), 40 * WORDS.index(word))


@pytest.fixture
def seen(monkeypatch, tmp_path):
    """The words of the pages that the stand-in is given, in this process."""
    seen = []

    def recognise(picture, threads):
        seen.append(WORDS[round(picture.getpixel((5, 5))[0] / 40)])
        return f"a scanned {seen[-1]}"

    monkeypatch.setattr(engine, "recognise", recognise)
    monkeypatch.setattr(files.Parsers, "start", lambda _, *call: partial(*call))
    monkeypatch.setattr(files.Parsers, "map", lambda _, f, tasks: (f(*task) for task in tasks))
    monkeypatch.setattr("lsi.readers.limits.OCR_PIXELS", 10_000)
    monkeypatch.chdir(tmp_path)
    os.mkdir("n")
    Path("n/other.txt").write_text("grey wolf")
    return seen


def stored_bytes():
    return b"".join(path.read_bytes() for path in Path().glob("i.db-*"))


def test_the_engine_reads_a_scan_and_a_picture_that_lies_on_its_side(run):
    font = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSerif.ttf", 28)
    page = Image.new("L", (760, 200), 255)
    for left, column in (20, "The radiator of\nthe café leaks"), (420, "Order a new\ngasket today"):
        ImageDraw.Draw(page).multiline_text((left, 40), column, font=font, spacing=10)
    os.mkdir("n")
    page.rotate(90, expand=True).save("n/photo.png")
    run("index", "n", "--ocr", "--jobs", "1")
    text = " ".join(run("get", "n/photo.png").out.split())
    assert "The radiator of the café leaks" in text
    assert "Order a new gasket today" in text


def test_a_public_scan_is_found(read, public_data):
    reading = read(public_data / "formats" / "testOCR.pdf", ocr=True)
    assert (reading.document.text, reading.place_of("Happy").page) == ("Happy New Year 2003!", 1)


def test_scans_are_read_in_files_pictures_and_archives_once_asked_for(seen):
    Path("n/a.pdf").write_bytes(scan("quokka", "wombat"))
    shade("numbat").save("n/b.tiff", save_all=True, append_images=[shade("bilby")])
    with zipfile.ZipFile("n/c.zip", "w") as archive:
        archive.writestr("d.pdf", scan("dingo"))
    with lsi.Index.build("n", "i.db") as index:
        assert (seen, index.search("wombat")) == ([], [])
        index.add("n", ocr=True)
        places = [index.search(word)[0].location for word in ("wombat", "bilby", "dingo")]
        assert places == ["n/a.pdf page 3", "n/b.tiff page 2", "n/c.zip › d.pdf, page 2"]
        assert index.info().skipped == []


def test_no_page_is_recognised_twice(seen):
    Path("n/a.pdf").write_bytes(scan("quokka", "wombat"))
    with lsi.Index.build("n", "i.db", ocr=True) as index:
        index.add([])
        index.add([], rebuild=True)
        os.utime("n/a.pdf", (1, 1))
        index.add([])
        os.rename("n/a.pdf", "n/b.pdf")
        index.add([])
        Path("n/b.pdf").write_bytes(scan("numbat", "wombat", "quokka", typed="another cover"))
        index.add([])
        assert seen == ["quokka", "wombat", "numbat"]
        assert index.search("quokka")[0].location == "n/b.pdf page 4"


def test_an_interrupted_run_goes_on_from_the_page_that_it_reached(seen):
    class Impatient(Progress):
        def detail(self, name, done, total):
            if (name, done, total) == ("OCR of a.pdf", 2, 5):
                raise KeyboardInterrupt

    Path("n/a.pdf").write_bytes(scan(*WORDS))
    with pytest.raises(KeyboardInterrupt):
        lsi.Index.build("n", "i.db", ocr=True, jobs=1, progress=Impatient())
    assert seen == WORDS[:2]
    lsi.Index.build("n", "i.db", ocr=True, jobs=1).close()
    assert seen == WORDS


def test_recognised_text_is_erased_with_its_page_member_or_file(seen):
    Path("n/a.pdf").write_bytes(scan("quokka", "wombat"))
    with zipfile.ZipFile("n/b.zip", "w") as archive:
        archive.writestr("c.pdf", scan("numbat"))
        archive.writestr("d.pdf", scan("bilby"))

    def kept():
        return [word for word in WORDS if word.encode() in stored_bytes()]

    with lsi.Index.build("n", "i.db", ocr=True) as index:
        assert kept() == ["quokka", "wombat", "numbat", "bilby"]
        Path("n/a.pdf").write_bytes(scan("wombat"))
        index.add([])
        assert kept() == ["wombat", "numbat", "bilby"]
        index.remove(["n/b.zip › c.pdf"])
        assert kept() == ["wombat", "bilby"]
        os.remove("n/a.pdf")
        index.add([])
        assert kept() == ["bilby"]
        index.add("n", ocr=False)
        assert list(Path().glob("i.db-*")) == []


def test_a_page_that_the_engine_fails_on_costs_only_itself(seen, read, monkeypatch):
    works = engine.recognise
    monkeypatch.setattr(engine, "recognise", lambda *page: works(*page) if not seen else 1 / 0)
    reading = read("a.pdf", scan("quokka", "wombat"), ocr=True)
    assert reading.documents[0].text == "typed cover\n\na scanned quokka"
    assert reading.reasons == ["1 page (3): damaged, or too much for OCR"]


def test_without_the_extra_the_option_is_refused_and_old_text_stays(seen, monkeypatch):
    Path("n/a.pdf").write_bytes(scan("quokka"))
    with lsi.Index.build("n", "i.db", ocr=True) as index:
        monkeypatch.setitem(sys.modules, "rapidocr", None)
        with pytest.raises(lsi.UsageError, match=r"pip install 'lsi-search\[ocr\]'"):
            index.add("n", ocr=True)
        Path("n/a.pdf").write_bytes(scan("quokka", "wombat"))
        index.add([])
        assert index.search("quokka")[0].id == "n/a.pdf"
        assert "pip install" in index.info().skipped[0][1]
