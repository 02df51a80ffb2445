import base64
import mailbox
from contextlib import closing
from email.message import EmailMessage

import pytest


def mail(body="The radiator leaks.", number=1, subject="Café plans", **content):
    message = EmailMessage()
    message["From"] = "Jörg Müller <Joerg@example.org>"
    message["To"] = "a@example.org, B <b@example.org>"
    message["Subject"] = subject
    message["Date"] = "Fri, 01 Mar 2024 10:00:00 +0100"
    message["Message-ID"] = f"<{number}@example.org>"
    message.set_content(body, **content)
    return message


def test_a_mail_gives_its_subject_body_and_headers_but_not_its_attachments(read):
    message = mail("Le café fuit.", charset="latin-1", cte="quoted-printable")
    message.add_alternative("<p>Le café fuit.</p>", subtype="html")
    message.add_attachment(bytes(999), "image", "png", filename="a.png")
    document = read("a.eml", bytes(message)).document
    assert (document.id, document.title, document.text) == ("", "Café plans", "Le café fuit.")
    assert document.fields == {
        "from": "joerg@example.org",
        "author": "Jörg Müller",
        "to": ["a@example.org", "b@example.org"],
        "date": "2024-03-01T10:00:00+01:00",
        "attachments": ["a.png"],
    }


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        ("On Monday, Ada\n<a@example.org> wrote:\n\n> Is it dry?\n> > Old\nIt leaks.", "plain"),
        ("It leaks.\n\n-----Original Message-----\nIs it dry?", "plain"),
        ("It leaks.\n\nFrom: Ada\nSent: Monday\n\nIs it dry?", "plain"),
        ("It leaks.\n-- \nJörg, Head of Pipes", "plain"),
        ("It leaks.\n" + base64.encodebytes(bytes(range(250))).decode(), "plain"),
        ("<p>It leaks.</p><blockquote type='cite'>Is it dry?</blockquote>", "html"),
    ],
    ids=["quoted", "original", "outlook", "signature", "base64", "html"],
)
def test_only_the_senders_own_words_are_kept(read, body, subtype):
    assert read("a.eml", bytes(mail(body, subtype=subtype))).document.text == "It leaks."


def test_a_forwarded_mail_keeps_what_it_forwards(read):
    message = mail("See this.\n\nFrom: Ada\nDate: Monday\n\nIt leaks.", subject="Fwd: pipes")
    assert "It leaks." in read("a.eml", bytes(message)).document.text


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_a_mailbox_gives_a_document_for_each_sound_mail(read, tmp_path, name):
    with closing(mailbox.mbox(tmp_path / name)) as box:
        box.add(mail("Hello.\n\nFrom here on it leaks.", 1))
        box.add(b"Content-Type: text/plain; charset=klingon\n\nnuqneH\n")
        box.add(mail("Mended.", 3))
    reading = read(name)
    assert [(document.id, document.row, document.text) for document in reading.documents] == [
        ("1@example.org", 1, "Hello.\n\nFrom here on it leaks."),
        ("3@example.org", 3, "Mended."),
    ]
    [reason] = reading.reasons
    assert reason.startswith("row 2:")
    assert "klingon" in reason


def test_a_maildir_is_read_with_its_folders_and_without_its_bookkeeping(read_folder, tmp_path):
    box = mailbox.Maildir(tmp_path / "Mail")
    box.add(mail(number=1))
    box.add_folder("Sent").add(mail(number=2))
    (tmp_path / "Mail/dovecot-uidlist").write_text("3 V1 N2")
    reading = read_folder(tmp_path)
    assert [document.id for document in reading.documents] == ["2@example.org", "1@example.org"]
    assert reading.reasons == []
