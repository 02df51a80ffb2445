"""A latent space over plain strings, in memory and with no index."""

from dataclasses import dataclass

import numpy as np

from lsi.document import Document
from lsi.errors import UsageError
from lsi.linalg.arrays import Array, Ragged
from lsi.parallel.shards import LocalShards
from lsi.parallel.threads import threads
from lsi.settings import Settings
from lsi.text.batches import analyse, batches
from lsi.text.counts import count_terms, sum_by_term
from lsi.text.vocabulary import NewWords, Vocabulary
from lsi.vectors.fitting import Terms, fit
from lsi.vectors.space import Space
from lsi.vectors.weightings import checked


@dataclass(frozen=True)
class TextSpace:
    """Each text is one column of A, however long."""

    space: Space
    known: NewWords

    @classmethod
    def fit(cls, texts: list[str], settings: Settings) -> tuple["TextSpace", Array]:
        """Also return the texts' rows of VΣ."""
        settings, vocabulary = checked(settings), Vocabulary()
        tokens = _tokens(texts, vocabulary, settings)
        known = vocabulary.settle(settings)
        if not known.words:
            raise UsageError("The texts hold no words. Give texts that do.")
        with threads() as pool:
            counts = LocalShards(tokens, pool).derive(count_terms, known.word_terms)
            frequencies = counts.total(sum_by_term, len(known.stems), None)
            terms = Terms(known.stems, known.is_stop, frequencies)
            space = fit(counts, len(texts), terms, settings, pool).space
            return cls(space, known), np.concatenate([f.vectors for f in counts.map(space.fold_in)])

    def fold_in(self, texts: list[str]) -> Array:
        """A new spelling counts if its stem is known."""
        known, settings = self.known, self.space.weigher.settings
        vocabulary = Vocabulary(known.words, known.languages)
        tokens = _tokens(texts, vocabulary, settings)
        new = vocabulary.settle(settings, known.stems)
        word_terms = np.append(known.word_terms, new.word_terms)
        space = self.space.with_terms(len(new.stems))
        return np.concatenate([space.fold_in(count_terms(t, word_terms)).vectors for t in tokens])


def _tokens(texts: list[str], vocabulary: Vocabulary, settings: Settings) -> list[Ragged]:
    documents = ((Document("", text.encode(errors="replace").decode()), 0) for text in texts)
    found = []
    for batch in batches(documents, whole=True):
        words, offsets = vocabulary.add(analyse(batch.pieces, settings.language))
        found.append(Ragged(words, offsets[np.cumsum([0, *batch.sizes])]))
    return found
