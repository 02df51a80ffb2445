"""The factors and the matrix, as files for other programs."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from lsi.errors import LsiError, UsageError
from lsi.explore.selection import Selection
from lsi.outputs import new_file, spreadsheet_cell

FORMATS = "npy", "csv", "mtx"
_LABELS = "terms.csv", "passages.csv", "documents.csv"
_PASSAGES_AT_ONCE = 16_384


def export(
    selection: Selection, folder: str | os.PathLike[str], format: str, force: bool
) -> list[Path]:
    """Write U, S, V, A and the documents' vectors D, and the labels of their rows.

    If one file cannot be written, none is.
    """
    if format not in FORMATS:
        raise UsageError(f"No format is called {format}. Use one of: {', '.join(FORMATS)}.")
    names = [f"{name}.{format}" for name in "USV"] + ["A.npz" if format == "npy" else f"A.{format}"]
    paths = [Path(folder, name) for name in (*names, f"D.{format}", *_LABELS)]
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LsiError(f"Cannot make {folder}: {error.strerror}. Choose another place.") from None
    with ExitStack() as stack:
        drafts = [stack.enter_context(new_file(path, force)) for path in paths]
        matrices, labels = _parts(selection)
        for draft, matrix in zip(drafts, matrices, strict=False):
            _WRITERS[format](draft, matrix)
        for draft, rows in zip(drafts[len(matrices) :], labels, strict=True):
            _write_rows(draft, rows)
    return paths


def _parts(selection: Selection) -> tuple[list[Any], list[Iterable[Any]]]:
    collection, snapshot = selection.collection, selection.collection.snapshot
    space, passages = snapshot.space, collection.passages_of(selection.documents).values
    sizes = snapshot.documents.sizes[selection.documents]
    terms = np.flatnonzero(space.weigher.term_rows >= 0)
    rows, width = space.weigher.term_rows[terms], len(space.term_vectors)
    right = snapshot.vectors.units(passages) * snapshot.vectors.lengths[passages][:, None]
    right /= space.singular_values
    parts = np.array_split(passages, len(passages) // _PASSAGES_AT_ONCE + 1)
    columns = [space.weigher(snapshot.passages.counts(part))[0].to_scipy(width) for part in parts]
    matrix = sparse.vstack(columns).T.tocsr()[rows]

    named = [tuple(map(spreadsheet_cell, names)) for names in selection.named()]

    def term_labels() -> Iterator[Any]:
        yield "term", "weight"
        words = map(spreadsheet_cell, map(collection.spelling, terms.tolist()))
        yield from zip(words, space.weigher.row_weights[rows], strict=True)

    def passage_labels() -> Iterator[Any]:
        yield "id", "passage", "title"
        for (id, title), size in zip(named, sizes.tolist(), strict=True):
            yield from ((id, n + 1, title) for n in range(size))

    left = space.term_vectors.all()[rows].astype(np.float32)
    labels = [term_labels(), passage_labels(), [("id", "title"), *named]]
    return [left, space.singular_values, right, matrix, selection.vectors()], labels


def _write_rows(path: Path, rows: Iterable[Any]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _write_numpy(path: Path, matrix: Any) -> None:
    (sparse.save_npz if sparse.issparse(matrix) else np.save)(path, matrix)


def _write_csv(path: Path, matrix: Any) -> None:
    if sparse.issparse(matrix):
        entries = matrix.tocoo()
        triples = np.column_stack([entries.row, entries.col, entries.data])
        np.savetxt(path, triples, "%d,%d,%.8g", header="row,column,value", comments="")
    else:
        np.savetxt(path, matrix, "%.8g", ",")


def _write_market(path: Path, matrix: Any) -> None:
    io.mmwrite(path, matrix if matrix.ndim == 2 else matrix[:, None], symmetry="general")


_WRITERS: dict[str, Callable[[Path, Any], None]] = {
    "npy": _write_numpy,
    "csv": _write_csv,
    "mtx": _write_market,
}
