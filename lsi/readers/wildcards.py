"""The wildcards of gitignore(5), as regular expressions over bytes.

`fnmatch` and `glob` lack git's escapes and named classes. The `pathspec` library lacks the classes
too, and its expressions can take exponential time. Here every wildcard but the last of its kind
takes its shortest match for good, in an atomic group. That loses no match, since the next
wildcard can take up the rest.
"""

import re
import string

_CHARACTER = rb"\\.|[^\]\\]"
_MEMBER = rb"\[:([^\]]*):\]|(%b|\])(?:-(%b))?" % (_CHARACTER, _CHARACTER)
# A closing bracket is a member if it comes first.
_BRACKETS = rb"\[[!^]?+(?>%b)(?>(?:(?!\])(?:%b))*)\]" % (_MEMBER, _MEMBER)
_TOKEN = re.compile(rb"%b|\\.|." % _BRACKETS, re.DOTALL)
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    b"alnum": string.ascii_letters + string.digits,
    b"alpha": string.ascii_letters,
    b"blank": " \t",
    b"cntrl": "".join(map(chr, [*range(32), 127])),
    b"digit": string.digits,
    b"graph": _GRAPHIC,
    b"lower": string.ascii_lowercase,
    b"print": _GRAPHIC + " ",
    b"punct": string.punctuation,
    b"space": " \t\n\r",
    b"upper": string.ascii_uppercase,
    b"xdigit": string.hexdigits,
}
_NOTHING = b"(?!)"


def compile_regex(regex: bytes, ignore_case: bool) -> re.Pattern[bytes]:
    return re.compile(regex, re.DOTALL | re.IGNORECASE * ignore_case)


def translate(pattern: bytes, ignore_case: bool) -> tuple[bytes, bytes]:
    """Return regexes for a whole path and for its last name. A malformed pattern matches none."""
    names: list[list[bytes]] = [[]]
    for found in _TOKEN.finditer(pattern):
        if found[0] in (b"[", b"\\"):
            return _NOTHING, _NOTHING
        if found[0] in (b"/", b"\\/"):
            names.append([])
        else:
            names[-1].append(found[0])
    if _is_any_depth(names[-1]):
        names.append([b"*"])
    runs = [b""]  # of the folders between one `**` and the next
    for name in names[:-1]:
        if _is_any_depth(name):
            runs.append(b"")
        else:
            runs[-1] += _name(name, ignore_case) + b"/"
    last = _name(names[-1], ignore_case)
    return _join(runs, b"(?:[^/]*+/)*") + last, last


def _is_any_depth(tokens: list[bytes]) -> bool:
    return len(tokens) > 1 and set(tokens) == {b"*"}


def _join(runs: list[bytes], wildcard: bytes) -> bytes:
    first, *rest = runs
    middle = b"".join(b"(?>%b?%b)" % (wildcard, run) for run in rest[:-1])
    return first + middle + wildcard + rest[-1] if rest else first


def _name(tokens: list[bytes], ignore_case: bool) -> bytes:
    runs = [b""]  # of the characters between one `*` and the next
    for token in tokens:
        if token == b"*":
            runs.append(b"")
        elif token == b"?":
            runs[-1] += b"[^/]"
        elif token.startswith(b"["):
            runs[-1] += _brackets(token[1:-1], ignore_case)
        elif ignore_case and token[1:].isupper():  # As in git, an escaped capital is not lowered.
            return _NOTHING
        else:
            runs[-1] += re.escape(token[-1:])
    return _join(runs, b"[^/]*")


def _brackets(inside: bytes, ignore_case: bool) -> bytes:
    is_negated = inside.startswith((b"!", b"^"))
    members: set[int] = set()
    for found in re.finditer(_MEMBER, inside[is_negated:], re.DOTALL):
        name, low, high = found.groups()
        if name is None:
            members.add(low[-1])
            span = bytes(range(low[-1], high[-1] + 1)) if high else b""
        elif name in _CLASSES:
            span = _CLASSES[name].encode()
        else:
            return _NOTHING
        members.update(span.lower() if ignore_case else span)
    if ignore_case:  # git lowers the name, so a capital that is listed on its own matches nothing.
        members -= set(string.ascii_uppercase.encode())
    listed = re.escape(bytes(sorted(members - set(b"/"))))
    if is_negated:
        return b"[^/%b]" % listed
    return b"[%b]" % listed if listed else _NOTHING
