"""An encoder: texts to unit vectors, whatever computes them."""

import os
import shlex
from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from textwrap import wrap
from typing import Protocol

import numpy as np
from cachetools import LRUCache

from lsi.errors import EncoderError, UsageError
from lsi.linalg.arrays import Array, unit
from lsi.options import EncoderChoice, Encodes
from lsi.vectors.encoder import Identity
from lsi.vectors.encoder.files import ModelFiles, NotAtHand, first_line

# A title that is a question is what a query will resemble. It is also encoded alone, and has this
# weight beside 1 for the passage's windows. For other titles that did more harm than good.
_QUESTION_WEIGHT = 0.6
# Vectors that searches encoded are kept up to this number: 10 MB or so.
_KEPT_VECTORS = 20_000
# An object does not say how much it reads. So many characters of English are about 200 tokens.
_OBJECT_WINDOW = 900
# None of these queries has anything to do with any of these passages.
_QUERIES = "train timetable", "how to knit a scarf", "database index", "roman emperors"
_PASSAGES = (
    "Whales feed on krill in cold seas, and swim to warm ones to give birth.",
    "The tenant shall pay the rent on the first day of each month.",
    "She practised the violin sonata every evening before the concert.",
    "Mix the cement with three parts of sand, and add water slowly.",
)


class Network(Protocol):
    def embed(
        self, titles: Sequence[str], texts: Sequence[str], is_query: bool, jobs: int
    ) -> list[Array]:
        """Return for each text the unit vectors (windows, dimensions) that cover it."""

    def count_tokens(self, text: str) -> int | None: ...


class Encoder:
    def __init__(self, network: Network, identity: Identity) -> None:
        self._network = network
        self.identity = identity
        self.recent: LRUCache[int, Array] = LRUCache(_KEPT_VECTORS)

    def made(self, stored: Identity | None) -> bool:
        """Say whether the vectors of an index are this model's."""
        return stored is not None and stored.fingerprint == self.identity.fingerprint

    def count_tokens(self, text: str) -> int | None:
        """A model has a token for each word that it knows well, and spells the others in pieces."""
        return self._network.count_tokens(text)

    def queries(self, texts: Sequence[str], jobs: int = 1) -> Array:
        """Return unit vectors (texts, dimensions)."""
        return self._means([""] * len(texts), texts, True, jobs)

    def passages(self, titles: Sequence[str], texts: Sequence[str], jobs: int = 1) -> Array:
        """Return unit vectors (passages, dimensions), each of a text under its document's title."""
        vectors = self._means(titles, texts, False, jobs)
        if questions := [title for title in dict.fromkeys(titles) if {*title} & {*"?？؟"}]:
            means = self._means([""] * len(questions), questions, False, jobs)
            by_title = dict(zip(questions, _QUESTION_WEIGHT * means, strict=True))
            for vector, title in zip(vectors, titles, strict=True):
                vector += by_title.get(title, 0)
        return unit(vectors)

    def similarities(self, cosines: Array) -> Array:
        """Put cosines on one scale for all models: 0 for unrelated texts, and 1 for the same."""
        return ((cosines - self._baseline) / (1 - self._baseline)).clip(0, 1)

    @cached_property
    def _baseline(self) -> float:
        """The cosine of unrelated texts: about 0 for MiniLM, and 0.7 for E5."""
        cosines = self.queries(_QUERIES) @ self.passages([""] * len(_PASSAGES), _PASSAGES).T
        mean = float(cosines.mean())
        # A model for one narrow subject may give all these the same vector, which shows nothing.
        return max(mean, 0) if mean < 0.95 else 0

    def _means(
        self, titles: Sequence[str], texts: Sequence[str], is_query: bool, jobs: int
    ) -> Array:
        windows = self._network.embed(titles, texts, is_query, jobs)
        return unit(np.array([each.mean(axis=0) for each in windows], np.float32))


class _Object:
    """Any object with `encode`. Those of sentence-transformers also know their own prefixes."""

    def __init__(self, model: Encodes) -> None:
        self._model = model

    def count_tokens(self, text: str) -> None:
        """An object does not show its tokens."""

    def embed(
        self, titles: Sequence[str], texts: Sequence[str], is_query: bool, jobs: int
    ) -> list[Array]:
        windows = [
            [f"{title} {part}".strip() for part in wrap(text, _OBJECT_WINDOW) or [""]]
            for title, text in zip(titles, texts, strict=True)
        ]
        flat = [window for each in windows for window in each]
        method = "encode_query" if is_query else "encode_document"
        vectors = np.asarray(getattr(self._model, method, self._model.encode)(flat), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(flat) or not np.isfinite(vectors).all():
            raise EncoderError(
                f"{type(self._model).__name__}.encode must return a row of finite numbers for "
                f"each text. For {len(flat)}, it returned an array of shape {vectors.shape}."
            )
        return np.split(unit(vectors), np.cumsum([len(each) for each in windows[:-1]]))


def load(choice: EncoderChoice, named: bool = True) -> Encoder:
    """Load a model. One that the user has not `named` comes from an index, and is not fetched."""
    if not isinstance(choice, str | os.PathLike):
        return _of_object(choice)
    try:
        from lsi.vectors.encoder import hub

        name = hub.full_name(os.fspath(choice)) if named else os.fspath(choice)
        folder = hub.folder_of(name, named)
        written = [path.stat().st_mtime_ns for path in folder.glob("**/model*.onnx")]
        return Encoder(*_of_folder(name, folder, tuple(written)))
    except ImportError as error:
        raise EncoderError(
            f"The encoder needs {error.name}. Run: pip install 'lsi-search[encoder]'"
        ) from error


def recall(identity: Identity, named: bool = False) -> Encoder:
    """Load the model that an index records, if this computer has those very weights."""
    if identity.is_object:
        raise EncoderError(f"The index was encoded by a {identity.name}. Pass that as encoder=.")
    advice = f"If you trust it, run: lsi index --encoder {shlex.quote(identity.name)}"
    try:
        encoder = load(identity.name, named)
    except NotAtHand as error:
        raise EncoderError(f"{error} {advice}") from error
    if not encoder.made(identity):
        raise EncoderError(f"{identity.name} has changed since the index was encoded. {advice}")
    return encoder


@lru_cache(2)
def _of_folder(name: str, folder: Path, written: tuple[int, ...]) -> tuple[Network, Identity]:
    """`written` only keeps the cache from answering for weights that have been replaced."""
    from lsi.vectors.encoder.runtime import Transformer

    try:
        files = ModelFiles.read(folder, name)
        network = Transformer(files)
        network.embed([""], _QUERIES[:1], True, 1)
        return network, Identity(name, files.fingerprint())
    except (EncoderError, ImportError):
        raise
    except Exception as error:  # neither ONNX Runtime's errors nor the tokenizer's have a base
        raise EncoderError(
            f"The model in {folder} does not run ({first_line(error)}). "
            "Download or export it again, or choose another."
        ) from error


def _of_object(model: Encodes) -> Encoder:
    """An object has no files to hash, so it is known by its class and by what it computes."""
    if not callable(getattr(model, "encode", None)) or isinstance(model, bytes):
        raise UsageError("An encoder is a model's name, a folder, or an object with encode(texts).")
    network, name = _Object(model), type(model).__qualname__
    probed = np.concatenate(network.embed([""], [" ".join(_PASSAGES)], False, 1))
    digest = sha256(name.encode() + np.rint(probed * 100).astype(np.int8).tobytes())
    return Encoder(network, Identity(name, digest.hexdigest(), is_object=True))
