"""Documents to batches of passages, analysed and ready to store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from lsi.document import Document
from lsi.linalg.arrays import Array, Ragged
from lsi.text.detection import UNSURE, detect
from lsi.text.languages import NAMES
from lsi.text.numbering import Numbering, keys_of
from lsi.text.passages import SHORT, first_lines, passage_starts
from lsi.text.tokens import tokenize

# A batch becomes a shard. Larger ones repeat less work on common words; smaller ones share out
# more evenly. The size never depends on the number of workers, so neither do the results.
_BATCH_CHARACTERS = 5_000_000
_DOCUMENT_CHARACTERS = 100


@dataclass
class Batch:
    """Documents, each with its file's number and its count of passages; then the passages."""

    documents: list[Document] = field(default_factory=list)
    files: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    texts: list[bytes] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    # What is searched: for each passage a title, empty after a document's first, and a body.
    pieces: list[bytes] = field(default_factory=list)
    is_full: bool = False

    def add(self, document: Document, file: int) -> None:
        self.documents.append(document)
        self.files.append(file)
        text, title = document.text, document.title
        if len(text) <= SHORT and not document.sections:
            body = text.encode()
            self.sizes.append(1)
            self.texts.append(body)
            self.starts.append(0)
            self.lines.append(0)
            self.pieces.extend((title.encode(), body))
            return
        starts = passage_starts(document)
        self.sizes.append(len(starts))
        self.starts.extend(starts)
        self.lines.extend(first_lines(document, starts))
        holds_title = bool(document.sections) and document.sections[0].heading == title
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            body, heading = text[start:end].encode(), b"" if start else title.encode()
            self.texts.append(body)
            self.pieces.extend((heading, body.replace(heading, b"", 1) if holds_title else body))


@dataclass(frozen=True)
class Analysis:
    """The words of a batch: each passage as a row of places in `words`, its title's first.

    Each word has the language that uses it most, with that number of uses as its `votes`.
    """

    words: list[str]
    keys: Array
    tokens: Ragged
    title_lengths: Array
    uses: Array
    languages: Array
    votes: Array


def batches(documents: Iterable[tuple[Document, int]]) -> Iterator[Batch]:
    """Group documents, each paired with the number of its file."""
    batch, size = Batch(), 0
    for document, file in documents:
        batch.add(document, file)
        size += len(document.text) + _DOCUMENT_CHARACTERS
        if size >= _BATCH_CHARACTERS:
            batch.is_full = True
            yield batch
            batch, size = Batch(), 0
    if size:
        yield batch


def analyse(pieces: list[bytes], language: str) -> Analysis:
    """Find the words of a batch's pieces, and their languages unless `language` names one."""
    (words, rows), distinct = tokenize(pieces), Numbering()
    tokens = Ragged(distinct(words, keys_of(words)).take(rows.values), rows.offsets[::2].copy())
    words, keys = distinct.new, distinct.keys()
    if language == "auto":
        texts = [body or title for title, body in zip(pieces[::2], pieces[1::2], strict=True)]
        spoken = detect(texts, keys, tokens)
    else:
        spoken = np.full(len(pieces) // 2, NAMES.index(language))
    uses = np.bincount(tokens.values, minlength=len(words))
    languages, votes = np.full(len(words), UNSURE, np.uint8), np.zeros_like(uses)
    for candidate in np.unique(spoken[spoken != UNSURE]):
        tally = np.bincount(
            tokens.values[(spoken == candidate).repeat(tokens.sizes)], None, len(words)
        )
        languages[tally > votes] = candidate
        votes = np.maximum(votes, tally)
    return Analysis(words, keys, tokens, np.minimum(rows.sizes[::2], 255), uses, languages, votes)
