import zipfile

import pytest

LINKS = '<a href="/">Home</a> | <a href="/a">About</a> | <a href="/c">Contact</a>'
HEADING = "<h1>Cooling<a href='#c'>#</a></h1>"
CONTENT = f"{HEADING}<p>The <b>radi</b>&shy;ator\n leaks, see <a href='x'>here</a>.</p>"


@pytest.mark.parametrize(
    "body",
    [
        f"<nav>Menu</nav><main>{CONTENT}</main><footer>Legal</footer>",
        f"<header><a href='/'>Site</a> motto</header>{CONTENT}<aside>{LINKS}</aside>",
        f"<div>{LINKS}</div>{CONTENT}<div id='footer'>Legal</div>",
        f"<ul><li>{LINKS.replace('|', '<li>')}</ul>{CONTENT}",
        f"<script>var a</script><style>p {{}}</style><!-- x -->{CONTENT}<p hidden>Secret</p>",
        f"<main></main><div class='sidebar'><article>{CONTENT}</article></div>",
        f"<header>{CONTENT}</header>",
        f"{CONTENT}<p><a href='1'>Prev</a> | <a href='0'>Up</a> | <a href='3'>Next</a>",
        "<div>" * 3000 + CONTENT,
    ],
    ids=["main", "header", "links", "list", "unseen", "wrapped", "title block", "steps", "deep"],
)
def test_a_page_gives_its_content_and_not_its_furniture(read, body):
    reading = read("a.html", f"<!doctype html><title>Untitled</title><body class='menu'>{body}")
    assert reading.document.text == "Cooling\n\nThe radiator leaks, see here."
    assert reading.document.title == reading.place_of("radiator").heading == "Cooling"


@pytest.mark.parametrize(
    "part",
    [
        "<aside>Zebra steak</aside>",
        "<main>One</main><div>Zebra steak</div>",
        "<section id='menu'><p>Zebra steak</section>",
        "<div class='sidebar'>Zebra steak</div>",
        "<footer>Zebra steak on Sundays</footer>",
        "<ul><li><a href='a'>Zebra steak</a><li><a href='b'>Soup</a><li><a href='c'>Pie</a></ul>",
        "<aside><a href='a'>Zebra steak and how to cook it</a></aside>",
        "<button>Is the Zebra steak fresh?</button>",
        "<svg><text>Zebra</text><text>steak</text></svg>",
        "<p>Zebra steak<sup>12</sup>.",
        "<script/><h2/><a href='x'/><p>Zebra steak",
    ],
)
def test_what_may_be_content_is_kept(read, part):
    assert "Zebra steak " in " ".join(read("a.html", CONTENT + part).document.text.split()) + " "


def test_sections_have_levels_and_anchors_and_a_box_names_none(read):
    page = """<div id=ad></div><h1>Car</h1>one<section id=cool><span id=x></span><h2>Cooling</h2>
        <div class=note><h3>Mind this</h3>two</div><h4>Tip</h4>three<dl><dt id=fan>Fan<dd>four</dl>
        </section><a name=oil></a><h2>Oil</h2>five<h3><span id=w>Weight</span></h3>six"""
    reading = read("a.html", page)
    places = map(reading.place_of, ["one", "two", "three", "four", "five", "six"])
    assert [(place.heading, place.level, place.anchor) for place in places] == [
        ("Car", 1, ""),
        ("Cooling", 2, "cool"),
        ("Cooling", 2, "cool"),
        ("Cooling", 2, "fan"),
        ("Oil", 2, "oil"),
        ("Weight", 3, "w"),
    ]


def test_cells_and_lines_stay_apart_and_code_keeps_its_shape(read):
    page = "<table><tr><td>a<td>b<tr><td>c<br>d</table><pre>if x:\n  y</pre>e<h2>f<br>g</h2>"
    assert read("a.html", page).document.text == "a\nb\n\nc\nd\n\nif x:\n  y\n\ne\n\nf g"


def test_a_page_of_nothing_but_links_is_kept(read):
    assert read("a.html", LINKS).document.text == "Home | About | Contact"


def test_the_declared_encoding_the_title_and_the_author_are_read(read):
    page = '<meta charset="koi8-r"><meta name="Author" content="Ada"><title>Мир</title>Привет'
    document = read("a.html", page.encode("koi8-r")).document
    assert (document.title, document.text, document.fields) == ("Мир", "Привет", {"author": "Ada"})


def test_a_book_is_read_in_the_order_of_its_spine(read, tmp_path):
    chapter = (
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    )
    parts = {
        "META-INF/container.xml": """<container
            xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
            <rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>""",
        "book/content.opf": """<package xmlns="http://www.idpf.org/2007/opf">
            <metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Cars</dc:title></metadata>
            <manifest><item id="a" href="a.xhtml"/><item id="b" href="../b%20c.xhtml"/></manifest>
            <spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
        "book/a.xhtml": chapter.format("<h1>Two</h1><p>radiator</p>"),
        "b c.xhtml": chapter.format("<h1>One</h1>"),
    }
    with zipfile.ZipFile(tmp_path / "a.epub", "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    reading = read("a.epub")
    assert (reading.document.title, reading.document.text) == ("Cars", "One\n\nTwo\n\nradiator")
    assert reading.place_of("radiator").heading == "Two"

    with zipfile.ZipFile(tmp_path / "a.epub", "a") as book:
        book.writestr("META-INF/encryption.xml", '<e><CipherReference URI="book/a.xhtml"/></e>')
    assert read("a.epub").reason == "locked with DRM"
