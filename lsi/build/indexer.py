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
from lsi.build.memory import Budget
from lsi.linalg.arrays import Array, Ragged, Sparse, reciprocal
from lsi.parallel.shards import Shards
from lsi.parallel.threads import Threads
from lsi.parallel.workers import Workers
from lsi.progress import Progress
from lsi.settings import Settings
from lsi.store.schema import COLUMNS, WORDS, levels
from lsi.store.snapshot import Snapshot
from lsi.store.writer import Writer
from lsi.text.batches import Analysis, Batch, analyse, analyse_names
from lsi.text.counting import count_terms, sum_by_term
from lsi.text.strings import StringList, unpack
from lsi.text.vocabulary import NewWords, Vocabulary
from lsi.vectors.quantization import rounded, to_planes
from lsi.vectors.space import Space

# U and V stay float32 while they have at most this many entries. Beyond, they are quantized.
EXACT_ENTRIES = 4_000_000
# Readers derive the postings of the newest passages, until those have this many tokens.
# More would make an edit's one large write rarer, and opening the index slower.
_MOST_UNINVERTED = 2**16

# A batch's rows of each column of words, by name.
_Tokens = dict[str, Ragged]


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
        numbers, word_terms = self._store_words(found)
        for shard in tokens.map(_renumbered, numbers):
            self._append(shard)
        counts = tokens.derive(_counts, "tokens", word_terms)
        del tokens

        if old:
            new_terms = self.writer.length("is_stop") - len(old.vocabulary.stems)
            space = old.space.with_terms(new_terms)
            self.writer.append("term_rows", np.full(new_terms, -1))
            exact = old.vectors.fine.shape.dtype != "|i1"
            self._invert_added(self.writer.snapshot())
        else:
            space, exact = self._fit(counts, found)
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
        makers = {
            name: resolve_name(spec.made_by) for name, spec in COLUMNS.items() if spec.made_by
        }

        largest = 0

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

        analyser = partial(_analyse, language=self.settings.language)
        for analyses in self.workers.map(analyser, texts()):
            self.writer.append("title_lengths", analyses["tokens"].title_lengths)
            breaks = {f"{name}.breaks": analysis.breaks for name, analysis in analyses.items()}
            self._append({name: rows for name, rows in breaks.items() if name in COLUMNS})
            yield {name: vocabulary.add(analysis) for name, analysis in analyses.items()}
            self.budget.check_reading(self.writer.length("alive"), len(vocabulary), largest)
            if will_fit:
                import_module("lsi.vectors.fitting")  # while the workers are busy
        if not self.writer.length("starts"):  # sums over shards need at least one
            yield {"tokens": Ragged(np.zeros(0, np.int32), np.zeros(1, np.int64))}

    def _store_words(self, found: NewWords) -> tuple[Array, Array]:
        """Merge a run's words with the stored ones. Return each one's number and term there."""
        writer, stored = self.writer, self.writer.columns()
        numbers, new_words = self._merge("words", found.words, np.arange(len(found.words)))
        # A stored word keeps its term, whatever language this run takes it for.
        wanted = np.flatnonzero(np.bincount(found.word_terms[new_words]))
        terms, new_terms = self._merge("stems", found.stems, wanted)
        word_terms = terms[found.word_terms]
        known = np.flatnonzero(numbers < len(stored["word_terms"]))
        known = known[numbers[known].argsort()]
        word_terms[known] = stored["word_terms"][numbers[known]]
        writer.increment("word_uses", numbers[known], found.uses[known])
        writer.append("word_uses", found.uses[new_words])
        writer.append("word_terms", word_terms[new_words])
        writer.append("is_stop", found.is_stop[new_terms])
        writer.set_meta(languages=found.languages)
        return numbers, word_terms

    def _merge(self, name: str, strings: StringList, wanted: Array) -> tuple[Array, Array]:
        """Add the wanted strings that a column lacks. Return each string's row, and those added."""
        stored, rows = self.writer.columns().strings(name), np.full(len(strings), -1, np.int32)
        if len(stored):
            rows[wanted] = stored.find_all(unpack(strings.rows.take(wanted)))
        new = wanted[rows[wanted] < 0]
        rows[new] = np.arange(len(stored), len(stored) + len(new))
        for part in strings.parts(new):
            self.writer.append(name, part)
        return rows, new

    def _fit(self, counts: Shards[Sparse], found: NewWords) -> tuple[Space, bool]:
        """Take the SVD and store U. Also say whether the factors are stored exactly."""
        from lsi.vectors.fitting import MOST_ROWS, Terms, fit

        writer, passages, size = self.writer, self.writer.length("starts"), len(found.stems)
        terms = Terms(found.stems, found.is_stop, counts.total(sum_by_term, size, None))
        self.budget.check_fitting(min(size, MOST_ROWS), passages, self.settings)
        self.progress.phase("Taking the SVD")
        # The solver has steps that only one thread can take. Writing the postings fills the gaps.
        invert = partial(write_postings, writer, "postings", counts, terms.frequencies, 0)
        inverted = self.threads.meanwhile(partial(invert, self.budget.quarter))
        try:
            fitted = fit(
                counts, passages, terms, self.settings, self.threads, self.progress.advance
            )
        finally:
            inverted()
        self.progress.phase("Folding in", passages)
        space, left = fitted.space, fitted.space.term_vectors
        exact = (len(left) + passages) * left.shape[1] <= EXACT_ENTRIES
        writer.append("term_rows", space.weigher.term_rows)
        writer.append("row_weights", space.weigher.row_weights)
        writer.append("term_vectors", left if exact else rounded(left))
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
        for name, spec in COLUMNS.items():
            if spec.postings and name != "tokens" and passages:
                self._invert(writer.snapshot(), name, spec.postings, 0)
        return space, exact

    def _invert_added(self, new: Snapshot) -> None:
        tokens = new.passages.tokens
        if len(tokens.values) - tokens.offsets[new.inverted_passages] > _MOST_UNINVERTED:
            for name, spec in COLUMNS.items():
                if spec.postings:
                    self._invert(new, name, levels(spec.postings)[1], new.meta["fitted_passages"])
            self.writer.set_meta(inverted_passages=len(tokens))

    def _invert(self, new: Snapshot, name: str, level: str, first: int) -> None:
        counts = self.workers.hold(new.live_counts(name, first))
        frequencies = counts.total(sum_by_term, len(new.vocabulary.stems), None)
        write_postings(self.writer, level, counts, frequencies, first, self.budget.quarter)


def _given(batch: Batch) -> dict[str, Any]:
    """Return the rows of the columns that hold the documents as they were given."""
    documents = batch.documents
    return {
        "ids": [d.id for d in documents],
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


def _analyse(texts: dict[str, list[bytes]], language: str) -> dict[str, Analysis]:
    """Only the passages' own text, which comes as titles and bodies, shows its language."""
    return {
        name: analyse(rows, language) if name == "tokens" else analyse_names(rows)
        for name, rows in texts.items()
    }


def _renumbered(tokens: _Tokens, numbers: Array) -> _Tokens:
    return {name: rows._replace(values=numbers.take(rows.values)) for name, rows in tokens.items()}


def _counts(tokens: _Tokens, name: str, word_terms: Array) -> Sparse:
    return count_terms(tokens[name], word_terms)


def _fold_in(counts: Sparse, space: Space, is_stop: Array, exact: bool) -> dict[str, Array]:
    """Return the rows of the columns that follow from the passages' counts."""
    folded = space.fold_in(counts)
    units = folded.vectors
    units *= reciprocal(folded.lengths)[:, None]
    coarse, fine = to_planes(units)
    lengths = counts.rows.sums(counts.values * ~is_stop.take(counts.columns), np.int32)
    return {
        "vectors.coarse": coarse,
        "vectors.fine": units if exact else fine,
        "vector_lengths": folded.lengths,
        "norms": folded.norms,
        "lengths": np.minimum(lengths, 2**16 - 1),
    }
