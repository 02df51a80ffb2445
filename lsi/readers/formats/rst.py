"""reStructuredText: plain text whose headings are underlined."""

import re
from collections.abc import Iterator

from lsi.readers.formats.plain import lined_document, read_lines
from lsi.readers.source import Item, Source

_RULE = r"""[-=~^"'`#*+:._]"""
_HEADING = re.compile(
    rf"^(?:({_RULE})\1{{2,}}[ \t]*\n[ \t]*)?(?P<words>(?=.*\w)\S.*+)\n({_RULE})\3{{2,}}[ \t]*$",
    re.MULTILINE,
)
_MARKUP = re.compile(r":[\w:]+:(?=`)|`")


def read(source: Source) -> Iterator[Item]:
    if source.options.lines:
        yield from read_lines(source)
        return
    text = source.text()
    headings = [
        (match.start(), _MARKUP.sub("", match["words"]).strip())
        for match in _HEADING.finditer(text)
    ]
    # Labels, comments and directives often stand above the title.
    above = text[: headings[0][0]].splitlines() if headings else []
    is_title = headings and all(line[:2].strip() in ("", "..") or line[0] == ":" for line in above)
    yield lined_document(text, headings, headings[0][1] if is_title else "")
