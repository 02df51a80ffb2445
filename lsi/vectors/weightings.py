"""How a count f becomes an entry of A: a local weight of f, times a weight for the term."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.settings import Settings
from lsi.text.languages import language_named
from lsi.text.words import words


class Usage(NamedTuple):
    """How a collection uses each term. `sum_of(g)` adds up g(f) over the term's passages."""

    passages: int
    frequencies: Array
    sum_of: Callable[[Callable[[Array], Array]], Array]


class Weighting(NamedTuple):
    """`to_count` inverts `local`. If that has no inverse, the entry itself stands for a count."""

    local: Callable[[Array], Array]
    for_terms: Callable[[Usage], Array]
    to_count: Callable[[Array], Array]


def _equal(usage: Usage) -> Array:
    return np.ones(len(usage.frequencies))


def _idf(usage: Usage) -> Array:
    """log((N + 1) / (n + 0.5)) for a term in n of N passages: BM25's, never negative."""
    return np.log((usage.passages + 1) / (usage.frequencies + 0.5))


def _f_log_f(counts: Array) -> Array:
    terms: Array = counts * np.log(counts)
    return terms


def _one_less_entropy(usage: Usage) -> Array:
    """1 − H / log(N + 1). With t = Σf, H = −Σ (f/t) log (f/t) = log t − Σ f log f / t."""
    totals = np.maximum(usage.sum_of(np.positive), 1)
    entropy = np.log(totals) - usage.sum_of(_f_log_f) / totals
    weights: Array = 1 - entropy / np.log(usage.passages + 1)
    return weights


WEIGHTINGS = {
    "tfidf": Weighting(np.log1p, _idf, np.expm1),
    "binary": Weighting(np.ones_like, _equal, np.positive),
    "frequency": Weighting(np.positive, _equal, np.positive),
    "inverse-frequency": Weighting(np.reciprocal, _equal, np.positive),
    "log-entropy": Weighting(np.log1p, _one_less_entropy, np.expm1),
}


def checked(settings: Settings) -> Settings:
    """Refuse an unknown weighting or language, and spell the language and stop words as we do."""
    if (name := settings.weighting) not in WEIGHTINGS:
        raise UsageError(f"No weighting is called {name}. Use one of: {', '.join(WEIGHTINGS)}.")
    given = settings.stop_words
    stop_words = given if settings.has_tokens else tuple(words(" ".join(given)))
    return replace(settings, language=language_named(settings.language), stop_words=stop_words)
