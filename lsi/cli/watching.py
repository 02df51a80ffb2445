"""What `--watch` says as it goes."""

import time
from collections.abc import Callable
from typing import Any

import lsi
from lsi.cli.output import note
from lsi.cli.progress import Notes
from lsi.outputs import one_line
from lsi.progress import Changes

# One change may skip a whole folder of pictures. No more than this many are named.
_MOST_NAMED = 5


def follow(index: "lsi.Index", show: Callable[[Changes], object], **options: Any) -> None:
    """Watch, and `show` each change. Note what is skipped that was not skipped before."""
    known, is_announced = set(index.info().skipped), False

    def report(changes: Changes) -> None:
        nonlocal known, is_announced
        show(changes)
        if changes.written:
            skipped = set(index.info().skipped if changes.skipped else ())
            new, known = sorted(skipped - known), skipped
            for path, reason in new[:_MOST_NAMED]:
                note(_timed(one_line(f"Skipped {path}: {reason}")))
            if rest := new[_MOST_NAMED:]:
                note(_timed(f"Skipped {len(rest):,} more. lsi info lists them, with the reasons."))
        if not is_announced:
            note("Watching for changes (Ctrl-C stops)")
            is_announced = True

    index.watch(report, progress=Notes(), **options)


def what_was_done(changes: Changes) -> list[str]:
    kinds = "added", "updated", "removed"
    return [f"{getattr(changes, kind):,} {kind}" for kind in kinds if getattr(changes, kind)]


def log(changes: Changes, write: Callable[[str], object]) -> None:
    """Write a line with the time, if any document changed."""
    if done := what_was_done(changes):
        write(_timed(", ".join(done)))


def _timed(text: str) -> str:
    return f"{time.strftime('%H:%M:%S')} {text}"
