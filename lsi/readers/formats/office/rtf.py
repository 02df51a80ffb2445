"""Rich Text Format 1.9. A note, comment or text box follows the paragraph that it belongs to."""

import re
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field

from olefile import MAGIC

from lsi.readers.formats.office.outline import (
    BODY_LEVEL,
    OfficeOutline,
    code_page,
    ruby_field,
    style_level,
    superscript,
)

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?"  # A control word and its number.
    rb"|((?:[^\\{}\r\n]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)"  # Text.
    rb"|\\(.)|([{}])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")


def _words(words: str) -> set[bytes]:
    return set(words.encode().split())


_CHARACTERS = {
    **dict.fromkeys(_words("tab emspace enspace qmspace ~ pmartabql pmartabqc pmartabqr"), " "),
    **dict.fromkeys(_words("pindtabql pindtabqc pindtabqr"), " "),
    **{b"line": "\n", b"_": "-", b"emdash": "—", b"endash": "–", b"bullet": "•"},
    **{b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"},
    **{b"zwj": "\u200d", b"zwnj": "\u200c", b"chftn": superscript("")},
}
_PARAGRAPH_ENDS = _words("par sect page column cell nestcell row") | {b"\n", b"\r"}
# A destination says where a group's text goes. Those that start with \* are skipped if unknown.
_DESTINATIONS = {
    **dict.fromkeys(_words("footnote annotation shptxt dptxbxtext"), "aside"),
    **dict.fromkeys(_words("header headerl headerr headerf"), "margin"),
    **dict.fromkeys(_words("footer footerl footerr footerf"), "margin"),
    **dict.fromkeys(_words("fonttbl info shpinst do"), "holder"),
    **{word: word.decode() for word in _words("title author fldinst stylesheet objdata")},
}
_SKIPPED = _words(
    "colortbl pict sp shprslt listtext pntext xe tc nonesttables nonshppict mmathPict"
)
_CODE_PAGES = {b"mac": 10000, b"pc": 437, b"pca": 850}
# The code pages of \fcharset. The default, 1, is the document's own.
_CHARSETS = {
    **{77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 128: 932, 129: 949, 130: 1361, 134: 936},
    **{136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251},
    **{0: 1252, 222: 874, 238: 1250, 254: 437, 255: 850},
}


@dataclass
class _Story:
    """Where text goes: the body, or a note, header, field instruction or property."""

    kind: str
    pieces: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)

    def take(self) -> list[str]:
        """Return the paragraph so far and what belongs to it, and start another."""
        # Join surrogate pairs, which \u writes one half at a time.
        line = "".join(self.pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        texts, self.pieces, self.asides = [line, *self.asides], [], []
        return texts


@dataclass(slots=True)
class _Group:
    """The state that braces save and restore."""

    story: _Story
    # The nearest story that is shown, which the boxes and fields inside this group belong to.
    host: _Story
    font: int | None = None
    fallback_length: int = 1
    style: int = 0
    level: int = 0
    is_raised: bool = False
    is_deleted: bool = False


def add_content(data: bytes, outline: OfficeOutline) -> None:
    if not data.isascii() and b"\\bin" not in data:
        with suppress(UnicodeDecodeError):  # Scripts that fill in templates write plain UTF-8.
            data = _NOT_ASCII.sub(_escaped, data.decode("utf-8-sig")).encode()
    _Parser(outline).parse(data)


def _escaped(text: re.Match[str]) -> str:
    units = memoryview(text[0].encode("utf-16")[2:]).cast("H")
    return "{\\uc0" + "".join(f"\\u{unit}" for unit in units) + "}"


class _Parser:
    def __init__(self, outline: OfficeOutline) -> None:
        self._outline = outline
        body = _Story("body")
        self._groups = [_Group(body, body)]
        self._encoding = "cp1252"
        self._default_font = 0
        self._font_encodings: dict[int | None, str] = {}
        self._style_levels: dict[int, int] = {}
        self._margins: list[str] = []
        # Bytes not yet decoded, since a character's may be parted by a line end.
        self._bytes = bytearray()
        # After \u come some bytes for programs that do not know Unicode.
        self._fallback = 0

    def parse(self, data: bytes) -> None:
        position, skipped_depth, previous = data.find(b"{"), 0, b""
        while token := _TOKEN.search(data, position):
            word, number, text, symbol, brace = token.groups()
            position = token.end()
            if word == b"bin":
                position += max(int(number or 0), 0)
            elif skipped_depth and not brace:
                pass
            elif skipped_depth > 1 or (skipped_depth and brace == b"{"):
                skipped_depth += 1 if brace == b"{" else -1
            elif text:
                raw = _ESCAPE.sub(lambda m: m[2] or bytes([int(m[1], 16)]), text)
                self._bytes += raw[self._fallback :]
                self._fallback = max(self._fallback - len(raw), 0)
            elif brace:
                self._open() if brace == b"{" else self._close()
                if len(self._groups) == 1:
                    break
                # Of the two halves of \upr, the second says the same in Unicode.
                skipped_depth = int(brace == b"{" and previous == b"upr")
            elif word in _SKIPPED or (previous == b"*" and word not in (*_DESTINATIONS, b"ud")):
                skipped_depth = 1
            else:
                self._control(word or symbol, int(number) if number else None)
            previous = word or symbol
        else:
            self._outline.unread["the end"] = "missing or damaged"
        while len(self._groups) > 1:
            self._close()
        self._end_paragraph()
        self._outline.page(0)  # What follows is under no heading.
        for margin in self._margins:
            self._outline.margin(margin)

    def _open(self) -> None:
        self._decode()
        self._groups.append(copy(self._groups[-1]))

    def _close(self) -> None:
        self._decode()
        if self._groups[-1].story.kind == "stylesheet":
            self._define_style(self._groups[-1])
        story, outer = self._groups.pop().story, self._groups[-1]
        if story is outer.story or story is outer.host or outer.is_deleted:
            return
        text, *asides = story.take()
        match story.kind:
            case "aside":
                outer.host.asides += [text, *asides]
                outer.host.pieces.append(superscript(""))
            case "margin":
                self._margins += [*text.split("\n"), *asides]
            case "fldinst":
                base, reading = ruby_field(text)
                outer.story.pieces.append(base)
                outer.host.asides.append(reading)
            case "objdata":
                self._add_object(text)
            case "title":
                self._outline.title = text
            case "author":
                self._outline.author = text

    def _control(self, word: bytes, number: int | None) -> None:
        self._decode()
        group = self._groups[-1]
        if word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS:
            self._end_paragraph()
        elif word in _DESTINATIONS:
            group.story = _Story(_DESTINATIONS[word])
            if group.story.kind in ("aside", "margin"):
                group.host, group.is_raised = group.story, False
        elif word == b"u" and number is not None:
            self._write(chr(number & 0xFFFF))
            self._fallback = group.fallback_length
        elif word in _CODE_PAGES:
            self._encoding = code_page(_CODE_PAGES[word]) or self._encoding
        else:
            self._format(group, word, number)

    def _format(self, group: _Group, word: bytes, number: int | None) -> None:
        match word, number:
            case b"plain", _:
                group.font, group.is_raised, group.is_deleted = None, False, False
            case b"pard", _:
                group.style = group.level = 0
            case b"super" | b"sub" | b"nosupersub", _:
                group.is_raised = word == b"super" and number != 0
            case b"deleted", _:
                group.is_deleted = number != 0
            case b"f", int():
                group.font = number
            case b"s", int():
                group.style = number
            case b"outlinelevel", int() if 0 <= number < BODY_LEVEL:
                group.level = number + 1
            case b"uc", int():
                group.fallback_length = max(number, 0)
            case b"deff", int():
                self._default_font = number
            case b"ansicpg", int():
                self._encoding = code_page(number) or self._encoding
            case b"fcharset", int() if number in _CHARSETS:
                self._font_encodings[group.font] = code_page(_CHARSETS[number]) or self._encoding
            case b"cpg", int():
                self._font_encodings[group.font] = code_page(number) or self._encoding

    def _decode(self) -> None:
        self._fallback = 0
        if self._bytes:
            font = self._groups[-1].font
            encoding = self._font_encodings.get(self._default_font if font is None else font)
            self._write(self._bytes.decode(encoding or self._encoding, "replace"))
            self._bytes.clear()

    def _write(self, text: str) -> None:
        if not (group := self._groups[-1]).is_deleted:
            group.story.pieces.append(superscript(text) if group.is_raised else text)

    def _end_paragraph(self) -> None:
        group = self._groups[-1]
        if group.story.kind != "body":
            group.story.pieces.append("\n")
            return
        level = group.level or self._style_levels.get(group.style, 0)
        self._outline.block(*group.story.take(), level=level)

    def _add_object(self, digits: str) -> None:
        """A header of OLE 1, and then most often a compound file, in hexadecimal."""
        if (start := digits.lower().find(MAGIC.hex())) >= 0:
            with suppress(ValueError):
                self._outline.embed(bytes.fromhex(digits[start:]))

    def _define_style(self, group: _Group) -> None:
        if level := style_level(group.story.take()[0].strip("; ")):
            self._style_levels[group.style] = level
