"""Plain text, Markdown, reStructuredText and notebooks."""

import bz2
import gzip
import lzma

import nbformat
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from lsi.errors import SourceError
from lsi.readers.files import read_text

PROSE = "Müller’s café is open.\n\nThe naïve waiter brings crème brûlée.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_in_any_encoding_and_with_any_line_end(read, encoding, line_end):
    reading = read("a.txt", PROSE.replace("\n", line_end).encode(encoding))
    document = reading.document
    assert (document.id, document.row, document.title, document.text) == ("", 0, "", PROSE)
    assert reading.place_of("waiter").line == 3


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_packed_file_is_read_by_the_format_inside(read, suffix, packer):
    assert read(f"a.md.{suffix}", packer.compress(b"# Plan\nwords")).document.title == "Plan"
    assert read(f"NEWS.{suffix}", packer.compress(b"words")).document.text == "words"
    assert "damaged" in read(f"cut.txt.{suffix}", packer.compress(b"words" * 99)[:-9]).reason


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.txt", "Grüße aus Köln ü".encode()[:-1], "Grüße aus Köln \ufffd"),
        ("a.html", "<meta charset=utf-8>Grüße ".encode() + b"\xe9!", "Grüße \ufffd!"),
    ],
)
def test_a_bad_byte_costs_one_character_and_is_reported(read, name, data, text):
    reading = read(name, data)
    assert reading.documents[0].text == text
    assert "1 of its characters are not utf-8" in reading.reasons[0]


def test_a_log_with_a_hole_from_a_crash_is_text(read):
    text = read("a.log", b"before" + bytes(4096) + b"after").document.text
    assert text.split() == ["before", "after"]


def test_a_doubtful_encoding_is_reported_and_the_option_settles_it(run, write):
    write({"a.txt": ("Grüße aus Köln, die Größe ändert sich.\n" * 50).encode() + b"caf\xe9\n"})
    run("index", "a.txt")
    assert "doubtful" in run("info", "--json").json["skipped"][0]["reason"]
    run("index", "a.txt", "--encoding", "utf-8")
    assert run("get", "a.txt").out.startswith("Grüße aus Köln")
    write({"a.txt": "Süße Grüße ".encode() + b"\xe9 Ende"})
    run("index")
    assert run("get", "a.txt").out == "Süße Grüße \ufffd Ende\n"
    assert "klingon" in run("index", "a.txt", "--encoding", "klingon", status=2).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_streamed_lines_do_not_depend_on_where_blocks_end(read, monkeypatch, encoding):
    lines = ["plain ascii words"] * 60 + ["Müller’s café is open, and the naïve waiter waits"] * 20
    for size in range(1000, 1010):
        monkeypatch.setattr("lsi.readers.source.HEAD_BYTES", size)
        documents = read("a.txt", "\r\n".join(lines).encode(encoding), lines=True).documents
        assert [(line.row, line.text) for line in documents] == list(enumerate(lines, 1))


def test_source_code_keeps_its_line_numbers(read):
    assert read("a.py", "\n\n# not a heading\nmax_retry = 3\n").place_of("max_retry")[1:4] == (
        "",
        0,
        4,
    )


def test_colour_codes_and_nul_do_not_stick_to_words(read):
    text = "plain words in a long log\n" * 20
    assert read("a.log", text + "\x1b[1;31mfailed\x1b[0m\0now").document.text == text + "failed now"


@pytest.mark.parametrize(
    "coloured",
    [
        "\x1b[01;31m\x1b[Kfailed\x1b[m\x1b[K",  # grep and gcc
        "\x1b[1mfailed\x1b(B\x1b[m",  # tput
        "\x1b]0;a title\a\x1b[?25l\x1b[2Kfailed",
        "\x1b]8;;file:///a\x1b\\failed\x1b]8;;\x1b\\",  # a link
    ],
)
def test_a_terminal_s_other_codes_leave_only_the_words(read, coloured):
    assert read("a.log", f"it {coloured} now").document.text == "it failed now"


def test_lines_become_documents_whose_ids_survive_reordering(read):
    first = read("a.txt", "one\n\n  two \n", lines=True).documents
    second = read("b.txt", "two\none", lines=True).documents
    assert [(line.text, line.row) for line in first] == [("one", 1), ("two", 3)]
    assert [line.id for line in first] == [line.id for line in reversed(second)]
    assert first[0].id != first[1].id


def test_files_without_text_say_why(read, tmp_path):
    Image.new("RGB", (32, 32)).save(tmp_path / "photo.txt", "JPEG")
    assert read("photo.txt").reason == "binary data, not text"
    assert read("a.txt", "").reason == read("b.md", " \n\n").reason == "empty"
    assert read("app.js", "var a=1;" * 500, named=False).reason == "minified code"
    assert read("gone.txt").reason == "No such file or directory"


def test_markdown_headings_are_those_that_commonmark_finds(read):
    text = (
        "# One #\ntext\n```sh\n# comment\n```\n\nTwo\n===\n\n~~~\n```\n# no\n~~~\n#tag\n\n"
        "    # code\n\n<!--\n# hidden\n-->\n\n- item\n---\n\nThree\n---\n  ### C#\n"
    )
    tokens = MarkdownIt().parse(text)
    expected = [
        (tokens[place + 1].content, token.map[0] + 1, int(token.tag[1]))
        for place, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    document = read("a.md", text).document
    assert [(part.heading, part.line, part.level) for part in document.sections] == expected
    assert (document.title, document.text) == ("One", text)


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Plan\ndate: 2024-03-01\ntags: [a, b]\n---\n",
        '+++\ntitle = "Plan"\ndate = 2024-03-01\ntags = ["a", "b"]\n+++\n',
    ],
)
def test_front_matter_becomes_fields_and_lines_still_count_from_the_top(read, front):
    reading = read("a.md", front + "\n## The [`cost`](x.md)\n\nradiator\n")
    assert reading.document.title == "Plan"
    assert reading.document.fields == {"date": "2024-03-01", "tags": ["a", "b"]}
    assert reading.place_of("radiator")[1:4] == ("The cost", 0, 9)


def test_front_matter_stays_as_typed(read):
    typed = {"version": "1.10", "zip": "01234", "lang": "no", "at": "12:30", "size": "1_000"}
    lines = "".join(f"{name}: {value}\n" for name, value in typed.items())
    fields = read("a.md", f"---\n{lines}n: 7\nx: 0.5\ndraft: true\n---\nwords").document.fields
    assert fields == typed | {"n": 7, "x": 0.5, "draft": True}


def test_broken_front_matter_is_kept_as_text(read):
    reading = read("a.md", "---\ntitle: a: b\n---\nradiator")
    assert "title: a: b" in reading.document.text
    assert "not valid YAML" in reading.notes[0]


def test_embedded_images_are_left_out(read):
    text = read("a.md", f"![a cat](data:image/png;base64,{'iVBOR+w0' * 999}) sits").document.text
    assert text == "![a cat](data:image/png) sits"


def test_restructuredtext_has_headings_and_lines(read):
    reading = read("a.rst", ".. _top:\n\n=====\nGuide\n=====\n\n----\n\n``Use``\n-------\nradiator")
    assert reading.document.title == "Guide"
    assert reading.place_of("radiator")[1:4] == ("Use", 0, 11)
    assert [(part.level, part.anchor) for part in reading.document.sections[1:]] == [
        (1, "top"),
        (2, ""),
    ]


def test_a_notebook_gives_prose_and_code_and_printed_text(read):
    new = nbformat.v4
    output = new.new_output("display_data", {"image/png": "iVBORw0K"})
    printed = new.new_output("stream", text="\x1b[1mloss\x1b[0m 3")
    cells = [
        new.new_markdown_cell("# Study\nintro\n## Method"),
        new.new_code_cell("# comment\nfit(radiator)", outputs=[output, printed]),
    ]
    reading = read("a.ipynb", nbformat.writes(new.new_notebook(cells=cells)))
    assert reading.document.text == "Study\n\nintro\n\nMethod\n\n# comment\nfit(radiator)\n\nloss 3"
    assert (reading.document.title, reading.place_of("radiator").heading) == ("Study", "Method")


def test_latex_gives_its_words_on_their_lines(read):
    typed = r"""\documentclass[a4paper]{article}\usepackage{amsmath}
\title{On Sch\"on's {Law}}\author{Ann}
\begin{document} % a remark
\section*{The \emph{caf\'e}}\label{sec:one}
Stra\ss e, \c{c}a, na\"{\i}ve, hy\-phen, 5\%~of $\alpha$ decay\footnote{noted}
\includegraphics[width=3cm,
  angle=9]{plot.png}\href{http://a.b}{linked} \unknown{kept}
\begin{verbatim}100% \raw\end{verbatim} radiator
\end{document}"""
    reading = read("a.tex", typed)
    assert " ".join(reading.document.text.split()) == (
        "On Schön's Law Ann The café Straße, ça, naïve, hyphen, 5% of α decay noted linked kept "
        "100% \\raw radiator"
    )
    assert (reading.document.title, reading.document.fields) == (
        "On Schön's Law",
        {"author": "Ann"},
    )
    assert reading.place_of("radiator")[1:4] == ("The café", 0, 8)


def test_latex_keeps_its_lines_after_displays_and_spells_dotless_and_dotted_letters(read):
    typed = r"\[ x \] \newline na\"\i ve Mart\'\i n Kr\d{s}\d na" + "\nradiator"
    reading = read("a.tex", typed)
    assert reading.document.text.split() == ["x", "naïve", "Martín", "Krṣṇa", "radiator"]
    assert reading.place_of("radiator").line == 2


def test_subtitles_give_speakers_and_words_once_and_no_markup(read):
    cues = """WEBVTT\n\nNOTE unseen\n\nid-1\n00:01.000 --> 00:02.000 align:start
<v Ann>Fish &amp; <i>chips</i>\n\n1:00:03.000 --> 1:00:04.000\nFish &amp; chips\n{\\an8}for two\n"""
    reading = read("a.vtt", cues)
    assert reading.document.text == "Ann: Fish & chips\n\nfor two"
    assert read("a.srt", "1 \n0:0:1,0 --> 0:0:2,0 \nFish \n \n").document.text == "Fish"
    assert reading.place_of("two").heading == "01:00:03"


@pytest.mark.parametrize(
    ("cue", "text"),
    [
        (" \nlast<00:00:01.500><c> words</c>", "last words"),
        ("<v Ann>Ready?</v>\n<v.loud Bob Hay>Yes</v>", "Ann: Ready? Bob Hay: Yes"),
        ("if x < 3 and y > 4", "if x < 3 and y > 4"),
        ("one<br>two\\Nthree", "one two three"),
    ],
)
def test_subtitles_lose_no_words(read, cue, text):
    assert read("a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n{cue}\n").document.text == text
    assert read("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{cue}\n").document.text == text


def test_blank_subtitles_are_empty_and_not_damaged(read):
    assert read("a.srt", "\n\n").reason == "empty"


def test_read_text_adds_only_the_titles_that_the_text_lacks(tmp_path):
    (tmp_path / "a.md").write_text("# Plan\nwords")
    (tmp_path / "a.csv").write_text("title,text\nA,one\nB,two\n")
    assert read_text(tmp_path / "a.md") == "# Plan\nwords"
    assert read_text(tmp_path / "a.csv") == "A\n\none\n\nB\n\ntwo"
    with pytest.raises(SourceError, match=r"gone\.txt: No such file"):
        read_text(tmp_path / "gone.txt")
