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

# Files of settings are small. A larger one is data, in which a `token` is more often a word.
_SETTINGS_BYTES = 1 << 16
# The share of a file's first lines that must be settings. Lower would take short notes too.
_SETTINGS_SHARE = 0.7

_SECRET_FILE = re.compile(
    r"(?:.*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx?|1pif|1pux|env|tfvars|tfstate)"
    r"|\.?env\.(?:local|dev|development|test|stage|staging|prod|production)(?:\.local)?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|[._]?(?:credentials|netrc|pgpass|htpasswd)"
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
_KEY_MARKS = "PRIVATE KEY", "Static key", "PuTTY-User-Key", "AGE-SECRET"
_SIGNATURES = {
    re.compile(r'\s*\{\s*"encrypted"\s*:.*"items"\s*:', re.DOTALL): PASSWORDS,  # Bitwarden
    re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:KeePassFile|pwlist)\b"): PASSWORDS,
    re.compile(r"otpauth(?:-migration)?://"): PASSWORDS,
    re.compile(r'\s*\{[^{]*"terraform_version"\s*:'): CREDENTIALS,
    re.compile(r'\s*\{(?=.*"kty"\s*:)(?=.*"[dk]"\s*:)', re.DOTALL): KEY,  # a JSON Web Key
    re.compile(r"\s*machine\s+\S+\s+login\s+\S+\s+password\s"): CREDENTIALS,  # netrc
    re.compile(r"[\w.-]+:(?:\$\w{1,4}\$|\{SHA\})"): CREDENTIALS,  # htpasswd, shadow
    re.compile(
        r"[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w*-]+:\S+$", re.MULTILINE
    ): CREDENTIALS,  # pgpass
}

_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|wort)|pwd|kennwort|mot de passe|contraseña|senha|wachtwoord|hasło)"
)
_PASSWORD_COLUMN = re.compile(
    r"(?:\w+\.)*(?:(?:login|user|account|admin|db|wi-?fi|email|current|new|old|temp\w*)[ _]?)?"
    + _PASSWORD,
    re.IGNORECASE,
)
_SETTING_LINE = re.compile(r"""\s*(?:(?:export |set |- )?["']?[\w./@$-]+["']?\s*[:=]|[\[\]{}<-])""")
# A name at the start of a line, in quotes or in a tag, and its value. Or a password in a URL.
_SECRET_SETTING = re.compile(
    r"""(?:^[ \t]*+(?:export |set |- )?|["'<])(?!\.)(?:[\w./:-]{0,60}?"""
    rf"(?:{_PASSWORD}|secret|(?<!page)(?<!page_)(?<!next)(?<!next_)token|_pass"
    r"|(?:api|access|account|secret|private|preshared|client)[_-]?key(?:[_-](?:data|base))?)"
    r"""|pass|auth(?="))(?:["']?[ \t]*[:=][ \t]*["']?|(?: \w+="\w+")?>)"""
    r"""([^\s"'<;]{6,}+)(?=["'<;]|[ \t]*(?:#|\r?$))|://[^\s:/@]{1,99}:([^\s/@]{6,200})@""",
    re.IGNORECASE | re.MULTILINE,
)
_STAND_IN = re.compile(
    r"[a-z]{1,16}|(?:[A-Z][a-z]{2,})+"  # a plain word, or a type
    r"|[a-z]+(?:[._][a-z]+)+|[A-Za-z_.]+[(\[].*|.*,"  # code
    r"|[$%{<\[*/~^].*|\d+\.\d[\d.-]*"  # a variable, a path or a version
    r"|(?i:.*(?:your|changeme|placeholder|xxxx|\.\.\.).*)"  # a blank to fill in
)


def recognise(name: str, head: bytes) -> str:
    """Say what secret a file holds, from its name and its first bytes. Return "" for none."""
    name = os.path.basename(name).lower()
    if _SECRET_FILE.fullmatch(name):
        return "may hold secrets"
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head[:_SETTINGS_BYTES].decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    start = text[:2048]
    lines = [line for line in start.splitlines()[:30] if line.strip() and line[0] not in "#;"]
    if _is_password_table(lines):
        return PASSWORDS
    if _COLLECTION_FILE.fullmatch(name) or _COLLECTION_START.match(start):
        return ""
    if _holds_key(text):
        return KEY
    for signature, kind in _SIGNATURES.items():
        if signature.match(start):
            return kind
    is_page = name.endswith((".html", ".htm", ".xhtml", ".ipynb"))
    is_settings = sum(1 for line in lines if _SETTING_LINE.match(line)) > _SETTINGS_SHARE * len(
        lines
    )
    if is_settings and not is_page and len(head) < _SETTINGS_BYTES:
        values = (setting or in_url for setting, in_url in _SECRET_SETTING.findall(text))
        if not all(map(_STAND_IN.fullmatch, values)):
            return CREDENTIALS
    return ""


def in_document(document: Document) -> str:
    """Say what secret a document holds that its file's first bytes need not show."""
    if _holds_key(document.text):
        return KEY
    for name, value in document.fields.items():
        if type(value) is str and len(value) > 3:
            # A table's column holds passwords however plain they are. Front matter may not.
            if _is_password_column(name) and (document.row or not _STAND_IN.fullmatch(value)):
                return "a password"
            if len(value) > 40 and _holds_key(value):
                return KEY
    return ""


@lru_cache(1024)  # every record asks for the same names
def _is_password_column(name: str) -> bool:
    return bool(_PASSWORD_COLUMN.fullmatch(name))


def _holds_key(text: str) -> bool:
    # Looking for plain strings is many times quicker than running the pattern.
    return any(mark in text for mark in _KEY_MARKS) and bool(_KEY.search(text))


def _is_password_table(lines: list[str]) -> bool:
    """Whether the lines start, maybe after a title, with a header that names a password."""
    for separator in ",;\t":
        rows = [line.split(separator) for line in lines[:4] if separator in line]
        names = [name.strip('" ') for name in rows[0]] if len(rows) > 1 else []
        is_header = all(name.count(" ") < 4 and "=" not in name for name in names)
        if is_header and any(map(_is_password_column, names)):
            # Code lists arguments in much the same way, but goes on in lines of another width.
            return len(rows[1]) >= len(names) - 1 and not names[0].count("(")
    return False
