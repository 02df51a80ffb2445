"""A folder of queries, judgments and documents: as in BEIR or TREC, or files and their answers."""

import os
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from lsi.errors import SourceError
from lsi.options import several
from lsi.readers.decode import NotText, to_text
from lsi.readers.source import Unreadable
from lsi.readers.values import parse_json

_QRELS = "qrels/test.*", "qrels/dev.*", "qrels/*", "*qrels*"
_QUERIES = "queries*", "topics*"
_TOPIC = re.compile(r"<num>\s*(?:Number:)?\s*([^<\s]+).*?<title>\s*([^<]*)", re.DOTALL | re.I)


class Judged(NamedTuple):
    """The queries that have a relevant document, their grades, and the paths to index.

    `kinds` lists the queries of each kind, if they name one.
    """

    queries: dict[str, str]
    grades: dict[str, dict[str, int]]
    corpus: list[Path]
    kinds: Mapping[str, list[str]] = {}

    @property
    def documents(self) -> set[str]:
        return {id for grades in self.grades.values() for id in grades}

    def only(self, queries: list[str]) -> "Judged":
        return self._replace(queries={id: self.queries[id] for id in queries})

    def matched_to(self, ids: Collection[str]) -> "Judged":
        """Let a judged path stand for the shortest id that ends with it, as `notes/a.md` does."""
        missing = self.documents.difference(ids)
        matches: dict[str, list[str]] = {}
        for id in ids if missing else ():
            for slash in re.finditer("/", id):
                if (tail := id[slash.end() :]) in missing:
                    matches.setdefault(tail, []).append(id)
        names = {tail: min(found, key=len) for tail, found in matches.items()}
        grades = {
            query: {names.get(id, id): grade for id, grade in grades.items()}
            for query, grades in self.grades.items()
        }
        return self._replace(grades=grades)


def read_folder(folder: Path) -> Judged:
    folders = [path for path in folder.glob("[!.]*/") if path.name not in ("qrels", "index")]
    corpus = sorted(folder.glob("corpus*")) or sorted(folders) or sorted(folder.glob("files.*"))
    if (listed := folder / "queries.jsonl").is_file() and '"answers"' in _text(listed):
        return _read_answers(listed, corpus)
    qrels = _find(folder, _QRELS, "qrels/test.tsv")
    topics = _find(folder, _QUERIES, "queries.jsonl")
    grades = read_qrels(qrels)
    queries = {
        id: text
        for id, text in read_queries(topics).items()
        if max(grades.get(id, {}).values(), default=0) > 0
    }
    if not queries:
        raise SourceError(
            f"No query in {topics} has a relevant document in {qrels}. Check the ids."
        )
    return Judged(queries, grades, corpus)


def _read_answers(path: Path, corpus: list[Path]) -> Judged:
    """Read JSON Lines of a query's `text`, the paths of its `answers`, and perhaps a `kind`."""
    queries, grades, kinds = read_queries(path), {}, dict[str, list[str]]()
    lines = filter(str.strip, _text(path).split("\n"))
    for id, record in zip(queries, (parse_json(line.encode()) for line in lines), strict=True):
        if not (answers := several(record.get("answers"))):
            raise SourceError(
                f"{path}: the query {queries[id]!r} has no answers. List their paths."
            )
        grades[id] = dict.fromkeys(answers, 1)
        if "kind" in record:
            kinds.setdefault(str(record["kind"]), []).append(id)
    return Judged(queries, grades, corpus, kinds)


def read_queries(path: Path) -> dict[str, str]:
    """Read JSON Lines, TREC topics, lines of an id, a tab and a text, or lines of text alone."""
    text = _text(path)
    if topics := _TOPIC.findall(text):
        return dict(topics)
    lines = [(row, line) for row, line in enumerate(text.split("\n"), 1) if line.strip()]
    queries: dict[str, str] = {}
    for row, line in lines:
        id, query = str(row), line
        if lines[0][1].startswith('{"'):
            try:
                record = parse_json(line.encode())
                id = str(record.get("_id", record.get("id", row)))
                query = str(record["text"] if "text" in record else record["query"])
            except (Unreadable, AttributeError, KeyError):
                raise SourceError(
                    f'{path}, line {row}: expected {{"_id": …, "text": …}}.'
                ) from None
        elif "\t" in line:
            id, query = line.split("\t", 1)
        if id in queries:
            raise SourceError(f"{path}, line {row}: the id {id} is used twice. Rename one.")
        queries[id] = query
    return queries


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    """Read rows of a query, a document and a grade. TREC has an unused second column."""
    grades: dict[str, dict[str, int]] = {}
    for row, line in enumerate(_text(path).strip().split("\n"), 1):
        cells = [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
        if len(cells) in (3, 4) and re.fullmatch(r"-?\d+(\.0*)?", cells[-1]):
            grades.setdefault(cells[0], {})[cells[-2]] = int(float(cells[-1]))
        elif row > 1 and any(cells):
            raise SourceError(f"{path}, line {row}: expected a query, a document and a grade.")
    return grades


def _find(folder: Path, patterns: tuple[str, ...], example: str) -> Path:
    for pattern in patterns:
        if files := sorted(filter(Path.is_file, folder.glob(pattern))):
            return files[0]
    cause = f"has no {example}" if folder.is_dir() else "is not a folder"
    raise SourceError(f"{folder} {cause}. Name a folder of queries, qrels and a corpus.")


def _text(path: Path) -> str:
    data = sys.stdin.buffer.read() if os.fspath(path) == "-" else path.read_bytes()
    try:
        return to_text(data).replace("\r\n", "\n")
    except NotText:
        raise SourceError(f"{path} is not text. Save it as UTF-8.") from None
