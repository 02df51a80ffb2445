"""Documents to batches of passages, analysed and ready to store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from lsi.document import Document
from lsi.linalg.arrays import Array, Ragged, distinct
from lsi.settings import TOKENS
from lsi.text.detection import UNSURE, detect
from lsi.text.languages import NAMES
from lsi.text.numbering import distinct_words
from lsi.text.passages import SHORT, first_lines, passage_starts
from lsi.text.tokens import split_tokens, tokenize

# The characters in a batch, which becomes a shard. Larger ones repeat less work on common words;
# smaller ones share out more evenly. It never depends on the workers, so neither do the results.
_BATCH_CHARACTERS = 5_000_000
# What each passage counts for beyond its text, so that a batch of tiny ones is bounded too.
_PASSAGE_CHARACTERS = 100


@dataclass
class Batch:
    """Passages, and the documents that begin among them. The last may go on in the next batch."""

    # For each document: its file's number and its count of passages.
    documents: list[Document] = field(default_factory=list)
    files: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    # For each passage: its document, its text, and its first character and line there.
    owners: list[Document] = field(default_factory=list)
    texts: list[bytes] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    # What is searched: for each passage a title, empty after a document's first, and a body.
    pieces: list[bytes] = field(default_factory=list)
    is_full: bool = False


@dataclass(frozen=True)
class Analysis:
    """The words of a batch: each passage as a row of places in `words`, its title's first.

    `breaks` are where its lines or labels start: a place in the row, times 16, plus a `Kind`.
    Each word has the language that uses it most, with that number of uses as its `votes`.
    """

    words: Ragged
    keys: Array
    tokens: Ragged
    breaks: Ragged
    title_lengths: Array
    uses: Array
    languages: Array
    votes: Array


def batches(documents: Iterable[tuple[Document, int]], whole: bool = False) -> Iterator[Batch]:
    """Group documents, each paired with its file's number. With `whole`, none spans batches."""
    batch, size = Batch(), 0
    for document, file in documents:
        passages = _passages(document)
        batch.documents.append(document)
        batch.files.append(file)
        batch.sizes.append(len(passages))
        text, title = document.text, document.title.encode()
        holds_title = bool(document.sections) and document.sections[0].heading == document.title
        # A text that fills whole batches takes much memory itself, and is often dense with tokens.
        most = _BATCH_CHARACTERS // 2 if len(text) > _BATCH_CHARACTERS else _BATCH_CHARACTERS
        for start, end, line in passages:
            body, heading = text[start:end].encode(), b"" if start else title
            batch.owners.append(document)
            batch.texts.append(body)
            batch.starts.append(start)
            batch.lines.append(line)
            batch.pieces += heading, body.replace(heading, b"", 1) if holds_title else body
            size += end - start + _PASSAGE_CHARACTERS
            if size >= most and not (whole and end < len(text)):
                batch.is_full = True
                yield batch
                batch, size = Batch(), 0
    if size:
        yield batch


def _passages(document: Document) -> list[tuple[int, int, int]]:
    """Return each passage's start, end and first line."""
    text, sections = document.text, document.sections
    if len(text) <= SHORT and len(sections) < 2:
        return [(0, len(text), sections[0].line if sections and not sections[0].start else 0)]
    starts = passage_starts(document)
    ends = [*starts[1:], len(text)]
    return list(zip(starts, ends, first_lines(document, starts), strict=True))


def analyse_columns(texts: dict[str, list[bytes]], language: str) -> dict[str, Analysis]:
    """Only the passages' own text, which comes as titles and bodies, shows its language."""
    return {
        name: analyse(rows, language) if name == "tokens" else _analyse_names(rows)
        for name, rows in texts.items()
    }


def analyse(pieces: list[bytes], language: str) -> Analysis:
    """Find the words of a batch's pieces, and their languages unless `language` names one."""
    spellings, rows, breaks = (split_tokens if language == TOKENS else tokenize)(pieces)
    numbers, words, keys = distinct_words(spellings)
    tokens = Ragged(numbers.take(rows.values), rows.offsets[::2].copy())
    if language == "auto":
        detected = detect(words, keys, tokens)
    else:
        detected = np.full(len(pieces) // 2, NAMES.index(language))
    uses = np.bincount(tokens.values, minlength=len(keys))
    languages, votes = _votes(tokens, detected, uses)
    breaks = _within_rows(Ragged(breaks.values & ~15, breaks.offsets[::2]), tokens)
    titles = np.minimum(rows.sizes[::2], 255)
    return Analysis(words, keys, tokens, breaks, titles, uses, languages, votes)


def _analyse_names(names: list[bytes]) -> Analysis:
    """Find the words of texts that are too short to show a language, and so have no vote."""
    spellings, rows, breaks = tokenize(names)
    numbers, words, keys = distinct_words(spellings)
    tokens = rows._replace(values=numbers.take(rows.values))
    uses = np.bincount(tokens.values, minlength=len(keys))
    languages, votes = np.full(len(uses), UNSURE, np.uint8), np.zeros_like(uses)
    breaks = _within_rows(breaks, tokens)
    return Analysis(words, keys, tokens, breaks, np.zeros(0), uses, languages, votes)


def _votes(tokens: Ragged, detected: Array, uses: Array) -> tuple[Array, Array]:
    """Return the language that uses each word most, and how often it does."""
    languages, votes = np.full(len(uses), UNSURE, np.uint8), np.zeros_like(uses)
    for candidate in distinct(detected[detected != UNSURE]):
        is_in = detected == candidate
        # Most passages share a language, and it is quicker to count the words of the rest.
        is_main = is_in.mean() > 0.5
        tally = np.bincount(tokens.take((is_in != is_main).nonzero()[0]).values, None, len(uses))
        tally = uses - tally if is_main else tally
        languages[tally > votes] = candidate
        votes = np.maximum(votes, tally)
    return languages, votes


def _within_rows(breaks: Ragged, tokens: Ragged) -> Ragged:
    """Count each break's place from the start of its own row."""
    return breaks._replace(values=breaks.values - (tokens.offsets[:-1] << 4).repeat(breaks.sizes))
