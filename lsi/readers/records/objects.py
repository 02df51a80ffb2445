"""Python objects: documents, strings, lists of tokens, mappings and data frames."""

import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lsi.document import Document, Skipped
from lsi.errors import SourceError, UsageError
from lsi.readers.records.rows import checked, documents
from lsi.readers.source import NO_PATH, Item, ReadOptions, Source, Unreadable
from lsi.readers.values import clean, content_id, to_json, to_text
from lsi.text.words import is_token_list, joined


def read_objects(
    items: Iterable[Any], options: ReadOptions, may_spill: bool = True
) -> Iterator[Item]:
    """Read documents, strings or mappings, or the rows of a pandas or Polars data frame."""
    source = Source(NO_PATH, io.BytesIO(), options, named=True)
    numbered = enumerate(_frame_records(items) if hasattr(items, "columns") else items, 1)
    rows = (
        checked(row, item) if isinstance(item, Mapping) else (row, _document(row, item, source))
        for row, item in numbered
    )
    try:
        yield from documents(rows, source, may_spill=may_spill)
    except Unreadable as error:
        raise SourceError(f"Cannot read the records: {error}.") from None


def _frame_records(frame: Any) -> Iterator[dict[str, Any]]:
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        if any(name and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        rows = frame.itertuples(index=False, name=None)
    names = list(frame.columns)
    return (dict(zip(names, row, strict=True)) for row in rows)


def _with_metadata(id: str | None, text: str, metadata: Mapping[str, Any]) -> Document:
    title = metadata.get("title")
    return Document(id or "", text, title if isinstance(title, str) else "", metadata)


def _document(row: int, item: Any, source: Source) -> Document | Skipped:
    try:
        if isinstance(item, str) or is_token_list(item):
            item = Document("", item if isinstance(item, str) else joined(item), row=row)
        elif hasattr(item, "page_content"):  # LangChain's
            item = _with_metadata(item.id, item.page_content, item.metadata)
        elif hasattr(item, "get_content"):  # LlamaIndex's
            item = _with_metadata(item.id_, item.get_content(), item.metadata)
        elif not isinstance(item, Document) and to_json(item) is None:
            raise Unreadable("no text")
        elif not isinstance(item, Document):
            raise UsageError(
                f"Item {row} is of type {type(item).__name__}. "
                "Give documents, strings, lists of strings or mappings."
            )
        id, title, text = (clean(to_text(part)) for part in (item.id, item.title, item.text))
        if not (title.strip() or text.strip()):
            raise Unreadable(f"{id} has no text" if id else "no text")
        fields = to_json(item.fields)
    except Unreadable as error:
        return source.bad_row(row, error)
    id = id or content_id(title, text, fields)
    return Document(id, text, title, fields, item.sections, item.row)
