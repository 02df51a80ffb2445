"""A full build: count, fit, fold in."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import numkong
import numpy as np

from lsi import text
from lsi.build import appending
from lsi.build.memory import Budget
from lsi.linalg.arrays import Ragged, Sparse
from lsi.parallel.shards import Shards
from lsi.parallel.threads import Threads
from lsi.parallel.workers import Workers
from lsi.progress import Progress
from lsi.settings import Settings
from lsi.store.postings import FITTED
from lsi.store.writing import Writer
from lsi.text.batches import Batch, analyse
from lsi.text.counting import count_terms
from lsi.text.vocabulary import NewWords, Vocabulary
from lsi.vectors.quantization import fine_width

if TYPE_CHECKING:
    from lsi.vectors.fitting import Fit, Terms

# Up to this many passages the factors are stored as float32; beyond, U has 16 bits and V 12.
EXACT_PASSAGES = 10_000


@dataclass(frozen=True)
class Build:
    """Fills an empty file."""

    settings: Settings
    writer: Writer
    workers: Workers
    threads: Threads
    budget: Budget
    progress: Progress

    def run(self, batches: Iterable[Batch]) -> None:
        counts, new = self._count(batches)
        from lsi.vectors.fitting import MOST_ROWS, Terms, fit, sum_by_term

        terms = Terms(new.stems, new.is_stop, counts.total(sum_by_term, len(new.stems), None))
        passages = len(self.writer.column("starts"))
        self.budget.check_fitting(min(len(new.stems), MOST_ROWS), passages, self.settings)
        self.progress.phase("Taking the SVD")
        # The solver has steps that only one thread can take. This fills the gaps.
        stored = self.threads.meanwhile(partial(self._store_words, new, counts, terms))
        try:
            fitted = fit(
                counts, passages, terms, self.settings, self.threads, self.progress.advance
            )
        finally:
            stored()
        self.progress.phase("Folding in", passages)
        self._store_factors(fitted, counts, terms, passages)

    def _count(self, batches: Iterable[Batch]) -> tuple[Shards[Sparse], NewWords]:
        vocabulary = Vocabulary()
        tokens = self.workers.hold(self._tokens(batches, vocabulary))
        self.progress.phase("Counting terms")
        new = vocabulary.settle(self.settings, run=self.workers.map)
        self.workers.rest()
        return tokens.derive(count_terms, new.word_terms), new

    def _tokens(self, batches: Iterable[Batch], vocabulary: Vocabulary) -> Iterator[Ragged]:
        """Store each batch's text as it is read, and its words as their analysis comes back."""

        def pieces() -> Iterator[list[bytes]]:
            for batch in batches:
                if batch.is_full:
                    self.workers.start()
                yield batch.pieces
                appending.append_texts(self.writer, batch)

        for analysis in self.workers.map(
            partial(analyse, language=self.settings.language), pieces()
        ):
            tokens = vocabulary.add(analysis)
            appending.append_tokens(self.writer, analysis, tokens)
            self.budget.check_reading(len(self.writer.column("alive")), len(vocabulary))
            yield tokens
            import_module("lsi.vectors.fitting")  # while the workers are busy
        if not len(self.writer.column("starts")):
            yield Ragged(np.zeros(0, np.int32), np.zeros(1, np.int64))

    def _store_words(self, new: NewWords, counts: Shards[Sparse], terms: "Terms") -> None:
        appending.append_words(self.writer, new)
        self.writer.append("word_uses", new.uses)
        appending.replace_postings(
            self.writer, FITTED, counts, terms.frequencies, 0, self.budget.quarter
        )

    def _store_factors(
        self, fitted: "Fit", counts: Shards[Sparse], terms: "Terms", passages: int
    ) -> None:
        writer, space, exact = self.writer, fitted.space, passages <= EXACT_PASSAGES
        left, dims = space.term_vectors, len(space.singular_values)
        writer.append("term_rows", space.weigher.term_rows)
        writer.append("row_weights", space.weigher.row_weights)
        writer.declare("term_vectors", "<f4" if exact else "<f2", dims)
        writer.append(
            "term_vectors", left if exact or not dims else numkong.astype(left, "float16")
        )
        writer.declare("vectors.coarse", "i1", dims)
        writer.declare("vectors.fine", *(("<f4", dims) if exact else ("i1", fine_width(dims))))
        for columns in counts.map(appending.fold_in, space, terms.is_stop, exact):
            appending.append_columns(writer, columns)
            self.progress.advance(len(columns["norms"]))
        writer.set_meta(
            settings=asdict(self.settings),
            analyser=text.VERSION,
            singular_values=space.singular_values.tolist(),
            dims_rule=fitted.rule,
            energy=fitted.energy,
            fitted_passages=passages,
            fitted_terms=len(terms.stems),
            removed_passages=0,
        )
