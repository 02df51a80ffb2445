"""An outline that also takes what lies around the text: margins, properties and embedded files."""

import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from lsi.readers.formats.outline import Outline, one_line

# Word's outline levels count from 0, and this one means body text.
BODY_LEVEL = 9

# Word stores these names in English, whatever language it shows them in.
_HEADING_STYLE = re.compile(r"title|heading ?([1-9])", re.IGNORECASE)
# Control codes that enclose superscript text until its paragraph is complete.
_RAISE, _LOWER = "\x0e", "\x0f"
_SUPERSCRIPT = re.compile(rf"(?<!\w)(\w*){_RAISE}([^{_RAISE}{_LOWER}]*){_LOWER}(?=(\w?))")
# What stands before the raised ending of an ordinal or an abbreviation: 1st, XIXe, Mme.
_ABBREVIATED = re.compile(r"\d+|[IVX]+|\w")
# Word before 2007 keeps ruby in a field, as EQ \o\ad(\s\up 9(reading),base).
_RUBY_FIELD = re.compile(r"\s*EQ\b.*?\\s\\(?:up|do) ?\d+\((.*?)\)[,;](.*)\)")
# The Windows code pages that Python does not know as cp and their number.
_CODECS = {
    **{10000: "mac-roman", 10006: "mac-greek", 10007: "mac-cyrillic", 10029: "mac-latin2"},
    **{20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030"},
    **{28590 + part: f"iso8859-{part}" for part in range(1, 16)},
}


class OfficeOutline(Outline):
    """Collects an Office document. Its texts may hold the marks of `superscript`."""

    def __init__(self) -> None:
        super().__init__()
        self.title = self.author = ""
        self.embedded: dict[str, bytes] = {}
        # The parts that give no text, and why.
        self.unread: dict[str, str] = {}
        self._margins: set[str] = set()

    def block(self, text: str, *asides: str, level: int = 0) -> None:
        """Add a paragraph, or with a `level` a heading, and then its notes, comments and boxes."""
        if _RAISE in text:
            text = _unmarked(_SUPERSCRIPT.sub(_set_apart, text.replace(_LOWER + _RAISE, "")))
        if level:
            self.heading(text, level)
        else:
            self.paragraph(text)
        for aside in asides:
            self.block(aside)

    def margin(self, text: str) -> None:
        """Add a header, a footer or a master slide's text, unless it has been shown before."""
        if (line := one_line(text)) not in self._margins and not line.isdigit():
            self._margins.add(line)
            self.block(text)

    def embed(self, data: bytes, name: str = "") -> None:
        """Add an object or a file, which is read as a document of its own."""
        self.embedded[name or f"object{len(self.embedded) + 1}"] = data

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Read a part of a package, which costs only itself if it is missing or damaged."""
        try:
            yield
        except (KeyError, OSError, ParseError, BadZipFile, zlib.error):
            self.unread[name] = "missing or damaged"


def superscript(text: str) -> str:
    """Mark raised text, so that a note's number does not become part of the word before it."""
    return _RAISE + _unmarked(text) + _LOWER


def style_level(name: str) -> int:
    """The heading level of a Word style with this name, or 0 if it is no heading."""
    match = _HEADING_STYLE.fullmatch(name)
    return int(match[1] or 1) if match else 0


def ruby_field(instruction: str) -> tuple[str, str]:
    """The base text and the reading in a field's instruction, which are empty for other fields."""
    match = _RUBY_FIELD.match(instruction)
    return (match[2], match[1]) if match else ("", "")


def code_page(number: int) -> str:
    """The codec of a Windows code page, or "" if Python has none."""
    with suppress(LookupError):
        return codecs.lookup(_CODECS.get(number, f"cp{number}")).name
    return ""


def _unmarked(text: str) -> str:
    return text.replace(_RAISE, "").replace(_LOWER, "")


def _set_apart(match: re.Match[str]) -> str:
    word, raised, following = match.groups()
    is_ending = raised.isalpha() and _ABBREVIATED.fullmatch(word)
    before = " " if word and raised[:1].isalnum() and not is_ending else ""
    return word + before + raised + (" " if following else "")
