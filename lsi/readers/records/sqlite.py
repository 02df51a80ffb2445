"""A table or a query of somebody else's SQLite database, which is never written to."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from lsi.errors import SourceError
from lsi.readers.records.rows import checked, documents
from lsi.readers.records.tables import unique_names
from lsi.readers.registry import UNREAD
from lsi.readers.source import Empty, Item, LeftOut, Source, Unavailable
from lsi.settings import APPLICATION_ID
from lsi.uris import sqlite_uri


def read(source: Source) -> Iterator[Item]:
    try:
        yield from _read(source)
    except sqlite3.OperationalError as error:  # Such as a lock, or a fault of the disk.
        raise Unavailable(str(error)) from None


def _read(source: Source) -> Iterator[Item]:
    uri = sqlite_uri(Path(source.path).absolute(), "ro")
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        # With `mode=ro` alone, ATTACH and VACUUM INTO could still write files.
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        if database.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            raise LeftOut("an lsi index, not a source")
        if not source.named:
            raise LeftOut(UNREAD["db"])
        query = source.options.query or _select_table(database, source)
        try:
            cursor = database.execute(query)
        except sqlite3.Error as error:
            raise SourceError(f"The query failed on {source.label}: {error}.") from None
        names = unique_names([column[0] for column in cursor.description or ()])
        records = (dict(zip(names, values, strict=True)) for values in cursor)
        yield from documents((checked(*row) for row in enumerate(records, 1)), source)


def _select_table(database: sqlite3.Connection, source: Source) -> str:
    kinds = dict(
        database.execute(
            "SELECT name, type FROM sqlite_master"
            " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"
        )
    )
    if not kinds:
        raise Empty("a database with no tables")
    if wanted := source.options.table:
        matches = [name for name in kinds if name.lower() == wanted.lower()]
    else:
        matches = [name for name, kind in kinds.items() if kind == "table"]
    if len(matches) != 1:
        problem = f"has no table {wanted!r}" if wanted else "has several tables"
        raise SourceError(f"{source.label} {problem}. Give --table one of: {', '.join(kinds)}.")
    return 'SELECT * FROM "{}"'.format(matches[0].replace('"', '""'))
