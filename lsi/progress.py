"""How a run reports on itself."""

from dataclasses import dataclass


class Progress:
    """Reports nothing. Subclass it to draw bars or to keep a log."""

    def phase(self, name: str, total: int | None = None) -> None:
        """A phase begins, which takes `total` steps if that is known."""

    def advance(self, steps: int = 1) -> None:
        """The phase has come further."""

    def detail(self, name: str, done: int, total: int) -> None:
        """A long step of the phase, such as the OCR of a file, has come this far."""

    def note(self, text: str) -> None:
        """There is something that the user should know."""


@dataclass(frozen=True)
class Changes:
    """What a run did, in documents. `skipped` counts files and rows; `written` is False if idle."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    skipped: int = 0
    refitted: bool = False
    written: bool = False
    encoded: int = 0  # passages
