"""Finding mail by its people, and attachments and members by their type."""

import mailbox
import zipfile
from contextlib import closing
from email.message import EmailMessage

import pytest

import lsi

JOERG, ADA = "Jörg Müller <joerg@roofers.example>", "Ada King <ada@home.example>"
PAGE = "<meta name=author content='Bea Stone'><p>Forty slates."


def mail(id, sender, to, text):
    message = EmailMessage()
    message["From"], message["To"], message["Message-ID"] = sender, to, f"<{id}>"
    message["Subject"] = "Works"
    message.set_content(text)
    return message


@pytest.fixture
def found(run, write):
    quote = mail("quote", JOERG, ADA, "The price is attached.")
    quote.add_attachment(PAGE, "html", filename="offer.HTML")
    forward = mail("forward", ADA, "bob@home.example", "See this.")
    forward["Cc"] = "Carl Dunn <cd@home.example>"
    forward.add_attachment(mail("inner", "shop@tiles.example", "x@home.example", "Tiles are in."))
    write({"n/note.md": "---\nauthor: Jörg Müller\n---\nAn example of what roofers do."})
    with closing(mailbox.mbox("n/inbox.mbox")) as box:
        for message in quote, mail("reply", ADA, JOERG, "Agreed."), forward:
            box.add(message)
    with zipfile.ZipFile("n/old.zip", "w") as archive:
        archive.writestr("v1.2/README", "Ladders.")
        archive.writestr("costs.csv", "id,text\nx.html,Zinc gutters for the porch\n")
    mailbox.Maildir("n/Mail").add(mail("kept", "e@home.example", "f@home.example", "Chimney."))
    run("index", "n")
    return lambda line: run("search", *line.split(), "--ids").out.splitlines()


FROM_JOERG = ["quote", "quote › offer.HTML"]


@pytest.mark.parametrize("query", ["Jörg Müller", "joerg@roofers.example"])
def test_a_search_for_a_sender_gives_their_mail_first(found, query):
    assert sorted(found(query)[:2]) == FROM_JOERG


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("from:müller", FROM_JOERG),
        ("from:joerg", FROM_JOERG),
        ("--where from=joerg@roofers.example", FROM_JOERG),
        ("--where from~=jörg", FROM_JOERG),
        ("to:king", FROM_JOERG),
        ("to:müller", ["reply"]),
        ("cc:dunn", ["forward"]),
        ("from:king", ["forward", "reply"]),
        ("author:king", ["forward", "reply"]),
        ("author:müller", ["n/note.md", "quote"]),
        ("ext:html", ["quote › offer.HTML"]),
        ("ext:csv", ["n/old.zip › costs.csv › x.html"]),
        ("ext:eml", ["forward › Works.eml", "kept"]),
        ("ext:mbox", ["forward", "quote", "reply"]),
        ("--path *.zip -ext:zip", ["n/old.zip › costs.csv › x.html", "n/old.zip › v1.2/README"]),
    ],
)
def test_people_are_filtered_by_name_or_address_and_members_by_their_type(found, line, expected):
    assert found(line) == expected


def test_mail_is_sorted_by_address_and_not_by_name(found):
    assert found("ext:mbox --sort to") == ["quote", "forward", "reply"]


def test_a_from_that_is_no_address_is_only_a_filter(build):
    rows = [("1", "Paris"), ("2", "paris@air.example"), ("3", 7)]
    index = build([lsi.Document(id, f"flight{id}", "", {"from": at}) for id, at in rows])
    assert [hit.id for hit in index.search("paris")] == ["2"]


def test_a_sender_who_has_no_address_is_found_by_name(run, write):
    write({"n/a.eml": 'From: "Ada King" <>\nSubject: Works\n\nGable.', "n/b.txt": "Rafter."})
    run("index", "n")
    assert run("search", "Ada King", "--ids").out.split() == ["n/a.eml"]


def test_a_file_of_one_mail_has_no_row_in_its_location(run, write):
    message = mail("kept", ADA, JOERG, "Chimney.")
    message.add_attachment(b'{"text": "Flashing"}', "application", "json", filename="a.jsonl")
    name = "Mail/cur/1700000000.M1P2.host"
    write({f"n/{name}": bytes(message), "n/a.eml": bytes(mail("a", ADA, JOERG, "Gable."))})
    with zipfile.ZipFile("n/old.zip", "w") as archive:
        archive.writestr(name, bytes(mail("old", ADA, JOERG, "Rafter.")))
    run("index", "n")
    expected = {
        "chimney": f"n/{name}",
        "gable": "n/a.eml",
        "rafter": f"n/old.zip › {name}",
        "flashing": f"n/{name} › Works › a.jsonl row 1",
    }
    for word, location in expected.items():
        assert run("search", word, "--json").json["hits"][0]["location"] == location
