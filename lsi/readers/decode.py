"""Bytes to text."""

import codecs
import re
from contextlib import suppress

# Below this confidence the detector's guesses are as often wrong as right. Right ones for short
# texts lie not far above it.
DOUBTFUL = 0.015

# Labels that leave the encoding open. Mailers write "us-ascii" over anything.
NO_CHARSET = "", "auto", "ascii", "us-ascii"

# A crash leaves runs of NUL in a log, and a terminal colour codes. Neither makes it binary.
_PADDING = re.compile(rb"\0{8,}|\x1b\[")
_UNICODE = "utf-8", "utf-16", "utf-32"


class NotText(ValueError):
    """The bytes are binary data."""


class Decoder:
    """Decodes one text, whole or in blocks. A bad byte costs its own character.

    As in a browser, a byte order mark counts first, then the encoding that the user has `forced`,
    then the one that the text has `declared`. Valid UTF-8 is UTF-8 whatever it declares.
    """

    def __init__(self, declared: str = "", forced: str = "") -> None:
        self._forced = codec_for(forced)
        self._named = self._forced or codec_for(declared)
        self._decoder: codecs.IncrementalDecoder | None = None
        self._bad_bytes = 0
        self._is_doubtful = False
        self.encoding = "utf-8"
        self.is_guess = False

    def decode(self, block: bytes, final: bool = True) -> str:
        if self._decoder is None:
            if not self._named and block.isascii() and _is_plain_utf8(block):
                return block.decode()  # ASCII leaves the choice to a later block.
            self.encoding = self._choose(block)
            self._decoder = codecs.getincrementaldecoder(self.encoding)("replace")
        text = self._decoder.decode(block, final)
        if "\ufffd" in text:
            self._bad_bytes += text.count("\ufffd") - block.count("\ufffd".encode())
        return text.removeprefix("\ufeff")

    @property
    def doubt(self) -> str:
        """Why the text so far may not be what was written, if there is a reason."""
        if self._bad_bytes:
            return f"{self._bad_bytes:,} of its characters are not {self.encoding}"
        return f"doubtful, and read as {self.encoding}" if self._is_doubtful else ""

    def _choose(self, block: bytes) -> str:
        # chardet agrees, but takes several times as long as all the rest of reading a small file.
        if _is_plain_utf8(block):
            is_named = (self._forced or block.isascii()) and not block.startswith(codecs.BOM_UTF8)
            return self._named if is_named else "utf-8"
        import chardet

        sample = _PADDING.sub(b"", block)
        found = chardet.detect(sample, max_bytes=len(sample) or 1, prefer_superset=True)
        guess, has_mark = (found["encoding"] or "").lower(), found["confidence"] == 1
        if guess.startswith(_UNICODE) and (has_mark or not self._forced):
            return guess
        if self._named:
            return self._named
        if not guess:
            raise NotText("binary data, not text")
        if sample.isascii() and guess == "windows-1252":  # Its name for ASCII.
            return "utf-8"
        self.is_guess, self._is_doubtful = True, found["confidence"] < DOUBTFUL
        return guess


def _is_plain_utf8(block: bytes) -> bool:
    """UTF-16 and ISO-2022 are valid UTF-8 too, but hold NUL or the escape character."""
    with suppress(UnicodeDecodeError):
        text, _ = codecs.utf_8_decode(block)  # This lets a block end within a character.
        is_cut_only = text.isascii() and len(text) < len(block)
        return not (is_cut_only or b"\0" in block or b"\x1b" in block)
    return False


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
