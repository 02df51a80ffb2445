"""How an index was built. Stored in the file, and the only home of each default."""

from dataclasses import dataclass

from lsi.errors import UsageError

# Marks a SQLite file as an index: "LSI1".
APPLICATION_ID = 0x4C534931
# U and V take 2 bytes a dimension for each term and passage, and Lanczos three times more.
MOST_DIMS = 4096
# The language of texts that come as lists of tokens, which are neither split nor stemmed.
TOKENS = "tokens"


@dataclass(frozen=True)
class Settings:
    """`dims` is "auto", a count, or a share of the energy. `gap` is in powers of ten."""

    weighting: str = "tfidf"
    dims: int | float | str = "auto"
    gap: float = 3.0
    language: str = "auto"
    normalize: bool = True
    stop_words: tuple[str, ...] = ()

    @property
    def has_tokens(self) -> bool:
        return self.language == TOKENS

    def __post_init__(self) -> None:
        if hasattr(self.dims, "item"):  # a NumPy number, as from a grid search
            object.__setattr__(self, "dims", self.dims.item())
        is_count = isinstance(self.dims, int) and 1 <= self.dims <= MOST_DIMS
        is_share = isinstance(self.dims, float) and 0 < self.dims < 1
        if not (is_count or is_share or self.dims == "auto"):
            raise UsageError(
                f"--dims {self.dims} is out of range. "
                f"Give auto, a count from 1 to {MOST_DIMS}, or a share between 0 and 1."
            )
        if not 0 < self.gap <= 300:
            raise UsageError(f"--gap {self.gap} is out of range. Give a number from 0.01 to 300.")
        object.__setattr__(self, "stop_words", tuple(sorted(set(self.stop_words))))
