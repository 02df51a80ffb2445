"""Run OCR on a file's scanned pages in the workers, and cache the text of each page."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import Any, Protocol

from lsi.errors import UsageError
from lsi.parallel.ordering import in_order
from lsi.progress import Progress
from lsi.readers.source import Render, Scans, Source, Unavailable

# Pages in work at once. The engine takes up to 1 GB for each, so more processors work as threads.
PAGES_AT_ONCE = 4
MISSING_ENGINE = "OCR needs an extra. Run: pip install 'lsi-search[ocr]'"


class PageTexts(Protocol):
    """Where recognised pages are kept, by the digest of their content."""

    def recall(self, path: str, key: str) -> str | None:
        """Return a page's text if it is known, and note that the file at `path` has that page."""

    def keep(self, path: str, key: str, text: str) -> None: ...


def require_engine() -> None:
    if not _has_engine():
        raise UsageError(f"{MISSING_ENGINE}.")


def _has_engine() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


@dataclass(frozen=True)
class Recogniser:
    kept: PageTexts | None = None
    progress: Progress = field(default_factory=Progress)
    processors: int = 1

    def texts(self, path: str, scans: Scans, start: Callable[..., Any]) -> dict[str, str | None]:
        """The text of each page of the file at `path` or of a member, or None if it failed."""
        texts = {key: self.kept.recall(path, key) if self.kept else None for key in scans.pages}
        unknown = [page for digest, page in scans.pages.items() if texts[digest] is None]
        if unknown and not _has_engine():
            raise Unavailable(MISSING_ENGINE)
        name = f"OCR of {os.path.basename(scans.source.path)}"
        if unknown:
            self.progress.detail(name, 0, len(unknown))
        for done, found in enumerate(self._recognise(scans, unknown, start), 1):
            if isinstance(found, dict):  # Otherwise it says why the worker was lost.
                texts |= found
                if self.kept:
                    for digest, text in found.items():
                        self.kept.keep(path, digest, text)
            self.progress.detail(name, done, len(unknown))
        return texts

    def _recognise(
        self, scans: Scans, pages: list[int], start: Callable[..., Any]
    ) -> Iterator[Any]:
        at_once = max(min(len(pages), self.processors, PAGES_AT_ONCE), 1)
        threads = self.processors // at_once
        tasks = (partial(_read_page, scans.render, page, threads) for page in pages)
        return in_order(lambda task: start(task, scans.source), tasks, at_once - 1, _await)


def _await(result: Any) -> Any:
    return result()


def _read_page(render: Render, page: int, threads: int, source: Source) -> dict[str, str]:
    """The digest comes with the picture, since the file may have changed in the meantime."""
    from lsi.readers.ocr.engine import recognise

    try:
        digest, picture = render(source, page)
        return {digest: recognise(picture, threads)}
    except ImportError as error:
        raise Unavailable(f"{MISSING_ENGINE} ({error})") from None
    except Exception:  # A damaged picture costs only its page, which the reader then reports.
        return {}
