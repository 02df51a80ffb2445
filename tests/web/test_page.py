"""Whole jobs, done in a browser."""

import re
from collections import Counter
from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 640}


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def visit(page, address):
    page.goto(address)
    return settled(page)


def titles(page):
    return page.locator(".hit h2 a")


def facet(page, name):
    return page.get_by_role("group", name=name, exact=True)


def counts(group):
    return {
        label.lower(): int(count)
        for label, count in (
            text.split("\n") for text in group.locator(".option").all_inner_texts()
        )
    }


def test_search_filter_and_read_by_keyboard(page):
    visit(page, "/").keyboard.type("bank")
    expect(page.locator(".hit mark").first).to_have_text(re.compile("bank", re.I))
    facet(settled(page), "Folder").get_by_label("notes/earth").press("Space")
    expect(titles(page).first).to_have_text("Trees and Bank Erosion")
    expect(page.get_by_label("notes/earth").and_(page.locator("input"))).to_be_focused()
    page.reload()
    expect(facet(page, "Folder").get_by_label("notes/earth")).to_be_checked()
    page.get_by_text("Why this hit").first.press("Enter")
    expect(page.locator(".why").first).to_contain_text(re.compile(r"bank \d+%"))
    for key in "/", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Trees and Bank Erosion")
    similar = page.locator(".similar a").first
    title = similar.inner_text()
    similar.press("Enter")
    expect(page.locator("h1")).to_have_text(title)
    page.get_by_label("Back to the hits").press("Enter")
    page.locator(".list .related a").first.press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value(re.compile(r"bank \w+"))


def test_hits_follow_each_key(page):
    visit(page, "/")
    for typed in ("printer"[:n] for n in range(1, 8)):
        page.keyboard.type(typed[-1])
        expect(page).to_have_title(f"{typed} · lsi")
        expect(page.locator(".hit mark").first).to_have_text(re.compile(f"^{typed}", re.I))
    expect(titles(page).first).to_have_text("Printer jams")
    first = page.locator(".hit").first
    expect(first.locator(".where code")).to_have_text(re.compile(r"T-1\d+"))
    expect(first.locator(".fields")).to_contain_text("Status")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_with_no_query_tickets_are_browsed_by_status_and_dates(page, tickets):
    visit(page, "/")
    for name in [*map(str.title, list(tickets[0])[3:]), "Folder"]:
        expect(facet(page, name)).to_be_visible()
    assert counts(facet(page, "File type")) == {"csv": 200, "md": 105, "html": 1, "pdf": 1}
    assert counts(facet(page, "Status")) == Counter(t["status"].lower() for t in tickets)

    facet(page, "Status").get_by_label("open").check()
    facet(settled(page), "Opened").get_by_label("From").press_sequentially("02022025", delay=20)
    facet(settled(page), "Opened").get_by_label("To").fill("2025-02-28")
    month = [t for t in tickets if "2025-02-02" <= t["opened"] <= "2025-02-28"]
    wanted = [t for t in month if t["status"].lower() == "open"]
    expect(page.locator("h1")).to_have_text(f"{len(wanted)} documents")
    assert counts(facet(page, "Site")) == Counter(t["site"].lower() for t in wanted)
    assert counts(facet(page, "Status")) == Counter(t["status"].lower() for t in month)

    page.get_by_label("Sort").select_option("opened:desc")
    expect(page.locator(".hit .where code")).to_have_text([t["id"] for t in reversed(wanted)])
    page.get_by_label("Remove the filter Status: open").click()
    expect(page.locator("h1")).to_have_text(f"{len(month)} documents")


def test_on_a_phone_the_filters_are_a_sheet_that_stays_open(page):
    page.set_viewport_size(PHONE)
    visit(page, "/?q=van").get_by_role("button", name="Filters").click()
    facet(page, "Team").get_by_label("Facilities").check()
    expect(page.locator("h1")).to_have_text(re.compile("^20 hits"))
    expect(page.locator(".filters")).to_be_in_viewport(ratio=1)
    page.locator("h1").click()
    expect(page.locator(".filters")).to_be_hidden()


def test_an_encoder_waits_until_the_typing_rests(page):
    def with_an_encoder(route):
        asked.append("encoder=none" not in route.request.url)
        route.fulfill(json=route.fetch().json() | {"has_encoder": True})

    asked = []
    visit(page, "/").route("**/api/browse*", with_an_encoder)
    page.get_by_role("searchbox").fill("van")
    expect(page.get_by_text("Related words", exact=True)).to_be_visible()
    assert asked == [False, True]


def test_a_filter_in_the_address_is_shown_and_kept(page):
    visit(page, "/?where=status=OPEN&rule=cost>1000&where=site=Nowhere&where=site=York")
    page.keyboard.type("van")
    expect(page).to_have_title("van · lsi")
    shown = ["Status: OPEN", "Cost over 1000", "Site: Nowhere", "Site: York"]
    expect(page.locator(".chip.active")).to_have_text(shown)
    expect(facet(page, "Status").get_by_label("open")).to_be_checked()
    visit(page, "/?q=star&rule=colour=red")
    expect(page.locator(".failure")).to_contain_text("No document has a field called colour")
    page.get_by_label("Remove the filter").click()
    expect(titles(page).first).to_be_visible()


def test_each_word_that_must_be_lacking_is_left_out(page):
    visit(page, "/?where=ext=csv").get_by_label("Lacks the words").press_sequentially("van laptop")
    expect(page.locator("h1")).to_have_text("120 documents")
    expect(page.get_by_label("Lacks the words", exact=True)).to_be_focused()


def test_a_misspelling_is_replaced_as_a_whole_word(page):
    visit(page, "/?q=leaking+hose+leakin+&mode=lexical")
    page.locator(".note").get_by_text("leaking hose leaking", exact=True).click()
    expect(page.get_by_role("searchbox")).to_have_value("leaking hose leaking ")
    visit(page, "/?q=telescpoe")
    expect(page.locator(".note")).to_contain_text("Showing hits for telescope")
    page.get_by_text("Search as typed").click()
    expect(page.locator("h1")).to_have_text("No hits")


@pytest.mark.parametrize("way", ["browser", "link"])
def test_back_restores_the_hits_the_place_and_the_focus(page, way):
    visit(page, "/?q=reported")
    for listed in 20, 40:
        page.get_by_text("Show more").press("Enter")
        expect(titles(page).nth(listed)).to_be_focused()
    titles(page).nth(60).scroll_into_view_if_needed()
    place = titles(page).nth(60).bounding_box()
    titles(page).nth(60).click()
    expect(page.locator("article mark")).to_be_in_viewport()
    page.go_back() if way == "browser" else page.get_by_label("Back to the hits").click()
    expect(titles(page)).to_have_count(80)
    expect(titles(page).nth(60)).to_be_focused()
    assert titles(page).nth(60).bounding_box() == place


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desk", "phone"])
def test_a_long_pdf_is_read_from_its_match(page, size):
    page.set_viewport_size(size)
    visit(page, "/?q=wombat+burrow&where=ext=pdf").get_by_text("Field manual").click()
    current, menu = page.locator("mark.current"), page.get_by_label("Page", exact=True)
    expect(current).to_have_text("burrow")  # the rarer word
    expect(current).to_be_in_viewport()
    expect(menu).to_have_value("73")
    assert "\n" not in page.locator("p", has=current).text_content()
    expect(page.get_by_text("Open original")).to_have_attribute("href", re.compile("#page=73$"))
    for name in "Search", "Back to the hits", "Next match":
        expect(page.get_by_label(name, exact=True)).to_be_in_viewport()

    page.keyboard.type("n")
    expect(current).to_have_text("Wombats")
    expect(menu).to_have_value("90")
    page.reload()
    expect(current).to_have_text("Wombats")
    expect(current).to_be_in_viewport()
    if size == PHONE:
        page.get_by_role("button", name="Contents").click()
    page.get_by_role("link", name="Chapter 2").click()
    expect(menu).to_have_value("11")
    page.get_by_label("Next match").click()
    expect(menu).to_have_value("12")
    if size == PHONE:
        page.get_by_role("button", name="Similar").click()
    # The filter is for PDFs, and there is no other.
    expect(page.locator(".similar a").first).to_be_in_viewport()
    assert page.locator("html").evaluate("html => html.scrollWidth") <= size["width"]


def test_a_sentence_of_the_summary_leads_to_its_page(page, mixed):
    sentences = mixed.summary("manual.pdf").to_dict()["sentences"]
    links = visit(page, "/?id=manual.pdf").locator(".summary a")
    expect(links).to_have_text([sentence["text"] for sentence in sentences])
    links.last.click()
    expect(page.get_by_label("Page", exact=True)).to_have_value(str(sentences[-1]["page"]))


def test_copies_are_one_hit_and_markdown_is_formatted(page):
    visit(page, "/?q=trowel")
    expect(page.locator(".hit", has_text="Garden guide")).to_have_count(1)
    page.get_by_text("1 copy").click()
    page.locator(".copies a").click()
    expect(page.locator("td mark.current")).to_have_text("Trowel")
    expect(page.locator(".text h2")).to_have_text(["Tools", "Pests"])
    shown = page.locator("article").inner_text()
    assert (shown.count("Garden guide"), "#" in shown, "**" in shown) == (1, False, False)


def test_no_document_runs_a_script(page):
    visit(page, "/?q=quokka")
    expect(page.locator(".snippet mark")).to_have_text("quokka")
    titles(page).first.click()
    expect(page.locator("article h1")).to_contain_text("<script>")
    expect(page.locator("main script, main img, .text a")).to_have_count(0)
    with page.context.expect_page() as opened:
        visit(page, "/?q=termites").get_by_text("Open original").first.click()
    expect(opened.value.get_by_text("The numbat eats termites.")).to_be_visible()
    assert opened.value.title() == "Numbat"
    assert opened.value.evaluate("origin") == "null"


def test_the_map_lights_hits_lists_groups_and_keeps_its_zoom(page, mixed):
    def zoom():
        return parse_qs(urlsplit(page.url).query).get("zoom")

    visit(page, "/").get_by_role("link", name="Map").click()
    canvas = page.locator("canvas")
    whole, drawn = canvas.screenshot(), page.request.get("api/map").json()
    page.get_by_role("searchbox").fill("telescope")
    expect(page.locator(".lit a").first).to_have_text(mixed.search("telescope")[0].title)
    assert canvas.screenshot() != whole
    page.locator(".subject").first.click()
    expect(page.locator(".members a")).to_have_count(drawn["sizes"][0])

    fingers, box = page.context.new_cdp_session(page), canvas.bounding_box()
    for kind, reach in ("touchStart", [-50, 50]), ("touchMove", [-150, 150]), ("touchEnd", []):
        touches = [{"x": box["width"] / 2 + x, "y": 400} for x in reach]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    expect(page).to_have_url(re.compile("zoom=3_"))
    pinched, picture = zoom(), canvas.screenshot()
    page.locator(".members a").first.click()
    page.get_by_label("Back to the map").click()
    expect(page.locator(".members a").first).to_be_focused()
    assert (zoom(), canvas.screenshot()) == (pinched, picture)

    point = min(drawn["points"], key=lambda point: point["x"])
    visit(page, f"/?view=map&zoom=100_{point['x']}_{point['y']}").locator("canvas").click()
    expect(page.locator("article h1")).to_have_text(point["title"])


@pytest.mark.parametrize(
    "address",
    ["/?q=printer&where=site=York", "/?q=trowel&id=notes/garden.md", "/?view=map&q=oil", "/?id=x"],
)
def test_every_view_is_accessible(page, address):
    visit(page, address)
    for scheme, size in ("light", page.viewport_size), ("dark", PHONE):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()
        assert page.locator("html").evaluate("html => html.scrollWidth") <= size["width"]


def test_a_snippet_shows_no_markdown_syntax(page):
    snippet = visit(page, "/?q=tomatoes").locator(".snippet").first
    expect(snippet).to_contain_text("Water the tomatoes daily, and see the price list.")
    expect(snippet.locator("mark")).to_have_text("tomatoes")


def test_a_folder_too_long_for_its_facet_keeps_its_end(page):
    label = facet(visit(page, "/"), "Folder").locator(".option span", has_text="notes/earth")
    label.evaluate("label => label.style.maxWidth = '3rem'")
    box, text = label.bounding_box(), label.locator("bdi").bounding_box()
    assert text["x"] < box["x"]
    assert text["x"] + text["width"] == pytest.approx(box["x"] + box["width"], abs=1)
