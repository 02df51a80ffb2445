"""The one write path: store, tokenize, count, fold in and invert. An empty file is fitted too."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

import numpy as np
import orjson

from lsi import text
from lsi.build.inversion import write_postings
from lsi.build.lexicon import store_words
from lsi.build.memory import Budget
from lsi.linalg.arrays import Array, Ragged, Sparse, reciprocal
from lsi.parallel.shards import Shards
from lsi.parallel.threads import Threads
from lsi.parallel.workers import Workers
from lsi.progress import Progress
from lsi.settings import Settings
from lsi.store.schema import COLUMNS, WORDS, postings_levels
from lsi.store.snapshot import Snapshot
from lsi.store.writer import Writer
from lsi.text.batches import Batch, analyse_columns
from lsi.text.counts import count_terms, sum_by_term
from lsi.text.numbering import keys_of
from lsi.text.vocabulary import NewWords, Vocabulary
from lsi.vectors.quantization import rounded, to_planes
from lsi.vectors.space import Space

# U and V stay float32 while they have at most this many entries. Beyond, they are quantized.
EXACT_ENTRIES = 4_000_000
# Readers derive the postings of the newest passages, until those have this many tokens.
# More would make an edit's one large write rarer, and opening the index slower.
_MOST_UNINVERTED = 2**16
# Vectors are quantized this many at a time, so that each step finds them in the processor's cache.
_CACHED_ROWS = 512

# A batch's rows of each column of words, by name.
_Tokens = dict[str, Ragged]
# What folding in starts from: the counts, the space, and whether vectors are stored exactly.
_Basis = tuple[Shards[Sparse], Space, bool]


@dataclass(frozen=True)
class Indexer:
    settings: Settings
    writer: Writer
    workers: Workers
    threads: Threads
    budget: Budget
    progress: Progress

    def add(self, batches: Iterable[Batch], old: Snapshot | None) -> None:
        """Append documents to the writer's file. `old` is its state, or None if it is empty."""
        vocabulary = Vocabulary(languages=old.meta["languages"] if old else None)
        tokens = self.workers.hold(self._read(batches, vocabulary, will_fit=not old))
        if not old:
            self.progress.phase("Counting terms")
        found = vocabulary.settle(self.settings, run=self.workers.map)
        self.workers.stop()
        del vocabulary
        counts, space, exact = self._extend(tokens, found, old) if old else self._fit(tokens, found)
        for columns in counts.map(_fold_in, space, self.writer.column("is_stop").all(), exact):
            self._append(columns)
            self.progress.advance(len(columns["norms"]))

    def _append(self, columns: dict[str, Any]) -> None:
        for name, rows in columns.items():
            self.writer.append(name, rows)

    def _read(
        self, batches: Iterable[Batch], vocabulary: Vocabulary, will_fit: bool
    ) -> Iterator[_Tokens]:
        """Store each batch's text as it is read, and yield its tokens as they come back."""
        makers = {name: resolve_name(s.made_by) for name, s in COLUMNS.items() if s.made_by}
        largest = 0  # the bytes of the longest text so far

        def texts() -> Iterator[dict[str, list[bytes]]]:
            nonlocal largest
            passages = self.writer.length("starts")
            for batch in batches:
                if batch.is_full:
                    self.workers.start()
                    largest = max(largest, sys.getsizeof(batch.owners[-1].text))
                made = {name: make(batch) for name, make in makers.items()}
                worded = {name: made.pop(name) for name in makers if COLUMNS[name].kind is WORDS}
                yield {"tokens": batch.pieces} | worded
                ends = passages + np.cumsum(batch.sizes, dtype=int)
                self._append(_given(batch) | made | {"first_passages": ends})
                passages += sum(batch.sizes)

        analyser = partial(analyse_columns, language=self.settings.language)
        for analyses in self.workers.map(analyser, texts()):
            self.writer.append("title_lengths", analyses["tokens"].title_lengths)
            breaks = {f"{name}.breaks": analysis.breaks for name, analysis in analyses.items()}
            self._append({name: rows for name, rows in breaks.items() if name in COLUMNS})
            yield {name: vocabulary.add(analysis) for name, analysis in analyses.items()}
            self.budget.check_reading(self.writer.length("alive"), len(vocabulary), largest)
            if will_fit:
                import_module("lsi.vectors.fitting")  # while the workers are busy
        if not self.writer.length("starts"):  # sums over shards need at least one
            yield dict.fromkeys(postings_levels(), Ragged(np.zeros(0, np.int32), np.zeros(1, int)))

    def _store_tokens(self, tokens: Shards[_Tokens], found: NewWords) -> Array:
        """Return the term that the index has for each of the run's words."""
        numbers, word_terms = store_words(self.writer, found)
        for shard in tokens.map(_renumbered, numbers):
            self._append(shard)
        return word_terms

    def _extend(self, tokens: Shards[_Tokens], found: NewWords, old: Snapshot) -> _Basis:
        """Keep the stored space, in which new terms have no row."""
        space, exact = old.space, old.vectors.fine.shape.dtype != "|i1"
        inverted_tokens = old.passages.tokens.offsets[old.inverted_passages]
        word_terms = self._store_tokens(tokens, found)
        new_terms = self.writer.length("is_stop") - len(old.vocabulary.stems)
        self.writer.append("term_rows", np.full(new_terms, -1))
        if self.writer.length("tokens") - inverted_tokens > _MOST_UNINVERTED:
            new, first = self.writer.snapshot(), old.meta["fitted_passages"]
            for name, (_, added) in postings_levels().items():
                self._invert(added, self.workers.hold(new.live_counts(name, first)), first)
            self.writer.set_meta(inverted_passages=len(new.passages))
        return tokens.derive(_counts, "tokens", word_terms), space.with_terms(new_terms), exact

    def _fit(self, tokens: Shards[_Tokens], found: NewWords) -> _Basis:
        """Take the SVD of the run's counts, and store U."""
        from lsi.vectors.fitting import MOST_ROWS, Terms, fit

        writer, passages, size = self.writer, self.writer.length("starts"), len(found.stems)
        self.budget.check_fitting(min(size, MOST_ROWS), passages, self.settings)
        counts = {
            name: tokens.derive(_counts, name, found.word_terms) for name in postings_levels()
        }
        terms = Terms(found.stems, found.is_stop, counts["tokens"].total(sum_by_term, size, None))

        def store() -> None:
            self._store_tokens(tokens, found)
            for name, (fitted, _) in postings_levels().items():
                self._invert(fitted, counts[name], 0)

        self.progress.phase("Taking the SVD")
        # The solver has steps that only one thread can take. Writing fills those gaps.
        stored, step = self.threads.meanwhile(store), self.progress.advance
        fitted = fit(counts["tokens"], passages, terms, self.settings, self.threads, step)
        stored()
        self.progress.phase("Folding in", passages)
        space, left = fitted.space, fitted.space.term_vectors
        exact = (len(left) + passages) * left.shape[1] <= EXACT_ENTRIES
        writer.append("term_rows", space.weigher.term_rows)
        writer.append("row_weights", space.weigher.row_weights)
        if not exact:
            parts = np.array_split(left, len(left) // _CACHED_ROWS + 1)
            left = np.concatenate(list(self.threads.map(rounded, parts)))
        writer.append("term_vectors", left, self.threads.map)
        writer.set_meta(
            settings=asdict(self.settings),
            analyser=text.VERSION,
            singular_values=space.singular_values.tolist(),
            dims_rule=fitted.rule,
            energy=fitted.energy,
            fitted_passages=passages,
            fitted_terms=size,
            inverted_passages=passages,
            removed_passages=0,
        )
        return counts["tokens"], space, exact

    def _invert(self, level: str, counts: Shards[Sparse], first: int) -> None:
        write_postings(self.writer, level, counts, first, self.budget.quarter)


def _given(batch: Batch) -> dict[str, Any]:
    """Return the rows of the columns that hold the documents as they were given."""
    documents = batch.documents
    return {
        "ids": (ids := [d.id for d in documents]),
        "ids.keys": keys_of(ids),
        "titles": [d.title for d in documents],
        "fields": [orjson.dumps(d.fields) if d.fields else b"" for d in documents],
        "sections": [
            orjson.dumps(d.sections, default=list) if d.sections else b"" for d in documents
        ],
        "files": batch.files,
        "rows": [d.row for d in documents],
        "alive": np.ones(len(documents)),
        "texts": batch.texts,
        "starts": batch.starts,
        "lines": batch.lines,
    }


def _renumbered(tokens: _Tokens, numbers: Array) -> _Tokens:
    return {name: rows._replace(values=numbers.take(rows.values)) for name, rows in tokens.items()}


def _counts(tokens: _Tokens, name: str, word_terms: Array) -> Sparse:
    return count_terms(tokens[name], word_terms)


def _fold_in(counts: Sparse, space: Space, is_stop: Array, exact: bool) -> dict[str, Array]:
    """Return the rows of the columns that follow from the passages' counts."""
    folded = space.fold_in(counts)
    units, scales = folded.vectors, reciprocal(folded.lengths)[:, None]
    planes = []
    for start in range(0, len(units) or 1, _CACHED_ROWS):
        part = slice(start, start + _CACHED_ROWS)
        planes.append(to_planes(np.multiply(units[part], scales[part], out=units[part])))
    coarse, fine = map(np.concatenate, zip(*planes, strict=True))
    lengths = counts.rows.sums(counts.values * ~is_stop.take(counts.columns), np.int32)
    return {
        "vectors.coarse": coarse,
        "vectors.fine": units if exact else fine,
        "vector_lengths": folded.lengths,
        "norms": folded.norms,
        "lengths": np.minimum(lengths, 2**16 - 1),
    }
