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
        decoder = self._decoder or self._choose(block)
        text = decoder.decode(block, final)
        if "\ufffd" in text:
            self._bad_bytes += text.count("\ufffd") - block.count("\ufffd".encode())
        return text.removeprefix("\ufeff")

    @property
    def doubt(self) -> str:
        """Why the text so far may not be what was written, if there is a reason."""
        if self._bad_bytes:
            return f"{self._bad_bytes:,} of its characters are not {self.encoding}"
        return f"doubtful, and read as {self.encoding}" if self._is_doubtful else ""

    def _choose(self, block: bytes) -> codecs.IncrementalDecoder:
        import chardet

        sample = _PADDING.sub(b"", block)
        found = chardet.detect(sample, max_bytes=len(sample) or 1, prefer_superset=True)
        guess, is_certain = (found["encoding"] or "").lower(), found["confidence"] == 1
        is_unicode = guess.startswith(_UNICODE)
        if not (is_unicode and (is_certain or not self._forced)):
            if self._named:
                guess = self._named
            elif not guess:
                raise NotText("binary data, not text")
            elif is_certain and block.isascii():  # ASCII leaves the choice to a later block.
                return codecs.getincrementaldecoder("ascii")()
            else:
                self.is_guess = not block.isascii()
                self._is_doubtful = found["confidence"] < DOUBTFUL
        self.encoding = guess
        self._decoder = codecs.getincrementaldecoder(guess)("replace")
        return self._decoder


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
