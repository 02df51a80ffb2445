"""Which model a call uses. Nothing here imports a model's libraries until one is needed."""

import os
from typing import TYPE_CHECKING, NamedTuple

from lsi.errors import EncoderError
from lsi.options import EncoderChoice
from lsi.vectors.encoder import NONE, Identity

if TYPE_CHECKING:
    from lsi.vectors.encoder.model import Encoder

_MOST_LOADED = 4


class Chosen(NamedTuple):
    """`problem` says why the model that an index remembers cannot be used."""

    encoder: "Encoder | None" = None
    problem: str = ""

    @property
    def name(self) -> str | None:
        return self.encoder.identity.name if self.encoder else None

    @property
    def notes(self) -> list[str]:
        return [f"Searched without the encoder. {self.problem}"] if self.problem else []


class Encoders:
    """The models that an open index has loaded, each with the vectors that it made on demand.

    `default` is the choice of calls that make none. Without it they get the index's own model.
    """

    def __init__(self) -> None:
        self.default: EncoderChoice | None = None
        self._loaded: dict[object, Encoder] = {}

    def make_default(self, choice: EncoderChoice | None) -> None:
        """Load a model now, so that a server fails at its start and not at its first request."""
        self.choose(choice, None)
        self.default = choice

    def choose(self, choice: EncoderChoice | None, remembered: Identity | None) -> Chosen:
        """A model that the caller names must load. One that is only remembered may fail to."""
        if choice is not None:
            return Chosen(self.named(choice))
        if remembered is None:
            return Chosen()
        for encoder in self._loaded.values():
            if encoder.made(remembered):
                return Chosen(encoder)
        from lsi.vectors.encoder.model import recall

        try:
            return Chosen(self._keep(remembered, recall(remembered)))
        except EncoderError as error:
            return Chosen(problem=str(error))

    def named(self, choice: EncoderChoice) -> "Encoder | None":
        # An object's id stays its own, since its encoder holds it.
        key = os.fspath(choice) if isinstance(choice, str | os.PathLike) else id(choice)
        if key == NONE:
            return None
        from lsi.vectors.encoder.model import load

        return self._loaded.get(key) or self._keep(key, load(choice))

    def _keep(self, key: object, encoder: "Encoder") -> "Encoder":
        self._loaded = dict([*self._loaded.items(), (key, encoder)][-_MOST_LOADED:])
        return encoder
