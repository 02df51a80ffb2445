"""A full build: count, fit, fold in."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from lsi import text
from lsi.builder import appending
from lsi.builder.progress import Progress
from lsi.linalg.arrays import Ragged
from lsi.linalg.shards import MemoryShards
from lsi.linalg.threads import Threads
from lsi.settings import Settings
from lsi.store.postings import FITTED
from lsi.store.writing import Writer
from lsi.text.batches import Batch, analyse
from lsi.text.vocabulary import Vocabulary

# Up to this many passages the factors are stored as float32; beyond, in 16 bits.
EXACT_PASSAGES = 10_000


def build(
    batches: Iterable[Batch],
    settings: Settings,
    writer: Writer,
    threads: Threads,
    progress: Progress,
) -> None:
    """Fill an empty file."""
    from lsi.model.fitting import Terms, fit, sum_by_term

    vocabulary, held = Vocabulary(), []
    for batch, analysis in threads.map(
        lambda b: (b, analyse(b.pieces, settings.language)), batches
    ):
        held.append(vocabulary.add(analysis))
        appending.append_batch(writer, batch, analysis, held[-1])
    passages = len(writer.column("starts"))

    progress.phase("Counting terms")
    new = vocabulary.settle(settings)
    del vocabulary
    appending.append_words(writer, new)
    writer.append("word_uses", new.uses)
    empty = Ragged(np.zeros(0, np.int32), np.zeros(1, np.int64))
    counts = MemoryShards(held or [empty], threads).derive(appending.count_terms, new.word_terms)
    del held
    terms = Terms(new.stems, new.is_stop, counts.total(sum_by_term, len(new.stems), None))
    appending.replace_postings(writer, FITTED, counts, terms.frequencies, 0)

    progress.phase("Taking the SVD")
    fitted = fit(counts, passages, terms, settings, threads, progress.advance)
    space, exact = fitted.space, passages <= EXACT_PASSAGES
    dims = space.term_vectors.shape[1]
    writer.append("term_rows", space.weigher.term_rows)
    writer.append("row_weights", space.weigher.row_weights)
    writer.declare("term_vectors", "<f4" if exact else "<f2", dims)
    writer.append("term_vectors", space.term_vectors)

    progress.phase("Folding in", passages)
    writer.declare("vectors.coarse", "i1", dims)
    writer.declare("vectors.fine", "<f4" if exact else "i1", dims)
    for columns in counts.map(appending.fold_in, space, terms.is_stop, exact):
        appending.append_columns(writer, columns)
        progress.advance(len(columns["norms"]))
    writer.set_meta(
        settings=asdict(settings),
        analyser=text.VERSION,
        singular_values=space.singular_values.tolist(),
        dims_rule=fitted.rule,
        energy=fitted.energy,
        fitted_passages=passages,
        fitted_terms=len(terms.stems),
        removed_passages=0,
    )
