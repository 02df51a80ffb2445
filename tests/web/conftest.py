import csv
import os
import shutil
import subprocess
import sys
import textwrap
import threading
from contextlib import chdir, contextmanager, suppress
from datetime import date, timedelta
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from reportlab.pdfgen.canvas import Canvas

import lsi

SCRIPT = "<script>document.title = 'run'</script><img src=x>"
FAULTS = [
    ("Printer jams", "The printer jams on heavy paper and shows a roller fault"),
    ("Laptop will not charge", "The laptop battery stays flat with the charger plugged in"),
    ("Van needs a service", "The delivery van makes a grinding noise when braking"),
    ("Leaking hose", "A leaking hose floods the yard whenever the tap is open"),
    ("Password expired", "The account is locked after the password expired"),
]
GUIDE = """\
# Garden guide

Water the **tomatoes** daily, and see the [price list](https://example.org/prices).

## Tools

| Tool | Kept in |
|---|---|
| Trowel | the shed |

## Pests

- [x] Net the cabbages
- [ ] Move the slugs

```sh
water --zone 2
```
"""


@contextmanager
def serving(index, *options, port=0):
    """Run `lsi serve`, and yield its address."""
    command = [sys.executable, "-m", "lsi", "serve", "--port", str(port), "--index", index.path]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="package")
def served(articles, tmp_path_factory):
    """An index, and the address at which `lsi serve` offers it."""
    book = "\n\n".join(f"Paragraph {n}. " + "Filler words. " * 60 for n in range(80))
    documents = [
        *articles,
        lsi.Document("script", f"😀 {SCRIPT} about a quokka and an engine", SCRIPT),
        lsi.Document("book", book.replace("Paragraph 70.", "A wombat."), "A long book"),
    ]
    path = tmp_path_factory.mktemp("web") / "a.db"
    with lsi.Index.build(documents, path) as index, serving(index) as address:
        yield index, address


@pytest.fixture(scope="session")
def tickets():
    return [
        {
            "id": f"T-{1000 + n}",
            "title": FAULTS[n % 5][0],
            "text": f"{FAULTS[n % 5][1]}. It was reported from desk {n} on floor {n % 4}.",
            "status": ["open", "closed", "Open", "waiting", "closed", "open", "closed"][n % 7],
            "priority": ["low", "high", "normal"][n % 3],
            "team": ["Facilities", "IT"][n % 2],
            "site": ["Leeds", "York", "Hull", "Bath"][n % 4],
            "owner": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy"][n % 9],
            "channel": ["phone", "mail"][n // 100],
            "billed": ["yes", "no"][n // 7 % 2],
            "opened": str(date(2025, 1, 1) + timedelta(n)),
            "cost": 10 + 7 * n,
        }
        for n in range(200)
    ]


def write_manual(path, articles):
    """A hundred pages in ten chapters. Pages 12, 73 and 90 mention a wombat."""
    pdf = Canvas(str(path))
    pdf.setTitle("Field manual")
    for page in range(1, 101):
        if page % 10 == 1:
            pdf.bookmarkPage(str(page))
            pdf.addOutlineEntry(f"Chapter {page // 10 + 1}", str(page))
        aside = {12: "A wombat passed.", 73: "The wombat digs a burrow.", 90: "Wombats sleep."}
        text = pdf.beginText(60, 780)
        text.textLines(textwrap.wrap(f"{articles[page].text} {aside.get(page, '')}".strip(), 70))
        pdf.drawText(text)
        pdf.showPage()
    pdf.save()


@pytest.fixture(scope="package")
def mixed(project, articles, tickets, tmp_path_factory):
    """An index of notes, tickets and a long PDF."""
    with chdir(tmp_path_factory.mktemp("mixed")):
        shutil.copytree(project / "corpora/articles", "notes")
        files = {
            "notes/garden.md": GUIDE,
            "notes/cars/garden copy.md": GUIDE,
            "notes/script.md": f"# {SCRIPT}\n\n😀 {SCRIPT} A quokka. [Go](javascript:alert(1))",
            "notes/numbat.html": f"<title>Numbat</title><p>The numbat eats termites.</p>{SCRIPT}",
        }
        for name, text in files.items():
            with open(name, "w", encoding="utf-8") as file:
                file.write(text)
        with open("tickets.csv", "w", newline="") as file:
            table = csv.DictWriter(file, list(tickets[0]))
            table.writeheader()
            table.writerows(tickets)
        write_manual("manual.pdf", articles)
        index = lsi.Index.build(["notes", "tickets.csv", "manual.pdf"], "lsi.db")
    with index:
        yield index


@pytest.fixture(scope="package")
def site(mixed):
    with serving(mixed, "--files") as address:
        yield address


@pytest.fixture(scope="package")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, site):
    """A page whose scripts may not fail, nor ask for anything from another server."""
    with browser.new_context(base_url=site, locale="en-GB") as context:
        page, errors, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request))
        yield page
    assert errors == []
    visited = {urlsplit(each.url).netloc for each in requests if each.is_navigation_request()}
    assert {urlsplit(each.url).netloc for each in requests} == visited
    assert all(server.startswith("127.0.0.1:") for server in visited)


class Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy, path = self.server, self.path.removeprefix("/team/search")
        if path == self.path or proxy.is_broken:
            return self.send_error(502 if proxy.is_broken else 404)
        if proxy.holds(path):
            proxy.released.wait(60)
        upstream = HTTPConnection(urlsplit(proxy.upstream).netloc)
        upstream.request(
            "GET", path, headers={k: v for k, v in self.headers.items() if k != "Host"}
        )
        with upstream.getresponse() as answer, suppress(ConnectionError):
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())
        return upstream.close()

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(site):
    """A reverse proxy under a sub-path. It can break, or hold some requests until released."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.address = f"http://127.0.0.1:{proxy.server_port}/team/search/"
        proxy.upstream, proxy.is_broken = site, False
        proxy.holds, proxy.released = lambda _: False, threading.Event()
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        yield proxy
        proxy.released.set()
        proxy.shutdown()
