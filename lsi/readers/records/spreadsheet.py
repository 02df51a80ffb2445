"""Excel and OpenDocument workbooks. Each sheet is a table."""

import datetime
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from lsi.document import Document, Section, Skipped
from lsi.errors import SourceError
from lsi.readers.formats.package import Package, attribute
from lsi.readers.records.roles import SENTENCE_WORDS, count_words
from lsi.readers.records.spellings import Exact
from lsi.readers.records.tables import Line, Table
from lsi.readers.source import Empty, Item, Source, Unreadable, locked
from lsi.readers.values import content_id, to_json, to_text

# The texts of a sheet's comments by row, and of its text boxes under row 0.
Remarks = dict[int, list[str]]

# An encrypted XLSX is a compound file with a stream of this name.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class Workbook:
    """`names` has the sheet that the options ask for, or else every visible one."""

    def __init__(self, source: Source) -> None:
        data = source.data()
        self._package = Package(data) if data.startswith(b"PK") else None
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except Exception as error:
            is_locked = isinstance(error, PasswordError) or _ENCRYPTED in data
            if is_locked or (self._package and self._package.is_encrypted):
                raise locked() from None
            raise
        sheets = self._book.sheets_metadata
        self.names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted := source.options.table:
            if wanted not in self._book.sheet_names:
                choices = ", ".join(self._book.sheet_names)
                raise SourceError(f"{source.label} has no sheet {wanted!r}. Its sheets: {choices}.")
            self.names = [wanted]

    def grids(self) -> dict[str, Iterator[Line]]:
        """The rows of each sheet that has a cell."""
        sheets = (self._book.get_sheet_by_name(n, load_merged_cells=False) for n in self.names)
        return {sheet.name: _lines(sheet) for sheet in sheets if sheet.start is not None}

    def remarks(self) -> dict[str, Remarks]:
        """The comments and text boxes of an XLSX file, which calamine does not read."""
        found: dict[str, Remarks] = defaultdict(lambda: defaultdict(list))
        package = self._package
        if package is None or "xl/workbook.xml" not in package:
            return found
        parts = package.related("xl/workbook.xml", "worksheet")
        for sheet in package.xml("xl/workbook.xml").iter("sheet"):
            name, part = sheet.get("name", ""), parts.get(attribute(sheet, "id"))
            if part is None or name not in self.names:
                continue
            # A threaded comment also has a copy for old programs, below a notice.
            texts: dict[str, list[str]] = {}
            for kind, tag in ("comments", "comment"), ("threadedComment", "threadedComment"):
                cells = defaultdict(list)
                for file in package.related(part, kind).values():
                    for comment in package.optional_xml(file).iter(tag):
                        cells[comment.get("ref", "")].append("".join(comment.itertext()).strip())
                texts.update(cells)
            for cell, thread in texts.items():
                found[name][int(re.sub(r"\D", "", cell) or 0)] += thread
            for file in package.related(part, "drawing").values():
                for paragraph in package.optional_xml(file).iter("p"):
                    found[name][0].append("".join(paragraph.itertext()))
        return found


def read(source: Source) -> Iterator[Item]:
    book = Workbook(source)
    grids, remarks = book.grids(), book.remarks()
    names = [name for name in book.names if name in grids or name in remarks]
    failures: dict[str, Exception] = {}
    has_text = False
    for name in names:
        shown, unplaced, caption = name if len(names) > 1 else "", remarks[name], ""
        try:
            table = Table(grids.get(name, ()))
            # Above the table, a sentence is a remark, and anything shorter is part of its caption.
            above = [(row, cell) for row, cells in table.preamble for cell in cells if cell]
            caption = " ".join(cell for _, cell in above if count_words(cell) < SENTENCE_WORDS)
            for row, cell in above:
                unplaced[row] += [cell] * (count_words(cell) >= SENTENCE_WORDS)
            for item in table.documents(source):
                if isinstance(item, Document):
                    item.text = "\n\n".join(filter(None, [item.text, *unplaced.pop(item.row, ())]))
                has_text = True
                yield _in_sheet(item, shown, caption)
        except (Unreadable, SourceError) as error:
            failures[name] = error
        texts = [(row, text) for row in sorted(unplaced) for text in unplaced[row] if text.strip()]
        if texts and not isinstance(failures.get(name), SourceError):
            text, has_text = "\n\n".join(text for _, text in texts), True
            rest = Document(content_id(name, text), text, row=texts[0][0] or 1)
            yield _in_sheet(rest, shown, caption)
    if not has_text:
        raise next(iter(failures.values()), Empty("empty"))
    for name, failure in failures.items():
        if name in grids:
            yield source.bad_part(f"sheet {name}", failure)


def _lines(sheet: Any) -> Iterator[Line]:
    for row, cells in enumerate(sheet.to_python(), sheet.start[0] + 1):
        yield row, list(map(_cell, cells))


def _cell(value: Any) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    text = to_text(to_json(value)).strip()
    return Exact(text) if isinstance(value, float) and not value.is_integer() else text


def _in_sheet(item: Item, name: str, caption: str) -> Item:
    if isinstance(item, Document):
        if name:
            item.fields = {"sheet": name, **item.fields}
            item.sections = (Section(0, name),)
        if caption:
            item.sections = Section(0, caption, level=1), Section(0, name, level=2)
        return item
    if not name:
        return item
    if isinstance(item, Skipped):
        return item._replace(reason=f"{item.reason} (sheet {name})")
    return item._replace(text=f"Sheet {name} of {item.text}")
