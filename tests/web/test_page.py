import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, served):
    with browser.new_context(base_url=served[1]) as context:
        page, errors, addresses = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        page.goto("/")
        yield page
    assert errors == []
    assert all(address.startswith(served[1]) for address in addresses)


def test_search_filter_and_read_by_keyboard(page):
    hits = page.locator(".hit > a")
    page.get_by_role("searchbox").press_sequentially("bank")
    expect(page.locator(".hit mark").first).to_have_text(re.compile("bank", re.I))
    page.get_by_label("subject").select_option("subject=earth")
    expect(hits.first).to_have_text("Trees and Bank Erosion")
    page.reload()
    expect(page.get_by_label("subject")).to_have_value("subject=earth")
    page.get_by_text("Why this hit").first.click()
    expect(page.locator(".why").first).to_contain_text(re.compile(r"bank \d+%"))
    for key in "/", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Trees and Bank Erosion")
    similar = page.locator("aside a").first
    title = similar.inner_text()
    similar.click()
    expect(page.locator("h1")).to_have_text(title)
    page.get_by_text("Back to the hits").click()
    page.locator(".words a").first.click()
    expect(page.get_by_role("searchbox")).to_have_value(re.compile(r"bank \w+"))


def test_markup_in_a_document_stays_text(page):
    page.goto("/?q=quokka")
    expect(page.locator(".hit mark")).to_have_text("quokka")
    page.locator(".hit > a").first.click()
    expect(page.locator("h1")).to_contain_text("<script>")
    expect(page.locator("main script, main img")).to_have_count(0)


def test_a_long_document_opens_at_its_passage_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("/?q=wombat")
    page.get_by_text("A long book").click()
    expect(page.locator(".here")).to_contain_text("wombat")
    expect(page.locator(".here")).to_be_in_viewport()
    assert page.locator("html").evaluate("html => html.scrollWidth") <= 360


def test_a_misspelling_and_a_bad_filter_are_explained(page):
    page.goto("/?q=telescpoe")
    page.get_by_role("status").get_by_text("telescope").click()
    expect(page.locator(".hit").first).to_be_visible()
    page.goto("/?q=star&rule=colour=red")
    expect(page.get_by_role("status")).to_contain_text("No document has a field called colour")


def test_the_map_zooms_and_opens_a_document(page, served):
    page.get_by_role("link", name="Map").click()
    canvas = page.locator("canvas")
    canvas.wait_for(timeout=60_000)
    whole = canvas.screenshot()
    page.get_by_label("Zoom in").click()
    assert canvas.screenshot() != whole
    page.get_by_label("Zoom out").click()
    points, box = served[0].map_points()["points"], canvas.bounding_box()
    heights, leftmost = [point["y"] for point in points], min(points, key=lambda point: point["x"])
    up = 0.04 + 0.92 * (leftmost["y"] - min(heights)) / (max(heights) - min(heights))
    canvas.click(position={"x": 0.04 * box["width"] - 2, "y": (1 - up) * (box["height"] - 2)})
    expect(page.locator("h1")).to_have_text(leftmost["title"])
