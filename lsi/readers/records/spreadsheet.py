"""Excel and OpenDocument workbooks. Each sheet is a table."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from lsi.document import Document, Section, Skipped
from lsi.errors import SourceError
from lsi.readers.records.tables import Line, table_documents
from lsi.readers.source import Item, Source, Unreadable
from lsi.readers.values import to_json, to_text


def read(source: Source) -> Iterator[Item]:
    grids = dict(sheets(source))
    failures: dict[str, Exception] = {}
    for name, grid in grids.items():
        try:
            for item in table_documents(grid, source):
                yield _in_sheet(item, name) if len(grids) > 1 else item
        except (Unreadable, SourceError) as error:
            failures[name] = error
    if failures and len(failures) == len(grids):
        raise next(iter(failures.values()))
    for name, failure in failures.items():
        yield Skipped(source.path, f"sheet {name}: {failure}")


def sheets(source: Source) -> Iterator[tuple[str, list[Line]]]:
    """The sheet that the options name, or else every visible one that is not empty."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data()))
    except PasswordError:
        raise Unreadable("locked with a password") from None
    names = [
        sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
    ]
    if wanted := source.options.table:
        if wanted not in book.sheet_names:
            choices = ", ".join(book.sheet_names)
            raise SourceError(f"{source.label} has no sheet {wanted!r}. Its sheets: {choices}.")
        names = [wanted]
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is not None:
            rows = enumerate(sheet.to_python(), sheet.start[0] + 1)
            yield name, [(row, list(map(_cell, cells))) for row, cells in rows]


def _cell(value: Any) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return to_text(to_json(value))


def _in_sheet(item: Item, name: str) -> Item:
    if isinstance(item, Document):
        item.fields = {"sheet": name, **item.fields}
        item.sections = (Section(0, name),)
        return item
    if isinstance(item, Skipped):
        return item._replace(reason=f"{item.reason} (sheet {name})")
    return item._replace(text=f"Sheet {name} of {item.text}")
