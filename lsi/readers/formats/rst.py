"""reStructuredText: plain text whose headings are underlined."""

import re
from collections.abc import Iterator

from lsi.document import Section
from lsi.readers.formats.plain import lined_document
from lsi.readers.source import Item, Source

_RULE = r"""[-=~^"'`#*+:._]"""
_HEADING = re.compile(
    rf"^(?:({_RULE})\1{{2,}}[ \t]*\n[ \t]*)?(?P<words>(?=.*\w)\S.*+)\n({_RULE})\3{{2,}}[ \t]*$",
    re.MULTILINE,
)
_LABEL = re.compile(r"\.\. _([\w.-]+):\s*\Z")
_MARKUP = re.compile(r":[\w:]+:(?=`)|`")


def read(source: Source) -> Iterator[Item]:
    text = source.text()
    headings = list(_headings(text))
    # Labels, comments and directives often stand above the title.
    above = text[: headings[0].start].splitlines() if headings else []
    is_title = headings and all(line[:2].strip() in ("", "..") or line[0] == ":" for line in above)
    yield lined_document(text, headings, headings[0].heading if is_title else "")


def _headings(text: str) -> Iterator[Section]:
    # Each style of rule takes the next level when it is first met.
    levels: dict[tuple[str, str], int] = {}
    end = 0
    for match in _HEADING.finditer(text):
        level = levels.setdefault((match[1], match[3]), len(levels) + 1)
        label = _LABEL.search(text, end, match.start())
        words = _MARKUP.sub("", match["words"]).strip()
        yield Section(match.start(), words, level=level, anchor=label[1] if label else "")
        end = match.end()
