"""The page behind a reverse proxy, and with a server that is slow, stopped or wants a token."""

import socket
import threading
from urllib.parse import urlsplit

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import lsi
from lsi.web.server import application


def first_hit(page):
    return page.locator(".hit h2").first


def test_a_late_answer_never_replaces_a_newer_one(page, proxy):
    page.goto(f"{proxy.address}?q=van")
    expect(first_hit(page)).to_have_text("Van needs a service")
    proxy.holds = lambda path: "q=printer" in path
    page.get_by_role("searchbox").fill("printer")
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    expect(page.locator("#waiting")).to_contain_text("Still waiting for the server")
    page.get_by_role("searchbox").fill("laptop")
    expect(first_hit(page)).to_have_text("Laptop will not charge")
    proxy.released.set()
    expect(page.get_by_text("Related words", exact=True)).to_be_visible()
    expect(first_hit(page)).to_have_text("Laptop will not charge")
    expect(page.locator("#waiting")).to_be_empty()


def test_a_bad_gateway_is_explained_and_enter_tries_again(page, proxy):
    page.goto(f"{proxy.address}?q=van")
    expect(first_hit(page)).to_be_visible()
    proxy.is_broken = True
    page.get_by_role("searchbox").fill("printer")
    expect(page.locator(".failure")).to_contain_text("HTTP 502")
    expect(page.locator(".hit")).to_have_count(0)
    proxy.is_broken = False
    page.keyboard.press("Enter")
    first_hit(page).get_by_text("Printer jams").click()
    original = page.get_by_text("Open original").and_(page.locator(".tools a"))
    assert page.request.get(original.evaluate("link => link.href")).text().startswith("id,title")


def test_a_stopped_server_is_explained_and_a_new_one_is_picked_up(page, build, serve):
    index = build([lsi.Document(id, "A fox.", fields={"den": "oak"}) for id in "ab"])
    with serve(index) as address:
        page.goto(address)
        expect(page.locator("h1")).to_have_text("2 documents")
        expect(page.get_by_text("Open original")).to_have_count(0)
    page.keyboard.type("fox")
    expect(page.locator("h1")).to_have_text("The server cannot be reached")
    index.add([lsi.Document("c", "A red fox.", fields={"den": "elm"})])
    with serve(index, port=urlsplit(address).port):
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("group", name="Den").locator("span")).to_have_text(["oak", "elm"])


@pytest.fixture
def guarded(mixed, proxy):
    """The proxy, in front of a server whose token is `sesame`."""
    config = uvicorn.Config(application(mixed, token="sesame"), log_config=None, ws="none")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        proxy.upstream = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield proxy.address
        server.should_exit = True
        thread.join()


def test_a_colleague_enters_the_token_and_gets_the_view_that_was_sent(page, guarded):
    page.goto(f"{guarded}?q=trowel&id=notes/garden.md")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not this server’s token")
    assert not Axe().run(page).violations_count
    page.get_by_label("Token").fill("http://somewhere:8000/?token=sesame")
    page.keyboard.press("Enter")
    expect(page.locator("mark.current")).to_have_text("Trowel")
    assert [cookie["path"] for cookie in page.context.cookies()] == ["/team/search"]

    page.context.clear_cookies()
    page.goto(f"{guarded}?q=trowel&id=notes/garden.md&token=sesame")
    expect(page.locator("mark.current")).to_have_text("Trowel")
    assert "sesame" not in page.url
