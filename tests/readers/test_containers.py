"""Attachments and the members of archives."""

import gzip
import io
import mailbox
import os
import tarfile
import zipfile
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from lsi.readers import limits
from lsi.readers.formats import archives

KEY = f"-----BEGIN PRIVATE KEY-----\n{'Qk1x' * 16}\nQk2y\n-----END PRIVATE KEY-----\n"


def pdf(*pages):
    canvas = Canvas(None)
    for text in pages:
        canvas.drawString(72, 700, text)
        canvas.showPage()
    return canvas.getpdfdata()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, packing="gz"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{packing}") as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def mail(subject, attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "ada@example.org", subject
    message["Message-ID"] = f"<{subject}@example.org>"
    message.set_content("See attached.")
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def texts(reading):
    return {document.sections[0].part: document.text for document in reading.documents}


PACKERS = {
    "a.zip": zipped,
    "bzip2.zip": lambda members: zipped(members, zipfile.ZIP_BZIP2),
    "lzma.zip": lambda members: zipped(members, zipfile.ZIP_LZMA),
    "a.tar": lambda members: tarred(members, ""),
    "a.tgz": tarred,
    "a.tar.xz": lambda members: tarred(members, "xz"),
}


def test_a_hit_names_the_mail_the_attachment_and_the_page(run, write):
    forwarded = mail("Fwd", {})
    forwarded.add_attachment(mail("Gutter", {"cost.csv": b"id,text\n7,copper downpipe\n"}))
    write({"n/a.zip": zipped({"docs/plan.md": "# Plan\n## Loft\ninsulation"})})
    write({"n/b.eml": bytes(forwarded)})
    with closing(mailbox.mbox("n/inbox.mbox")) as box:
        box.add(mail("Roof", {"roofing.pdf": pdf("Dear customer", "slate and battens")}))
    run("index", "n")

    def found(*query):
        return [
            (hit["id"], hit["location"]) for hit in run("search", *query, "--json").json["hits"]
        ]

    assert found("slate", "--where", "from=ada@example.org")[0] == (
        "Roof@example.org › roofing.pdf",
        "n/inbox.mbox › Roof › roofing.pdf, page 2",
    )
    assert ("Roof@example.org", "n/inbox.mbox row 1") in found("roofing")
    assert found("insulation")[0] == ("n/a.zip › docs/plan.md", "n/a.zip › docs/plan.md:3 § Loft")
    assert found("downpipe")[0] == (
        "n/b.eml › Gutter.eml › cost.csv › 7",
        "n/b.eml › Gutter.eml › cost.csv row 2",
    )
    write({"n/a.zip": zipped({"other.txt": "chimney"})})
    run("index")
    assert found("chimney")[0][0] == "n/a.zip › other.txt"
    assert b"insulation" not in Path("index/lsi.db").read_bytes()


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("held", [0, archives.HELD_BYTES])
def test_members_are_read_as_files_are(read, tmp_path, monkeypatch, name, held):
    monkeypatch.setattr(archives, "HELD_BYTES", held)
    members = {
        "./café.txt": "crème",
        "../../out.html": "<p>wolf",
        "/abs/b.txt.gz": gzip.compress(b"fox"),
        "in.zip": zipped({"c.txt": "hare"}),
        "cut.pdf": "%PDF-1.4",
        "logs/x.txt": "excluded",
        ".git/config": "hidden",
        "__MACOSX/b.txt": "clutter",
        "id_rsa": "hunter2",
        "note.txt": KEY,
        "export.csv": "url,username,password\nhttp://a.b,me,hunter2\n",
    }
    reading = read(name, PACKERS[name](members), exclude=("logs/",))
    assert texts(reading) == {
        "café.txt": "crème",
        "../../out.html": "wolf",
        "abs/b.txt.gz": "fox",
        "in.zip › c.txt": "hare",
    }
    failed = sorted(reason.partition(":")[0] for reason in reading.reasons)
    assert failed == ["cut.pdf", "export.csv", "id_rsa", "note.txt"]
    assert os.listdir(tmp_path) == [name]


def test_a_link_in_an_archive_is_not_followed(read, tmp_path):
    (tmp_path / "private.txt").write_text("hunter2")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.txt")
        archive.addfile(link)
    assert read("a.tar").reason == "empty"


@pytest.mark.parametrize("name", [name for name in PACKERS if name != "a.tar"])
def test_an_archive_past_the_limit_is_refused_before_any_of_it_is_read(read, monkeypatch, name):
    monkeypatch.setattr(limits, "WHOLE_BYTES", 2**18)
    bomb = PACKERS[name]({"first.txt": "wolf"} | {f"{n}.txt": "a" * 200_000 for n in range(9)})
    assert read(name, bomb).reason == "unpacks to more than 200 times its size"


def test_a_bomb_or_a_deep_nest_inside_costs_only_itself(read, monkeypatch):
    monkeypatch.setattr(limits, "INNER_BYTES", 2**18)
    nest = zipped({"deep.txt": "hare"})
    for _ in range(limits.CONTAINER_NESTING):
        nest = zipped({"n.zip": nest})
    members = {"bomb.zip": zipped({"a.txt": "a" * 2**20}), "n.zip": nest, "b.txt": "wolf"}
    reading = read("a.zip", zipped(members))
    assert texts(reading) == {"b.txt": "wolf"}
    assert reading.reasons[0] == "bomb.zip: unpacks to more than 200 times its size"
    assert reading.reasons[1].endswith("n.zip: inside more than 8 mails or archives")


def test_a_key_costs_only_its_own_part_of_a_mailbox(read):
    box = f"From \nSubject: key\n\n{KEY}\nFrom \nSubject: roof\n\nslate\n"
    stored = " ".join(document.text for document in read("Inbox", box, named=False).documents)
    assert "slate" in stored
    assert "Qk" not in stored


def test_archives_inside_a_file_share_one_budget(read, monkeypatch):
    monkeypatch.setattr(limits, "INNER_BYTES", 2**18)
    inner = zipped({"a.txt": "a" * 200_000})
    reading = read("a.zip", zipped({"in.zip": zipped({f"{n}.zip": inner for n in range(9)})}))
    assert (len(reading.documents), len(reading.reasons)) == (1, 8)


def test_a_parser_that_hangs_costs_only_its_attachment(read_folder, tmp_path, monkeypatch):
    with closing(mailbox.mbox(tmp_path / "a.mbox")) as box:
        box.add(mail("Roof", {"a.html": b"<p>slate", "b.txt": b"battens"}))
    monkeypatch.setattr(limits, "PARSER_SECONDS", 0)
    reading = read_folder(tmp_path)
    assert [document.title for document in reading.documents] == ["Roof", "b.txt"]
    assert reading.reasons == ["Roof › a.html: the parser took more than 0 seconds"]


def test_a_note_on_ambiguous_dates_is_shown_however_many_members_come_before(run, write):
    tables = {f"{n}.csv": f"id,text\n{n},The roof leaks\n" for n in range(8)}
    tables["due.csv"] = "id,text,due\n9,The gate squeaks,03/04/2024\n"
    write({"a.zip": zipped(tables)})
    assert "'due' is kept as typed" in run("index", "a.zip").err
