"""Recognise private keys, credential files and password exports, which no index should hold.

A text that only talks about passwords is none of these. So a name such as `password` counts only
as the heading of a column, or as a setting with a value that looks real.
"""

import codecs
import os
import re
from functools import lru_cache

from lsi.document import Document

KEY, CREDENTIALS, PASSWORDS = "a private key", "credentials", "a password export"
PASSWORD_TABLE = "a table with a password column"

# Files of settings are small. A larger one is data, in which a `token` is more often a word.
_SETTINGS_BYTES = 1 << 16
# The share of a file's first lines that must be settings. Lower would take short notes too.
_SETTINGS_SHARE = 0.7

_SECRET_FILE = re.compile(
    r"(?:.*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx?|1pif|1pux|env|tfvars|tfstate)"
    r"|\.?env\.(?:local|dev|development|test|stage|staging|prod|production)(?:\.local)?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|[._]?(?:credentials|netrc|pgpass|htpasswd)"
    r"|.*(?:recovery|backup)[ _-]codes[^.]*\.txt"
    r"|(?:.*[._-])?secrets?\.(?:ya?ml|toml|ini|properties)|secrets?\.json|.*\.tfvars\.json"
    r")(?:\.(?:bak|backup|old|orig|gz|bz2|xz))*"
)
# In these a key costs only its own record or message: see `in_document`.
_COLLECTION_FILE = re.compile(r".*\.(?:csv|tsv|tab|psv|jsonl|ndjson|mbox|mbx|eml)(?:\.\w{2,3})?")
_COLLECTION_START = re.compile(r'From\s|\s*\[\s*[{"]')

# The opening line and then the key itself, maybe after headers and with its line ends escaped.
_KEY = re.compile(
    r"(?:PRIVATE KEY(?: BLOCK)?|OpenVPN Static key V1) ?-{4,5}(?:\s|\\[rn]|>)+"
    r"(?:[\w-]+: [^\n\\]*(?:\s|\\[rn]|>)+){0,5}[A-Za-z0-9+/]{12,}+(?!\.\.|…)"
    r"|PuTTY-User-Key-File-\d: [\w-]+\s+Encryption:|AGE-SECRET-KEY-1[0-9A-Z]{20}"
)
# The access tokens of widely used services, which announce themselves by a prefix.
_TOKEN = (
    r"(?:gh[pousr]_|github_pat_|glpat-|[sr]k_live_|sk-(?:ant|proj)-|xox[abpr]-|hf_|npm_|pypi-Ag)"
    r"(?=[\w-]{0,40}\d)[\w-]{20,}+"
)
_SIGNATURE = re.compile(
    r'(?P<passwords>\s*+\{\s*"encrypted"\s*:.*"items"\s*:'  # Bitwarden
    r"|\s*+(?:<\?xml[^>]*>\s*)?<(?:KeePassFile|pwlist)\b|otpauth(?:-migration)?://)"
    r'|\s*+\{[^{]*"terraform_version"\s*:'
    r'|\s*+\{(?=.*"kty"\s*:)(?=.*"[dk]"\s*:)'  # a JSON Web Key
    rf"|\s*+{_TOKEN}\s*+\Z|# (?:Netscape )?HTTP Cookie File"
    r"|\s*+machine\s+\S+\s+login\s+\S+\s+password\s"  # netrc
    r"|[\w.-]++:(?:\$\w{1,4}\$|\{SHA\})"  # htpasswd, shadow
    r"|[\w.*-]++:(?:\d{4,5}|\*):[\w*-]+:[\w*-]+:\S+$",  # pgpass
    re.DOTALL | re.MULTILINE,
)

_PASSWORD_WORDS = (
    "password", "passwd", "passphrase", "pwd", "passwort", "kennwort", "mot de passe", "contraseña",
    "senha", "wachtwoord", "hasło",
)  # fmt: skip
_PASSWORD = f"(?:{'|'.join(_PASSWORD_WORDS)})"
_PASSWORD_COLUMN = re.compile(
    r"(?:\w+\.)*(?:(?:login|user|account|admin|db|wi-?fi|email|current|new|old|temp\w*)[ _]?)?"
    + _PASSWORD,
    re.IGNORECASE,
)
_SETTING_LINE = re.compile(
    r"""[ \t]*+(?:(?:export |set |- )?["']?[\w./@$-]++["']?[ \t]*[:=]|[\[\]{}<-]|define\()"""
)
# Settings show in one of the first two lines that are not comments.
_SETTINGS_START = re.compile(rf"(?:\s|[#;].*)*+(?:.*+\s++)??{_SETTING_LINE.pattern}")
# A name at the start of a line, in quotes or in a tag, and its value. Or a password in a URL,
# a token under any name, or a constant of PHP.
_SECRET_SETTING = re.compile(
    r"""(?:^[ \t]*+(?:export |set |- )?|["'<])(?!\.)(?:[\w./:-]{0,60}?"""
    rf"(?:{_PASSWORD}|secret|(?<!page)(?<!page_)(?<!next)(?<!next_)token|_pass"
    r"|(?:api|access|account|secret|private|preshared|client)[_-]?key(?:[_-](?:data|base))?)"
    r"""|pass|auth(?="))(?:["']?[ \t]*[:=][ \t]*["']?|(?: \w+="\w+")?>)"""
    r"""([^\s"'<;]{6,}+)(?=["'<;]|[ \t]*(?:#|\r?$))|://[^\s:/@]{1,99}:([^\s/@]{6,200})@"""
    rf"""|[:=][ \t]*+["']?({_TOKEN})|define\( ?["']\w*{_PASSWORD}["'], ?["']([^\s"']{{6,}})""",
    re.IGNORECASE | re.MULTILINE,
)
_PLACEHOLDER = re.compile(
    r"[a-z]{1,16}|(?:[A-Z][a-z]{2,})+"  # a plain word, or a type
    r"|(?=.*[^\0-~])[^\W\d_]+|[^\W\d_]+:\*?"  # a translation, or a label
    r"|[a-z]+(?:[._][a-z]+)+|[A-Z]+(?:_[A-Z]+)+|[A-Za-z_.]+[(\[].*|.*,"  # code
    r"|[$%{<\[*/~^].*|\d+\.\d[\d.-]*"  # a variable, a path or a version
    r"|(?i:.*(?:your|changeme|placeholder|xxxx|\.\.\.).*)"  # a blank to fill in
)


# What `misnamed.true_name` calls a workbook that is really a web page or XML.
_MARKUP_WORKBOOKS = ".xls.html", ".xls.xml", ".xls.mht"


def recognise(name: str, head: bytes) -> str:
    """Say what secret a file holds, from its name and its first bytes. Return "" for none.

    Every file comes through here, so each test starts with a check that prose fails quickly.
    """
    name = name[max(name.rfind("/"), name.rfind(os.sep)) + 1 :].lower()
    if _SECRET_FILE.fullmatch(name):
        return "may hold secrets"
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head[:_SETTINGS_BYTES].decode("utf-16" if is_wide else "utf-8", "replace")
    text = text.removeprefix("\ufeff")
    start = text[:2048]
    if any(map(start[:300].lower().__contains__, _PASSWORD_WORDS)) and _is_password_table(start):
        return PASSWORD_TABLE
    if name.endswith(_MARKUP_WORKBOOKS) and _has_password_heading(text):
        return PASSWORD_TABLE
    if _holds_key(text):
        kind = KEY
    elif signature := _SIGNATURE.match(start):
        kind = PASSWORDS if signature["passwords"] else CREDENTIALS
    elif (
        len(head) < _SETTINGS_BYTES and _SETTINGS_START.match(start) and _sets_a_secret(name, text)
    ):
        kind = CREDENTIALS
    else:
        return ""
    return "" if _COLLECTION_FILE.fullmatch(name) or _COLLECTION_START.match(start) else kind


def in_document(document: Document) -> str:
    """Say what secret a document holds that its file's first bytes need not show."""
    if _holds_key(document.text):
        return KEY
    for name, value in document.fields.items():
        if type(value) is str and len(value) > 3:
            # A table's column holds passwords however plain they are. Front matter may not.
            if is_password_column(name) and (document.row or not _PLACEHOLDER.fullmatch(value)):
                return "a password"
            if len(value) > 40 and _holds_key(value):
                return KEY
        elif type(value) in (int, float) and value > 999 and is_password_column(name):  # No flag.
            return "a password"
    return ""


@lru_cache(1024)  # every record asks for the same names
def is_password_column(name: str) -> bool:
    return bool(_PASSWORD_COLUMN.fullmatch(name.strip()))


def _has_password_heading(markup: str) -> bool:
    """Look in the first rows of a table in HTML or SpreadsheetML. A title may stand above it."""
    rows = re.split(r"(?i)</(?:tr|(?:ss:)?Row)>", markup, maxsplit=4)[:-1]
    cells = re.findall(r">([^<>]+)<", "".join(rows))
    return any(is_password_column(cell.strip()) for cell in cells)


def _holds_key(text: str) -> bool:
    # Looking for plain strings is many times quicker than running the pattern.
    return ("KEY" in text or "-Key-" in text or "key V1" in text) and bool(_KEY.search(text))


def _first_lines(text: str) -> list[str]:
    return [line for line in text[:2048].splitlines()[:30] if line.strip() and line[0] not in "#;"]


def _sets_a_secret(name: str, text: str) -> bool:
    """Whether a text is mostly settings, and gives a secret one a value that looks real."""
    if name.endswith((".html", ".htm", ".xhtml", ".ipynb")):
        return False
    lines = _first_lines(text)
    settings = [*filter(_SETTING_LINE.match, lines)]
    if name.endswith((".md", ".markdown", ".mdx", ".rst", ".org")):  # where a dash starts a list
        settings = [line for line in settings if not line.lstrip().startswith("-")]
    if len(settings) <= _SETTINGS_SHARE * len(lines):
        return False
    values = map("".join, _SECRET_SETTING.findall(text))
    return not all(map(_PLACEHOLDER.fullmatch, values))


def _is_password_table(text: str) -> bool:
    """Whether a text starts, maybe after a title, with a header that names a password."""
    lines = _first_lines(text)
    for separator in ",;\t":
        rows = [line.split(separator) for line in lines[:4] if separator in line]
        names = [name.strip('" ') for name in rows[0]] if len(rows) > 1 else []
        is_header = all(name.count(" ") < 4 and "=" not in name for name in names)
        if is_header and any(map(is_password_column, names)):
            # Code lists arguments in much the same way, but goes on in lines of another width.
            return len(rows[1]) >= len(names) - 1 and not names[0].count("(")
    return False
