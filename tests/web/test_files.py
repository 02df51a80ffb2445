import mimetypes
import os
import signal
import subprocess
import sys
from contextlib import closing
from email.message import EmailMessage
from http.client import HTTPConnection
from subprocess import PIPE
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from starlette.testclient import TestClient

import lsi
from lsi.web.server import application

NOTES = {
    "notes/plan.md": "# Plan\n\nMend the roof.",
    "notes/deep/page.html": "<p>A gutter leaks.</p><script>document.title = 'run'</script>",
    "notes/tool.js": "const ladder = 'tall';",
    "notes/jobs.csv": "id,text\nJ-1,Paint the fence\nJ-2,Oil the gate\n",
    "private/page.html": "not indexed",
}


@pytest.fixture
def index(write, tmp_path, monkeypatch):
    write(NOTES)
    monkeypatch.chdir(tmp_path)
    with lsi.Index.build("notes", "lsi.db") as index:
        index.add([lsi.Document("private/page.html", "A record that is named like a file.")])
        yield index


@pytest.fixture
def fetch(index):
    client = TestClient(application(index, files=True), "http://localhost")
    return lambda id: client.get("/file", params={"id": id})


def test_without_the_flag_no_file_is_served(index):
    client = TestClient(application(index), "http://localhost")
    assert client.get("/file?id=notes/plan.md").status_code == 404
    assert client.get("/api/read?id=notes/plan.md").json()["serves_files"] is False


def test_an_indexed_file_is_served_so_that_it_can_run_no_script(fetch):
    plan, page, script = map(fetch, list(NOTES)[:3])
    assert plan.text == NOTES["notes/plan.md"]
    assert plan.headers["content-type"] == "text/plain; charset=utf-8"
    assert page.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert script.headers["content-type"] == "application/octet-stream"
    assert script.headers["content-disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "id", ["lsi.db", "private/page.html", "notes/../private/page.html", "", "\0"]
)
def test_a_file_that_is_not_indexed_is_not_served(fetch, id):
    assert fetch(id).status_code == 404


@pytest.mark.parametrize(
    ("link", "target"),
    [("notes/deep/page.html", "private/page.html"), ("notes/deep", "private")],
)
def test_a_link_that_now_leads_elsewhere_is_not_followed(fetch, tmp_path, link, target):
    os.rename(link, "moved")
    os.symlink(tmp_path / target, link)
    answer = fetch("notes/deep/page.html")
    assert (answer.status_code, "not indexed" in answer.text) == (404, False)


def test_a_file_that_holds_a_removed_record_is_not_served(index, fetch):
    fence, gate = (index.search(word)[0].id for word in ("fence", "gate"))
    assert fetch(gate).text == NOTES["notes/jobs.csv"]
    index.remove(fence)
    assert fetch(gate).status_code == 404


def test_a_file_that_holds_a_secret_beside_its_documents_is_not_served(index, fetch, write):
    with ZipFile("site.zip", "w") as archive:
        archive.writestr("read.txt", "A chimney.")
        archive.writestr(".env", "PASSWORD=hunter2hunter2")
    mails = {
        "plain": "flue.txt",
        "keyed": "server.pem",
        "yaml": "secrets.yaml",
        "sound": "to index it.mp3",
    }
    for name, attached in mails.items():
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "ann@example.org", name
        mail.set_content("A chimney.")
        mail.add_attachment("A flue.", filename=attached)
        write({f"{name}.eml": mail.as_bytes()})
    index.add(["site.zip", *(f"{name}.eml" for name in mails)])
    statuses = {hit.path: fetch(hit.id).status_code for hit in index.search("chimney")}
    served = dict.fromkeys(["plain.eml", "sound.eml"], 200)
    assert statuses == served | dict.fromkeys(["site.zip", "keyed.eml", "yaml.eml"], 404)


def test_scripts_have_their_type_whatever_the_system_says(index, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("app.js")[0] == "text/plain"
    answer = TestClient(application(index), "http://localhost").get("/app.js")
    assert answer.headers["content-type"].startswith("text/javascript")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_stalled_download_does_not_keep_the_server_from_stopping(index):
    os.truncate("notes/plan.md", 10**8)
    command = [sys.executable, "-m", "lsi", "serve", "--files", "--port", "0", "--index", "lsi.db"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[1])
            with closing(HTTPConnection(address.netloc)) as client:
                client.request("GET", "/file?id=notes/plan.md")
                unread = client.getresponse()
                assert unread.status == 200
                server.send_signal(signal.SIGINT)
                assert server.wait(20) == 0
                unread.close()
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()
