"""The address by which SQLite opens a file in a given mode."""

from pathlib import PurePath


def sqlite_uri(absolute: PurePath, mode: str) -> str:
    """SQLite takes no server's name as the authority, so that of a Windows share joins the path."""
    address = absolute.as_uri().removeprefix("file:")
    return f"file:{'' if address.startswith('///') else '//'}{address}?mode={mode}"
