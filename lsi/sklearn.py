"""Transformers for scikit-learn: a drop-in for TruncatedSVD, and one from text to vectors."""

from collections.abc import Iterable, Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from lsi.errors import UsageError
from lsi.linalg.arrays import Array, unit
from lsi.linalg.rank import rank_at_gap
from lsi.linalg.svd import split, truncated_svd
from lsi.options import check_scaling
from lsi.parallel.threads import threads
from lsi.settings import TOKENS, Settings
from lsi.text.languages import BY_CODE, stop_words
from lsi.text.words import as_texts, is_token_list
from lsi.vectors.texts import TextSpace

_FLOATS = [np.float64, np.float32]


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    components_: Array
    singular_values_: Array

    @property
    def _n_features_out(self) -> int:
        return len(self.singular_values_)

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self


class TruncatedSVD(_Transformer):
    """scikit-learn's TruncatedSVD, on block Lanczos.

    It keeps fewer than `n_components` if a singular value is more than 10**`gap` times the next,
    or the data have a lower rank. With `gap=None` there are always as many columns, and those
    beyond the rank are zero. The solver is deterministic and has nothing to tune, so the other
    parameters are taken only so that this class can stand in.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        gap: float | None = Settings.gap,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        tol: float = 0.0,
    ) -> None:
        self.n_components = n_components
        self.gap = gap
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        if not isinstance(self.n_components, Integral) or self.n_components < 1:
            raise UsageError(f"n_components={self.n_components!r} is out of range. Give 1 or more.")
        if self.gap is not None and not (isinstance(self.gap, Real) and self.gap > 0):
            raise UsageError(f"gap={self.gap!r} is out of range. Give a positive number, or None.")
        X = validate_data(self, X, accept_sparse="csr", dtype=_FLOATS)
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        with threads() as pool:
            shards = split(X, pool)
            factors = truncated_svd(shards, self.n_components, pool)
            rank = self.n_components
            if self.gap is not None:
                rank = rank_at_gap(factors.values, self.gap) or max(len(factors.values), 1)
            missing = 0, max(rank - len(factors.values), 0)
            vectors = np.pad(factors.vectors[:, :rank], ((0, 0), missing))
            scores = np.concatenate(list(shards.map(lambda shard: shard @ vectors)))
        self.components_ = vectors.T  # `transform` needs its transpose, which is then contiguous
        self.singular_values_ = np.pad(factors.values[:rank], missing).astype(X.dtype)
        self.explained_variance_ = scores.var(axis=0)
        total = (mean_variance_axis(X, 0)[1] if sparse.issparse(X) else X.var(axis=0)).sum()
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)
        return scores

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse=["csr", "csc"], dtype=_FLOATS, reset=False)
        return X @ self.components_.T

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return check_array(X) @ self.components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class LsiVectorizer(_Transformer):
    """Raw texts to unit rows of VΣᴾ, where P is `scaling`. The rest are options of `lsi index`.

    A text may be a list of tokens. `stop_words` is None, a list, or the name of a language, and
    its words are left out as well as the function words of the texts' own language.
    """

    def __init__(
        self,
        dims: int | float | str = Settings.dims,
        *,
        weighting: str = Settings.weighting,
        gap: float = Settings.gap,
        language: str = Settings.language,
        normalize: bool = Settings.normalize,
        stop_words: str | Iterable[str] | None = None,
        scaling: float = 1.0,
    ) -> None:
        self.dims = dims
        self.weighting = weighting
        self.gap = gap
        self.language = language
        self.normalize = normalize
        self.stop_words = stop_words
        self.scaling = scaling

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Any:
        options = self.get_params() | {"stop_words": _stop_words(self.stop_words)}
        check_scaling(options.pop("scaling"))
        given = list(X) if isinstance(X, Iterator) else X
        texts = _texts(given)
        if self.language == "auto" and is_token_list(next(iter(given))):
            options["language"] = TOKENS
        self.model_, vectors = TextSpace.fit(texts, Settings(**options))
        self.singular_values_ = self.model_.space.singular_values
        return unit(self.model_.space.rescale(vectors, self.scaling))

    def transform(self, X: Iterable[str]) -> Any:
        check_is_fitted(self)
        return unit(self.model_.space.rescale(self.model_.fold_in(_texts(X)), self.scaling))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(given: Any) -> list[str]:
    if isinstance(given, str) or not (texts := as_texts(given)):
        raise UsageError("Expected texts. Give a list or one column of strings.")
    return texts


def _stop_words(given: str | Iterable[str] | None) -> tuple[str, ...]:
    if not isinstance(given, str):
        return () if given is None else tuple(given)
    if not (listed := stop_words(BY_CODE.get(given.lower(), given.lower()))):
        raise UsageError(f"No stop list is called {given}. Name a language, or give a list.")
    return tuple(listed)
