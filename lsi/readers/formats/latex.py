"""LaTeX, without its markup and with every word on the line where it was typed.

pylatexenc spells accents and symbols. It is not given whole files, since it loses their lines and
drops the arguments of commands for which it has no text form.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

from lsi.document import Section
from lsi.readers.formats.plain import lined_document
from lsi.readers.source import Item, Source

_LEVELS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4}
_LEVELS |= {"frametitle": 4, "paragraph": 5, "title": 0, "author": 0}

_OPTION = r"(?:\[[^][]*+\])?"
# Braces nested up to three deep.
_GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_UNSEEN = (
    "documentclass|usepackage|label|(?:eq|page|auto|c|C)?ref|includegraphics|input|include|href"
    "|bibliography(?:style)?|[hv]space|(?:text)?color|(?:this)?pagestyle|hypersetup|geometry|end"
)
_TOKEN = re.compile(
    rf"""
      \\begin\{{(?P<listing>verbatim|lstlisting|minted)\}}(?P<code>.*?)(?:\\end\{{(?P=listing)\}}|\Z)
    | \\verb\*?(?P<fence>[^\w\s])(?P<verbatim>[^\n]*?)(?P=fence)
    | \\url\{{(?P<address>[^{{}}]*+)\}}
    | \\(?P<level>{"|".join(_LEVELS)})\*?\s*+{_OPTION}(?P<heading>{_GROUP})
    | (?P<unseen>%[^\n]*+ | \\(?:{_UNSEEN})\*?{_OPTION}{_GROUP} | \\\\{_OPTION}
        | \\begin(?:\{{(?:tabular|array|longtable)\}}{_OPTION})?{_GROUP}(?:\[[!htbpH]+\])?
        | \\(?:(?:re)?newcommand\*?|setlength|def)(?:\\\w++|\{{\\\w++\}})(?:\[\d\])?)
    | (?P<symbol>\\(?:['"`^~=.]|[bcdvuHkr](?![a-zA-Z]))[ ]?(?:\{{\\?\w\}}|\\[ij][ ]|\\?\w)
        | \\[a-zA-Z]++[ ]? | \\[^\n] | -{{2,3}} | `` | '' | ~)
    | (?P<brace>[]}}]\{{|[{{}}$&])
    """,
    re.VERBOSE | re.DOTALL,
)
_NAMED = re.compile(r"\\([a-zA-Z]+)( ?)")
_LATIN = re.compile("[À-ſ]")
_BRACES = {"}{": " ", "]{": "] ", "&": " "}
_CONVERTER = LatexNodes2Text()


def read(source: Source) -> Iterator[Item]:
    text, marks = _shown(source.text())
    front = {name: mark.heading for name, mark in marks if not mark.level}
    title = front.pop("title", "")
    yield lined_document(text, [mark for _, mark in marks if mark.level], title, front)


def _shown(typed: str) -> tuple[str, list[tuple[str, Section]]]:
    """Return the text, and where in it each command of `_LEVELS` stands."""
    pieces: list[str] = []
    marks, length, end = [], 0, 0
    for token in _TOKEN.finditer(typed):
        before, shown = typed[end : token.start()], _words(token)
        if level := token["level"]:
            heading = " ".join(shown.split())
            marks.append((level, Section(length + len(before), heading, level=_LEVELS[level])))
        shown += "\n" * (token[0].count("\n") - shown.count("\n"))
        pieces += before, shown
        length, end = length + len(before) + len(shown), token.end()
    return "".join(pieces) + typed[end:], marks


def _words(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "heading":
            return _shown(token["heading"])[0] + " "
        case "symbol":
            return _spelt(token[0]).replace("\n", " ")  # A new line would shift all that follow.
        case "brace":
            return _BRACES.get(token[0], "")
        case "unseen":
            return "" if token[0][0] == "%" else " "
    return token["code"] or token["verbatim"] or token["address"] or ""


@lru_cache(4096)
def _spelt(command: str) -> str:
    """A letter or a sign as it is printed. Any other command only parts two words."""
    if name := _NAMED.fullmatch(command):
        sign = getattr(_CONVERTER.latex_context.get_macro_spec(name[1]), "simplify_repl", None)
        if not isinstance(sign, str) or not (len(sign) == 1 or sign.isalpha()):
            return f"{name[1]} " if name[1].endswith("TeX") else " "
        # A space only ends the command in `Stra\ss e`. After `\alpha` it also parts words.
        return sign if _LATIN.fullmatch(sign) else sign + name[2]
    return str(_CONVERTER.latex_to_text(command)).replace("\xa0", " ").replace("\xad", "")
