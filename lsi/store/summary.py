"""What `lsi info` says about an index."""

import json
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from lsi.document import PART_CAUSES
from lsi.store.catalog import read_rows
from lsi.store.encoded import KEYS, remembered
from lsi.store.roots import file_id
from lsi.store.snapshot import Snapshot

RULES = {
    "gap": "cut at a gap in the singular values",
    "size": "chosen from the collection's size",
    "energy": "chosen for a share of the energy",
    "fixed": "fixed by --dims",
}


class Omission(NamedTuple):
    """A file, or a part of one, that is not in the index."""

    path: str
    reason: str


class Info(NamedTuple):
    """`terms` counts all that can be found, and `latent_terms` those with a row of U.

    `energy` is the share of ‖A‖² that the dimensions hold. `drift` is the passages added and
    removed since the fit, as a share of those fitted. `encoder` names the remembered model.
    `excludes` has the remembered patterns of each source that has any. `partly_read` lists the
    indexed files of which a part is `skipped`.
    """

    path: str
    bytes: int
    documents: int
    passages: int
    terms: int
    latent_terms: int
    dims: int
    dims_rule: str
    energy: float
    singular_values: list[float]
    weighting: str
    normalize: bool
    language: str
    languages: dict[str, float]
    drift: float
    root: str
    sources: list[str]
    skipped: list[Omission]
    encoder: str | None
    encoded_passages: int
    partly_read: list[str]
    excludes: dict[str, list[str]]

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` shows."""
        return self._asdict() | {"skipped": [skip._asdict() for skip in self.skipped]}


def summarise(snapshot: Snapshot) -> Info:
    meta, settings = snapshot.meta, snapshot.settings
    values, votes = meta["singular_values"], Counter(meta["languages"])
    shares = {name: uses / votes.total() for name, uses in votes.most_common()}
    skips, commonest = read_rows(snapshot.connection, "skipped"), next(iter(shares), "english")
    query = "SELECT * FROM pragma_page_count, pragma_page_size"
    pages, page_bytes = snapshot.connection.execute(query).fetchone()
    return Info(
        path=str(snapshot.path),
        bytes=pages * page_bytes,
        documents=int(snapshot.documents.alive.all().sum()),
        passages=len(snapshot.passages) - meta["removed_passages"],
        terms=int(np.count_nonzero(snapshot.postings.frequencies())),
        latent_terms=int((snapshot.columns["term_rows"].all() >= 0).sum()),
        dims=len(values),
        dims_rule=meta["dims_rule"],
        energy=min(sum(value**2 for value in values) / (meta["energy"] or 1), 1),
        singular_values=values,
        weighting=settings.weighting,
        normalize=settings.normalize,
        language=commonest if settings.language == "auto" else settings.language,
        languages={name: round(share, 3) for name, share in shares.items() if share >= 0.005},
        encoder=identity.name if (identity := remembered(snapshot)) else None,
        encoded_passages=int(np.count_nonzero(snapshot.columns[KEYS].all())),
        drift=snapshot.drift(),
        root=snapshot.root.folder,
        sources=[file_id(source.path) for source in snapshot.sources],
        skipped=sorted(Omission(file_id(skip.path), skip.reason) for skip in skips),
        partly_read=sorted({file_id(skip.path) for skip in skips if skip.cause in PART_CAUSES}),
        excludes={
            file_id(source.path): list(map(file_id, patterns))
            for source in snapshot.sources
            if (patterns := json.loads(source.options).get("exclude"))
        },
    )
