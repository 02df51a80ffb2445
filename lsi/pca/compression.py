"""The best approximation of rank k to each colour channel of a picture (Eckart and Young 1936)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.linalg.dense import dense_svd
from lsi.linalg.rank import rank_at_energy
from lsi.pca.files import FileName, Saved
from lsi.pca.images import Picture

# A residual of 1% of σ leaves about 0.01% of error in σ itself, which no eye will see.
_TOLERANCE = 1e-2
# The first rank tried for a share of the energy. Any lower one would cost just as much.
_FIRST_RANK = 128


@dataclass(frozen=True, eq=False)
class Compressed(Saved):
    """Channel c is about `left[c] * values[c] @ right[c].T`. Alpha is kept as it was."""

    KIND = "a file of lsi image factors"
    SIGNATURE = b"LSIc"

    left: Array  # U (channels, height, rank)
    values: Array  # σ (channels, rank)
    right: Array  # V (channels, width, rank)
    energy: float  # ‖A‖², over all channels of the original
    bits: int
    alpha: Array | None
    profile: Array

    @property
    def rank(self) -> int:
        return int(self.values.shape[1])

    @property
    def numbers_stored(self) -> int:
        return self.left.size + self.values.size + self.right.size

    @property
    def numbers_original(self) -> int:
        return int(len(self.left) * self.left.shape[1] * self.right.shape[1])

    @property
    def error(self) -> float:
        """‖A − Aₖ‖, in levels. Its square is the energy of the discarded singular values."""
        return float(np.sqrt(max(self.energy - np.sum(self.values**2), 0)))

    @property
    def relative_error(self) -> float:
        return self.error / float(np.sqrt(self.energy)) if self.energy else 0.0

    @property
    def rmse(self) -> float:
        return self.error / float(np.sqrt(self.numbers_original))

    def truncate(self, rank: int | None = None, energy: float | None = None) -> Self:
        """Keep at most a rank, or the least rank that holds a share of the original's energy."""
        _check(rank, energy)
        if energy is not None:
            rank = self._rank_at(energy)
        left, values, right = (part[..., :rank] for part in (self.left, self.values, self.right))
        return replace(self, left=left, values=values, right=right)

    def restore(self) -> Picture:
        """Multiply the factors out, and round to the levels of the original."""
        channels = self.left * self.values[:, None].astype(np.float32) @ self.right.mT
        channels = channels.round(out=channels).clip(0, 2**self.bits - 1, out=channels)
        colours = np.moveaxis(channels, 0, -1).astype(f"uint{self.bits}", order="C")
        return Picture(colours, self.alpha, self.profile.tobytes())

    def _rank_at(self, share: float) -> int | None:
        return rank_at_energy(np.linalg.norm(self.values, axis=0), self.energy, share)


def compress(
    image: Picture | FileName, rank: int | None = None, energy: float | None = None
) -> Compressed:
    """Factor a picture at a rank, or at the least rank that holds a share of its energy."""
    _check(rank, energy)
    picture = image if isinstance(image, Picture) else Picture.read(image)
    factors = _factor(picture, rank or _FIRST_RANK)
    full_rank = min(picture.colours.shape[:2])
    while energy and not factors._rank_at(energy) and factors.rank < full_rank:
        factors = _factor(picture, factors.rank * 4)
    return factors.truncate(rank, energy)


def _check(rank: int | None, energy: float | None) -> None:
    if (rank is None) == (energy is None):
        raise UsageError("Give either --rank, such as 50, or --energy, such as 0.99.")
    if rank is not None and rank < 1:
        raise UsageError(f"--rank must be at least 1, not {rank}.")
    if energy is not None and not 0 < energy <= 1:
        raise UsageError(f"--energy is a share above 0 and up to 1, such as 0.99, not {energy:g}.")


def _factor(picture: Picture, rank: int) -> Compressed:
    colours = picture.colours
    height, width, channels = colours.shape
    rank = min(rank, height, width)
    # A channel of lower rank than the others keeps zeros in the places that it does not need.
    left = np.zeros((channels, height, rank), np.float32)
    right = np.zeros((channels, width, rank), np.float32)
    values = np.zeros((channels, rank))
    energy = 0.0
    for channel in range(channels):
        matrix = colours[..., channel].astype(np.float64, order="C")
        found = dense_svd(matrix, rank, _TOLERANCE)
        kept = len(found.values)
        left[channel, :, :kept] = found.scores / found.values
        right[channel, :, :kept] = found.vectors
        values[channel, :kept] = found.values
        energy += float(np.vdot(matrix, matrix))
    profile = np.frombuffer(picture.profile, np.uint8)
    return Compressed(left, values, right, energy, colours.itemsize * 8, picture.alpha, profile)
