"""Eigenfaces on the ORL photographs. Run `faces.py DATA`."""

import numpy as np
from common import row, table, workplace

from lsi.pca import Eigenfaces, Gallery
from lsi.pca.portraits import portrait


def photographs(data, people, numbers):
    return [(f"s{p}", data / f"faces/orl/s{p}/{n}.pgm") for p in people for n in numbers]


def train(data, people):
    names, paths = zip(*photographs(data, people, range(1, 6)), strict=True)
    return Eigenfaces.train(Gallery(np.array(list(map(portrait, paths))), list(names)))


def named(model, tests, **options):
    return np.mean([model.identify(path, **options).person == name for name, path in tests])


if __name__ == "__main__":
    with workplace() as data:
        everyone, known, later = range(1, 41), range(1, 31), range(6, 11)
        table("Faces", "", "")
        right = named(train(data, everyone), photographs(data, everyone, later), reject=False)
        row("40 people, named rightly with `--no-reject`", f"{right:.1%}")
        model = train(data, known)
        row("30 people, named rightly", f"{named(model, photographs(data, known, later)):.1%}")
        strangers = [(None, path) for _, path in photographs(data, range(31, 41), later)]
        row("The other ten, refused", f"{named(model, strangers):.1%}")
