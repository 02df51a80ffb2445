"""From a file that another program wrote, to a hit that says where the word is."""

import gzip
import json
import mailbox
import os
import shutil
import subprocess
import sys
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import mkepub
import msgforge
import nbformat
import odfdo
import openpyxl
import pandas as pd
import pptx
import pylatex
import pysubs2
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

RECORDS = pd.DataFrame({"id": ["007", "008"], "text": ["grey wolf", "naïve quokka at the café"]})


def write_pdf(path):
    canvas = Canvas(path)
    for page in range(1, 301):
        if page != 40:
            canvas.drawString(
                72, 700, "a quokka" if page == 41 else f"filler about topic{page % 9}"
            )
        canvas.showPage()
    canvas.save()


def write_docx(path):
    document = docx.Document()
    for heading, text in ("Wolves", "grey"), ("Marsupials", "a quokka"):
        document.add_heading(heading)
        document.add_paragraph(text)
    document.save(path)


def write_pptx(path):
    deck = pptx.Presentation()
    for text in "wolf", "quokka":
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
    deck.save(path)


def write_odt(path):
    document = odfdo.Document("text")
    for heading, text in ("Wolves", "grey"), ("Marsupials", "a quokka"):
        document.body.append(odfdo.Header(1, heading))
        document.body.append(odfdo.Paragraph(text))
    document.save(path)


def write_notebook(path):
    cells = [nbformat.v4.new_markdown_cell(text) for text in ("# Wolves", "## Marsupials\nquokka")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def write_mbox(path):
    box = mailbox.mbox(path)
    for text in "wolf", "quokka":
        box.add(message_with(text))
    box.close()


def message_with(text):
    message = EmailMessage()
    message["Subject"] = "Animals"
    message.set_content(text)
    return message


def write_xlsx(path):
    book = openpyxl.Workbook()
    for row in ["Sightings"], [], list(RECORDS), *RECORDS.values.tolist():
        book.active.append(row)
    book.save(path)


def write_epub(path):
    book = mkepub.Book(title="Animals")
    book.add_page("One", "<h1>Wolves</h1><p>grey</p>")
    book.add_page("Two", "<h1>Marsupials</h1><p>a quokka</p>")
    book.save(path)
    book.tempdir.cleanup()


def write_latex(path):
    paper = pylatex.Document()
    for heading, words in ("Wolves", "grey"), ("Marsupials", "a quokka"):
        with paper.create(pylatex.Section(heading)):
            paper.append(words)
    Path(path).write_text(paper.dumps())
    assert "quokka" in paper.dumps().splitlines()[18]


def write_subtitles(path):
    cues = pysubs2.SSAFile()
    for start, words in (1000, "grey wolf"), (65000, "a {\\i1}quokka{\\i0}"):
        cues.append(pysubs2.SSAEvent(start=start, end=start + 900, text=words))
    cues.save(path)


def write_msg(path):
    message = msgforge.Message(subject="Animals", text_body="wolf")
    message.attach_bytes("seen.txt", b"wolf\nquokka")
    message.save(path)


def write_archive(path):
    Path("seen.txt").write_text("wolf\nquokka")
    shutil.make_archive("a", "zip" if path.endswith("zip") else "gztar", base_dir="seen.txt")


def text(content):
    return lambda path: Path(path).write_text(content)


FILES = {
    "a.txt:3": text("wolf\n\nquokka"),
    "a.py:2": text("import os\nquokka_count = 1"),
    "a.md:8 § Marsupials": text("---\ntag: x\n---\n# Wolves\ngrey\n\n## Marsupials\nquokka"),
    "a.rst:7 § Marsupials": text("Wolves\n======\n\nMarsupials\n----------\n\nquokka"),
    "a.html § Marsupials": text("<h1>Wolves</h1><p>grey<h2>Marsupials</h2><p>quokka"),
    "a.htm § Marsupials #m": text("<h1>Wolves</h1><p>grey<h2 id=m>Marsupials</h2><p>quokka"),
    "a.txt.gz:2": lambda path: Path(path).write_bytes(gzip.compress(b"wolf\nquokka")),
    "a.pdf page 41": write_pdf,
    "a.docx § Marsupials": write_docx,
    "a.pptx page 2": write_pptx,
    "a.odt § Marsupials": write_odt,
    "a.ipynb § Marsupials": write_notebook,
    "a.eml": lambda path: Path(path).write_bytes(bytes(message_with("quokka"))),
    "a.msg › seen.txt:2": write_msg,
    "a.zip › seen.txt:2": write_archive,
    "a.tar.gz › seen.txt:2": write_archive,
    "a.epub § Marsupials": write_epub,
    "a.tex:19 § Marsupials": write_latex,
    "a.srt § 00:01:05": write_subtitles,
    "a.vtt § 00:01:05": write_subtitles,
    "a.mbox row 2": write_mbox,
    "a.xlsx row 5": write_xlsx,
    "a.csv row 3": lambda path: RECORDS.to_csv(path, index=False),
    "a.tsv.xz row 3": lambda path: RECORDS.to_csv(path, index=False, sep="\t"),
    "a.json row 2": lambda path: RECORDS.to_json(path, orient="records"),
    "a.jsonl.bz2 row 2": lambda path: RECORDS.to_json(path, orient="records", lines=True),
    "a.parquet row 2": RECORDS.to_parquet,
}


@pytest.mark.parametrize("location", FILES)
def test_a_hit_names_the_place_of_its_word(run, location):
    name = location.split()[0].split(":")[0]
    FILES[location](name)
    run("index", name)
    assert run("search", "quokka", "--json").json["hits"][0]["location"] == location


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_in_another_encoding_gives_the_same_text(run, write, name, encoding):
    saved = RECORDS.to_json(orient="records", lines=name == "a.jsonl", force_ascii=False)
    write({name: saved.replace("\n", "\r\n").encode(encoding)})
    run("index", name)
    assert [run("get", id).out.strip() for id in RECORDS["id"]] == RECORDS["text"].tolist()


def test_bad_files_are_counted_and_listed_and_secrets_stay_out(run, write):
    write(
        {
            "n/good.txt": "quokka",
            "n/empty.txt": "",
            "n/cut.pdf": "%PDF-1.4\n",
            "n/a.jsonl": '{"text": "wolf"}\n{"te',
        }
    )
    write(
        {
            "n/.env": "hunter2",
            "n/.gitignore": "log.txt",
            "n/log.txt": "hunter2",
            "out.txt": "hunter2",
        }
    )
    Image.effect_noise((64, 64), 50).save("n/photo.txt", "JPEG")
    os.symlink("../out.txt", "n/link.txt")
    assert "--strict" in run("index", "n", "--strict", status=1).err
    assert not os.path.exists("index")
    assert "Skipped 5" in run("index", "n").err
    info = run("info", "--json").json
    assert info["documents"] == 2
    assert [Path(s["path"]).stem for s in info["skipped"]] == ["a", "cut", "empty", "link", "photo"]
    assert b"hunter2" not in Path("index/lsi.db").read_bytes()
    assert os.stat("index/lsi.db").st_mode & 0o077 == 0


def test_the_locale_and_standard_input(run, write):
    def lsi(*arguments, given=b""):
        plain = os.environ | {"LC_ALL": "C"}
        command = [sys.executable, "-m", "lsi", *arguments]
        return subprocess.run(
            command, env=plain, input=given, capture_output=True, check=True
        ).stdout

    write({"n/café.txt": "crème brûlée"})
    lsi("index", "n", "-", given='{"id": "b", "text": "crème fraîche"}\n'.encode())
    hits = json.loads(lsi("search", "brûlée crème", "--json"))["hits"]
    assert [(hit["id"], hit["stale"]) for hit in hits] == [("n/café.txt", False), ("b", False)]
    assert lsi("get", "n/café.txt").decode() == "crème brûlée\n"
    assert lsi("similar", "--file", "-", "--ids", "-n", "1", given="fraîche".encode()) == b"b\n"
    assert not run("index", "--json").json["changes"]["written"]


def test_local_dates_in_json_and_a_row_of_units_in_a_table(run, write):
    write(
        {"a.json": '[{"id": "a", "text": "fox", "day": "31.01.2026"}, {"id": "b", "text": "fox"}]'}
    )
    write({"a.csv": "Ticket ID,text,day\n,,(date)\n007,fox,31 Jan 2026\n008,fox,2 Feb 2026\n"})
    run("index", "a.json", "a.csv")
    assert run("search", "fox", "--where", "day<2026-02-01", "--ids").out.split() == ["007", "a"]


@pytest.mark.parametrize("layout", ["{}\r{}\r", "[{},{}]", "[\n  {},\n  {}\n]\n"])
def test_json_lines_as_other_programs_save_them(run, write, layout):
    write({"a.jsonl": layout.format('{"id": "a", "text": "fox"}', '{"id": "b", "text": "a fox"}')})
    run("index", "a.jsonl")
    assert run("search", "fox", "--ids").out.split() == ["a", "b"]


def test_what_the_specifications_allow(run, write):
    write({"n/a.html": "<p>wolf<div hidden=until-found>quokka</div><div hidden>wombat</div>"})
    write_docx("plain.docx")
    with zipfile.ZipFile("plain.docx") as old, zipfile.ZipFile("n/b.docx", "w") as new:
        for name in old.namelist():
            new.writestr(name.replace("document", "Document"), old.read(name))
    mailbox.Maildir("n/mail").add("Message-ID: <m@example.org>\nSubject: Seen\n\na quokka\n")
    run("index", "n")
    found = run("search", "quokka wombat", "--json").json
    assert {hit["id"] for hit in found["hits"]} == {"n/a.html", "n/b.docx", "m@example.org"}
    assert found["ignored"] == ["wombat"]


def test_a_blank_note_is_found_by_its_name_which_is_no_term(run, write):
    write({"n/Zebra plans.md": "", "n/Horse.md": "---\naliases: [quagga]\n---\n", "n/a.md": "wolf"})
    run("index", "n", "--strict")
    assert run("search", "zebra", "--ids").out == "n/Zebra plans.md\n"
    assert run("search", "quagga", "--ids").out == "n/Horse.md\n"
    assert run("search", "zebra", "--mode", "lexical", "--json").json["hits"] == []
    write({"n/a.md": " \n"})
    run("index")
    assert run("info", "--json").json["documents"] == 3
    assert b"wolf" not in Path("index/lsi.db").read_bytes()


def test_blank_notes_are_no_copies_of_each_other(run, write):
    write({"n/Zebra plans.md": "", "n/Zebra names.md": "", "n/a.md": "wolf"})
    run("index", "n")
    assert len(run("search", "zebra", "--distinct", "--ids").out.splitlines()) == 2
