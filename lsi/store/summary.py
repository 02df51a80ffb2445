"""What `lsi info` says about an index."""

import os
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from lsi.document import Skipped
from lsi.store.encoded import KEYS, remembered
from lsi.store.roots import file_id
from lsi.store.snapshot import Snapshot

RULES = {
    "gap": "cut at a gap in the singular values",
    "size": "chosen from the collection's size",
    "energy": "chosen for a share of the energy",
    "fixed": "fixed by --dims",
}


class Info(NamedTuple):
    """`terms` counts all that can be found, and `latent_terms` those with a row of U.

    `energy` is the share of ‖A‖² that the dimensions hold. `drift` is the passages added and
    removed since the fit, as a share of those fitted. `encoder` names the remembered model.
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
    skipped: list[Skipped]
    encoder: str | None
    encoded_passages: int

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` shows."""
        return self._asdict() | {"skipped": [skip._asdict() for skip in self.skipped]}


def summarise(snapshot: Snapshot) -> Info:
    meta, settings = snapshot.meta, snapshot.settings
    values, spoken = meta["singular_values"], Counter(meta["languages"])
    shares = {name: uses / spoken.total() for name, uses in spoken.most_common()}
    return Info(
        path=snapshot.path,
        bytes=os.path.getsize(snapshot.path),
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
        language=next(iter(shares), "english")
        if settings.language == "auto"
        else settings.language,
        languages={name: round(share, 3) for name, share in shares.items() if share >= 0.005},
        encoder=identity.name if (identity := remembered(snapshot)) else None,
        encoded_passages=int(np.count_nonzero(snapshot.columns[KEYS].all())),
        drift=snapshot.drift(),
        root=snapshot.root.folder,
        sources=[file_id(source.path) for source in snapshot.sources],
        skipped=sorted(Skipped(file_id(skip.path), skip.reason) for skip in snapshot.skipped()),
    )
