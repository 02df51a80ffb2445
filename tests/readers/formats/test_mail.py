import base64
import mailbox
import struct
from contextlib import closing
from email.message import EmailMessage

import compressed_rtf
import msgforge
import pytest
from msgforge._builder import _OleWriter


def mail(body="The radiator leaks.", number=1, subject="Café plans", **content):
    message = EmailMessage()
    message["From"] = "Jörg Müller <Joerg@example.org>"
    message["To"] = "a@example.org, B <b@example.org>"
    message["Subject"] = subject
    message["Date"] = "Fri, 01 Mar 2024 10:00:00 +0100"
    message["Message-ID"] = f"<{number}@example.org>"
    message.set_content(body, **content)
    return message


def test_a_mail_gives_its_subject_body_and_headers_and_names_its_attachments(read):
    message = mail("Le café fuit.", charset="latin-1", cte="quoted-printable")
    message.add_alternative("<p>Le café fuit.</p>", subtype="html")
    message.add_attachment(bytes(999), "image", "png", filename="a.png")
    reading = read("a.eml", bytes(message))
    [document] = reading.documents
    assert (document.id, document.title) == ("", "Café plans")
    assert (document.text, reading.reasons) == (
        "Le café fuit.\n\na.png",
        ["a.png: an image: index with --ocr to read its text"],
    )
    assert document.fields == {
        "from": "joerg@example.org",
        "author": "Jörg Müller",
        "to": ["a@example.org", "b@example.org"],
        "date": "2024-03-01T10:00:00+01:00",
        "attachments": ["a.png"],
        "names": {"from": ["Jörg Müller"], "to": ["B"]},
    }


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        ("On Monday, Ada\n<a@example.org> wrote:\n\n> Is it dry?\n> > Old\nIt leaks.", "plain"),
        ("It leaks.\n\n-----Original Message-----\nIs it dry?", "plain"),
        ("It leaks.\n\nFrom: Ada\nSent: Monday\nTo: Jörg\n\nIs it dry?", "plain"),
        ("It leaks.\n" + base64.encodebytes(bytes(range(250))).decode(), "plain"),
        ("<p>It leaks.</p><blockquote type='cite'>Is it dry?</blockquote>", "html"),
    ],
    ids=["quoted", "original", "outlook", "base64", "html"],
)
def test_a_reply_is_read_without_what_it_quotes(read, body, subtype):
    reply = mail(body, subject="[pipes] Re: Café plans", subtype=subtype)
    assert read("a.eml", bytes(reply)).document.text == "It leaks."


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Fwd: pipes", "See this.\n\nFrom: Ada\nDate: Monday\n\nIt leaks."),
        ("[EXT] TR: Re: pipes", "Voilà.\n\nFrom: Ada\nSent: Monday\nTo: Jörg\n\nIt leaks."),
        ("pipes", "FYI\n\n-----Original Message-----\nIt leaks."),
        ("Re: pipes", "Look.\n---- Forwarded message ----\nAda wrote:\n> It leaks."),
        ("Re: pipes", "My answers are below.\n\n-----Original Message-----\nDry? It leaks."),
        ("Re: pipes", "Ada wrote:\n> It leaks."),
        ("Re: pipes", "I ran:\n>>> print('It leaks.')"),
        ("Re: pipes", "Thanks.\n-- \nJörg\nPS: It leaks."),
    ],
)
def test_what_may_be_no_quotation_is_kept(read, subject, body):
    assert read("a.eml", bytes(mail(body, subject=subject))).document.text == body


@pytest.mark.parametrize(
    ("plain", "markup", "text"),
    [
        ("Use an HTML viewer.", "<p>Your invoice is <b>due</b>.", "Your invoice is due."),
        ("It leaks.", "<p>It leaks.<p>Badly.", "It leaks.\n\nBadly."),
        ("It leaks.", "<img src='leak.png'>", "It leaks."),
        ("The old pipe leaks again.", "<p>Photo", "The old pipe leaks again.\n\nPhoto"),
    ],
)
def test_of_two_versions_no_word_that_matters_is_lost(read, plain, markup, text):
    message = mail(plain)
    message.add_alternative(markup, subtype="html")
    assert read("a.eml", bytes(message)).document.text == text


def test_flowed_lines_are_joined(read):
    head = b"Subject: x\r\nContent-Type: text/plain; format=flowed; delsp=%s\r\n\r\n"
    body = b"Dampf \r\nschiff\r\n> a \r\n> b \r\n From me\r\n"
    assert read("a.eml", head % b"yes" + body).document.text == "Dampfschiff\n> ab\nFrom me"
    assert read("a.eml", head % b"no" + body).document.text == "Dampf schiff\n> a b \nFrom me"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("us-ascii", "utf-8", "Grüße aus Köln"),
        ("iso-8859-1", "cp1252", "Le cœur coûte 5 €"),
        ("iso-8859-1", "utf-8", "Le cœur coûte 5 €"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("windows-874", "cp874", "สวัสดีครับ"),
        ("iso-2022-jp", "iso2022_jp", "明日の会議"),
        ("unknown-8bit", "cp1252", "The café budget is approved"),
    ],
)
def test_a_charset_means_what_it_does_in_a_browser(read, label, codec, text):
    data = text.encode(codec)
    word = f"=?{label}?B?{base64.b64encode(data).decode()}?=".encode()
    head = b"From: %s <a@b.c>\nSubject: %s\n" % (word, word if data.isascii() else data)
    kind = f"Content-Type: text/plain; charset={label}\n\n".encode()
    document = read("a.eml", head + kind + data).document
    assert document.text == document.title == document.fields["author"] == text


def test_addresses_as_mailers_write_them(read):
    head = 'From: Smith, Ann <Ann@a.org>\nCc: b@a.org (B)\nCc: "x@y, C" <c@a.org>\nTo: all:;\n\nhi'
    fields = read("a.eml", head).document.fields
    assert fields.pop("names") == {"from": ["Smith, Ann"], "cc": ["B", "x@y, C"]}
    assert fields == {"from": "ann@a.org", "author": "Smith, Ann", "cc": ["b@a.org", "c@a.org"]}


def test_recipients_names_are_kept_however_they_are_written(read):
    head = (
        "To: =?utf-8?q?M=C3=BCller=2C_J=C3=B6rg?= <j@a.org>, bare@a.org,\n Zoë (HR) <z@a.org>;"
        ' "\'same@a.org\'" <Same@a.org>, "No Address" <>, old@a.org (Old Style), Last <l@a.org>'
    )
    names = read("a.eml", f"{head}\n\nhi").document.fields["names"]
    assert names == {"to": ["Müller, Jörg", "Zoë (HR)", "No Address", "Old Style", "Last"]}


def test_recipients_names_do_not_change_an_id_made_from_the_content(read):
    mails = (f"From \nTo: {to}\nSubject: one\n\nx\n" for to in ("a@a.org", "Ann <a@a.org>"))
    assert len({read("a.mbox", mail).document.id for mail in mails}) == 1


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_thunderbird_mailbox_gives_the_mails_that_are_not_deleted(read, line_end):
    mails = [
        "From \nSubject: one\n\nFrom Mon Jan 5 10:00 on\nwe are shut.\n",
        "From - Mon Feb 02 10:00:00 2026\nX-Mozilla-Status: 0009\nSubject: gone\n\nx\n",
        "From \nX-Mozilla-Status: 0001\nSubject: two\n\nx\n",
    ]
    documents = read("Inbox", "\n".join(mails).replace("\n", line_end)).documents
    assert [document.title for document in documents] == ["one", "two"]
    assert documents[0].text.endswith("we are shut.")


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_a_mailbox_gives_a_document_for_each_sound_mail(read, tmp_path, name):
    with closing(mailbox.mbox(tmp_path / name)) as box:
        box.add(mail("Hello.\n\nFrom here on it leaks.", 1))
        box.add(b"Content-Type: text/plain; charset=utf-8\n\n\n")
        box.add(mail("Mended.", 3))
    reading = read(name)
    assert [(document.id, document.row, document.text) for document in reading.documents] == [
        ("1@example.org", 1, "Hello.\n\nFrom here on it leaks."),
        ("3@example.org", 3, "Mended."),
    ]
    assert reading.reasons == ["row 2: a mail with no subject and no text"]


@pytest.mark.parametrize(
    "body", [{"text_body": "Le café fuit."}, {"html_body": "<p>Le <b>café</b> fuit.</p>"}]
)
def test_an_outlook_file_gives_what_a_mail_does(read, body):
    inner = msgforge.Message(subject="Earlier", text_body="It drips.")
    message = msgforge.Message(
        subject="Café plans",
        sender=("joerg@example.org", "Jörg Müller"),
        to=[("a@example.org", "A")],
        cc=[("b@example.org", "B")],
        **body,
    )
    message.attach_bytes("devis été.txt", "ardoise à poser".encode())
    message.attach_bytes("old.msg", inner.as_bytes())
    document, *attached = read("a.msg", message.as_bytes()).documents
    assert document.title == "Café plans"
    assert document.text == "Le café fuit.\n\ndevis été.txt\nold.msg"
    assert dict(document.fields, date="") == {
        "from": "joerg@example.org",
        "author": "Jörg Müller",
        "to": ["a@example.org"],
        "cc": ["b@example.org"],
        "date": "",
        "attachments": ["devis été.txt", "old.msg"],
        "names": {"from": ["Jörg Müller"], "to": ["A"], "cc": ["B"]},
    }
    assert [part.text for part in attached] == ["ardoise à poser", "It drips."]


def test_an_old_outlook_file_with_a_code_page_an_rtf_body_and_a_mail_inside(read):
    file = _OleWriter()
    table = struct.pack("<HH4xQHH4xQ", 3, 0x3FFD, 1251, 0x40, 0x0039, 116444736000000000)
    file.add_stream(file.root, "__properties_version1.0", bytes(32) + table)
    file.add_stream(file.root, "__substg1.0_0037001E", "Крыша".encode("cp1251"))
    file.add_stream(file.root, "__substg1.0_10090102", compressed_rtf.compress(rb"{\rtf1 slate}"))
    attachment = file.add_storage(file.root, "__attach_version1.0_#00000000")
    inner = file.add_storage(attachment, "__substg1.0_3701000D")
    file.add_stream(inner, "__properties_version1.0", bytes(24))
    file.add_stream(inner, "__substg1.0_0037001F", "Devis été".encode("utf-16-le"))
    file.add_stream(inner, "__substg1.0_1000001E", "шифер".encode("cp1251"))
    outer, attached = read("a.msg", file.build()).documents
    assert (outer.title, outer.text) == ("Крыша", "slate\n\nDevis été.eml")
    assert outer.fields["date"] == "1970-01-01T00:00:00+00:00"
    assert (attached.title, attached.text) == ("Devis été", "шифер")


@pytest.mark.parametrize(
    ("number", "codec", "word"),
    [(28592, "iso8859-2", "śruba"), (28605, "iso8859-15", "5 €"), (20866, "koi8-r", "Да")],
)
def test_outlook_s_html_is_read_in_its_internet_code_page(read, number, codec, word):
    file = _OleWriter()
    table = struct.pack("<HH4xQ", 3, 0x3FDE, number)
    file.add_stream(file.root, "__properties_version1.0", bytes(32) + table)
    file.add_stream(file.root, "__substg1.0_10130102", f"<p>{word}</p>".encode(codec))
    assert read("a.msg", file.build()).document.text == word


def test_a_maildir_is_read_with_its_folders_and_without_its_bookkeeping(read_folder, tmp_path):
    box = mailbox.Maildir(tmp_path / "Mail")
    box.add(mail(number=1))
    box.add_folder("Sent").add(mail(number=2))
    (tmp_path / "Mail/dovecot-uidlist").write_text("3 V1 N2")
    reading = read_folder(tmp_path)
    assert [document.id for document in reading.documents] == ["2@example.org", "1@example.org"]
    assert reading.reasons == []
