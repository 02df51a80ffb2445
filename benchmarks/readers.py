"""Files a second for some formats, in whole builds of two sizes. Run `readers.py DATA`."""

import csv
import html
import io
import os
import textwrap

import docx
import odfdo
import pptx
from common import build, in_turns, records, row, table, wikipedia, workplace
from reportlab.pdfgen.canvas import Canvas

PARAGRAPHS = 10


def write_text(file, texts):
    file.write("\n\n".join(texts))


def write_html(file, texts):
    file.write("<nav><a href=/>Home</a></nav>" + "".join(f"<p>{html.escape(t)}" for t in texts))


def write_csv(file, texts):
    csv.writer(file).writerows([["text"], *zip(texts)])


def write_pdf(file, texts):
    canvas = Canvas(file.buffer)
    for number, line in enumerate(textwrap.wrap(" ".join(texts), 90)):
        if number and not number % 50:
            canvas.showPage()
        canvas.drawString(40, 800 - 15 * (number % 50), line)
    canvas.save()


def write_docx(file, texts):
    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    document.save(file.buffer)


def write_pptx(file, texts):
    deck = pptx.Presentation()
    for text in texts:
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
    deck.save(file.buffer)


def write_odt(file, texts):
    document = odfdo.Document("text")
    document.body.extend(map(odfdo.Paragraph, texts))
    document.save(data := io.BytesIO())
    file.buffer.write(data.getvalue())


def folder_of(count, suffix, write, texts):
    os.mkdir(folder := f"{suffix}{count}")
    for number in range(count):
        with open(f"{folder}/{number}.{suffix}", "w", encoding="utf-8", newline="") as file:
            write(file, texts[number * PARAGRAPHS :][:PARAGRAPHS])
    return folder


if __name__ == "__main__":
    with workplace() as data:
        texts = [record["text"] for record in records(wikipedia(data))]
        table("Files of ten paragraphs", "", "300 files", "3,000 files", "files a second")
        for suffix, write in {
            "txt": write_text,
            "html": write_html,
            "pdf": write_pdf,
            "docx": write_docx,
            "pptx": write_pptx,
            "odt": write_odt,
            "csv": write_csv,
        }.items():
            folders = [folder_of(count, suffix, write, texts) for count in (300, 3000)]
            few, many = in_turns(*(lambda f=folder: build(f) for folder in folders))
            row(suffix, f"{few:.1f} s", f"{many:.1f} s", f"{3000 / many:,.0f}")
