"""Photographs of faces -> small grey arrays, all of one size."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from lsi.errors import SourceError
from lsi.linalg.arrays import Array
from lsi.pca.files import FileName
from lsi.pca.images import Picture

HEIGHT, WIDTH = 56, 46
# A slight blur, in pixels, forgives a face that is slightly out of place. More hides the features.
_BLUR = 1.0


def portrait(image: Picture | FileName) -> Array:
    """Return a photograph as (HEIGHT, WIDTH) grey levels from 0 to 255."""
    picture = image if isinstance(image, Picture) else Picture.read(image)
    small = picture.to_pillow().resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR)
    blurred: Array = gaussian_filter(np.asarray(small.convert("L"), np.float64), _BLUR)
    return blurred


@dataclass(frozen=True, eq=False)
class Gallery:
    """Portraits (photographs, HEIGHT, WIDTH), who is in each, and why any file was left out."""

    portraits: Array
    people: list[str]
    skipped: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: FileName) -> Self:
        """Read a folder that holds a subfolder of photographs for each person."""
        root = Path(folder)
        if not root.is_dir():
            raise SourceError(f"{root} is not a folder. Name one with a subfolder for each person.")
        portraits, people, skipped = [], [], []
        for path in _visible_files(root):
            if path.parent == root:
                skipped.append(f"{path} is not in a person's subfolder.")
                continue
            try:
                portraits.append(portrait(path))
                people.append(path.relative_to(root).parts[0])
            except SourceError as error:
                skipped.append(str(error))
        if not portraits:
            raise SourceError(
                f"{root} has no subfolder with photographs. Make one for each person, "
                f"as in {root / 'ada' / '1.jpg'}."
            )
        return cls(np.array(portraits), people, skipped)


def _visible_files(root: Path) -> Iterator[Path]:
    for entry in sorted(root.iterdir()):
        for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            if path.is_file() and not any(p.startswith(".") for p in path.relative_to(root).parts):
                yield path
