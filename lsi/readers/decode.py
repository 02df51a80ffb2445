"""Bytes to text."""

import codecs
import re
from contextlib import suppress

# Below this confidence chardet is as often wrong as right. Its right guesses at short texts score
# little more, so a higher threshold would flag them too.
LOW_CONFIDENCE = 0.015

# Labels that leave the encoding open. Mailers write "us-ascii" over anything.
NO_CHARSET = "", "auto", "ascii", "us-ascii"

# A log may hold runs of NUL from a crash, and a terminal's codes. chardet would call it binary.
# ESC ( B is also how ISO-2022 returns to ASCII, so it goes only where `tput sgr0` wrote it.
_NOISE = re.compile(rb"\0{8,}|\x1b(?:\(B\x1b)?\[|\x1b\][ -~]*+(?:\a|\x1b\\)")
_UNICODE = "utf-8", "utf-16", "utf-32"


class NotText(ValueError):
    """The bytes are binary data."""


def detect(data: bytes, declared: str = "", forced: str = "") -> tuple[str, float | None]:
    """Return an encoding, or "" for plain ASCII, and chardet's confidence if it is a guess.

    As in a browser, a byte order mark counts first, then the encoding that the user has `forced`,
    then the one that the text has `declared`. Valid UTF-8 is UTF-8 whatever it declares.
    """
    forced = codec_for(forced)
    named = forced or codec_for(declared)
    # A shortcut: chardet would say the same, but takes most of the time for a small file.
    if _is_plain_utf8(data):
        is_named = (forced or data.isascii()) and not data.startswith(codecs.BOM_UTF8)
        return named if is_named else "utf-8", None
    import chardet

    sample = _NOISE.sub(b"", data)
    found = chardet.detect(sample, max_bytes=len(sample) or 1, prefer_superset=True)
    guess, has_mark = (found["encoding"] or "").lower(), found["confidence"] == 1
    if guess.startswith(_UNICODE) and (has_mark or not forced):
        return guess, None
    if named or (sample.isascii() and guess == "windows-1252"):  # chardet's name for ASCII
        return named or "utf-8", None
    if not guess:
        raise NotText("binary data, not text")
    return guess, found["confidence"]


class Decoder:
    """Decodes one text, whole or in blocks. A bad byte costs its own character, and is counted."""

    def __init__(self, declared: str = "", forced: str = "") -> None:
        self._labels = declared, forced
        self.encoding, self.bad_bytes = "", 0
        self.confidence: float | None = None

    def decode(self, block: bytes, final: bool = True) -> str:
        if not self.encoding:
            self.encoding, self.confidence = detect(block, *self._labels)
            if not self.encoding:  # ASCII leaves the choice to a later block.
                return block.decode()
            self._decoder = codecs.getincrementaldecoder(self.encoding)("replace")
        text = self._decoder.decode(block, final)
        if "\ufffd" in text:
            self.bad_bytes += text.count("\ufffd") - block.count("\ufffd".encode())
        return text.removeprefix("\ufeff")


def _is_plain_utf8(block: bytes) -> bool:
    """UTF-16 and ISO-2022 are valid UTF-8 too, but hold NUL or the escape character."""
    try:
        text, _ = codecs.utf_8_decode(block)  # This lets a block end within a character.
    except UnicodeDecodeError:
        return False
    is_cut_only = text.isascii() and len(text) < len(block)
    return not (is_cut_only or b"\0" in block or b"\x1b" in block)


def to_text(data: bytes, declared: str = "") -> str:
    return Decoder(declared).decode(data)


def codec_for(label: str) -> str:
    """Python's name for what browsers take a charset's label to mean, or "" if it says nothing."""
    if label.lower() in NO_CHARSET:
        return ""
    import webencodings

    with suppress(LookupError, ValueError):
        web = webencodings.lookup(label)
        if web and web.name not in ("replacement", "x-user-defined"):
            label = "gb18030" if web.name == "gbk" else web.codec_info.name
        b"a".decode(label, "replace")  # Refuses codecs that are no charsets, such as base64.
        return codecs.lookup(label).name
    return ""
