"""How a build divides the memory that it may use. docs/scale.md has the model."""

import re
from contextlib import suppress
from pathlib import Path

from lsi.errors import LsiError, UsageError
from lsi.linalg.rank import MOST_FOR_ENERGY, rank_for_size
from lsi.parallel.shards import Allowance
from lsi.settings import Settings

MB = 10**6
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+) *([kmgt]?)(i?)b?", re.IGNORECASE)
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"

# The interpreter, its libraries and a few batches in flight; and the same for each worker.
_PROCESS, _WORKER = 260 * MB, 160 * MB
# Until all is read: a document's id, and a word with its stem and numbers.
_DOCUMENT, _WORD = 170, 90
# For each term and dimension: the Lanczos basis, and U three times over.
_FACTOR = 24


def parse_size(size: int | str | None) -> int:
    """Read `2GB`, `512 MiB` or a count of bytes. The default is half of what the machine has."""
    if size is None:
        return _installed() // 2
    match = _SIZE.fullmatch(str(size).strip())
    if not match:
        raise UsageError(f"--memory {size} is not a size. Write it as 2GB or 800MB.")
    unit: int = (1024 if match[3] else 1000) ** " kmgt".index(match[2].lower() or " ")
    return int(float(match[1]) * unit)


def available() -> int:
    """Count the bytes that a new array can have without swapping."""
    import psutil

    within_limit = _installed() - psutil.Process().memory_info().rss
    return int(min(psutil.virtual_memory().available, within_limit))


def _installed() -> int:
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))


class Budget:
    """Workers and shards each get a quarter of what one process leaves. What grows has the rest."""

    def __init__(self, bytes: int, folder: str) -> None:
        self.bytes = bytes
        self.shards = Allowance(self.quarter, folder)
        self._reserved = 0
        self._check(0, 1, "A build", "")

    @property
    def quarter(self) -> int:
        return max(self.bytes - _PROCESS, 0) // 4

    @property
    def processes(self) -> int:
        return self.quarter // _WORKER

    def check_reading(self, documents: int, words: int, largest_text: int) -> None:
        """The ids and the vocabulary grow, and shrink the allowance of shards, which can spill."""
        needed = documents * _DOCUMENT + words * _WORD + largest_text
        self.shards.bytes -= needed // 2 - self._reserved
        self._reserved = needed // 2
        self._check(needed, 0.75, f"{documents:,} documents with {words:,} distinct words", "")

    def check_fitting(self, rows: int, passages: int, settings: Settings) -> None:
        dims = settings.dims
        most = rank_for_size(passages) if dims == "auto" else MOST_FOR_ENERGY
        rank = min(dims if isinstance(dims, int) else most, rows, passages)
        self._check(rows * rank * _FACTOR, 0.75, f"{rank:,} dimensions", ", or lower --dims")

    def _check(self, needed: int, share: float, what: str, other_way: str) -> None:
        if (least := _PROCESS + needed / share) > self.bytes:
            raise LsiError(
                f"{what} would take at least {-(-least // MB):,.0f}MB, and --memory is "
                f"{self.bytes / MB:,.0f}MB. Nothing was changed. Raise --memory{other_way}."
            )
