"""Recognise people by their eigenfaces."""

from dataclasses import dataclass
from itertools import product
from typing import Literal, Self, get_args

import numpy as np

from lsi.errors import SourceError, UsageError
from lsi.linalg.arrays import Array
from lsi.pca import facespace
from lsi.pca.components import PCA, SHARE, analyse
from lsi.pca.facespace import Match, Metric
from lsi.pca.files import FileName, Saved
from lsi.pca.images import Picture
from lsi.pca.portraits import HEIGHT, WIDTH, Gallery, portrait

# A curve of accuracy is measured at no more than this many counts of components.
_CURVE_POINTS = 40


@dataclass(frozen=True)
class Identification:
    """`person` is set for a match only. `distance` is to `nearest`, whatever the verdict."""

    verdict: Literal["match", "unknown", "not-a-face"]
    person: str | None
    distance: float
    nearest: str
    face_distance: float


@dataclass(frozen=True, eq=False)
class Eigenfaces(Saved):
    """A face space, the known photographs' places in it, and the two calibrated limits."""

    KIND = "an lsi face model"
    SIGNATURE = b"LSIf"

    space: PCA
    known: Array  # The weights (photographs, 2, components) of each and of its mirror image.
    owners: Array  # Each photograph's place in `people`.
    people: list[str]
    max_face_distance: float
    max_distance: dict[str, dict[str, float]]  # By metric, then by match.

    @classmethod
    def train(cls, faces: Gallery | FileName, components: float | str = SHARE) -> Self:
        """Learn from a subfolder for each person. Keep a count, or a share of the energy."""
        gallery = faces if isinstance(faces, Gallery) else Gallery.read(faces)
        people, owners = np.unique(gallery.people, return_inverse=True)
        if len(people) < 2:
            raise SourceError(f"Only {people[0]} has photographs. Add a second person's subfolder.")
        if not np.ptp(gallery.portraits, axis=(1, 2)).all():
            blank = gallery.people[np.ptp(gallery.portraits, axis=(1, 2)).argmin()]
            raise SourceError(f"A photograph of {blank} is blank. Remove it.")
        analysis = analyse(facespace.with_mirrors(gallery.portraits), components)
        known = analysis.scores.reshape(len(owners), 2, -1)
        limits: dict[str, dict[str, float]] = {metric: {} for metric in get_args(Metric)}
        for metric, match in product(get_args(Metric), get_args(Match)):
            limits[metric][match] = facespace.person_limit(known, owners, metric, match)
        face_limit = facespace.face_limit(gallery.portraits, owners, components)
        return cls(analysis.model, known, owners, people.tolist(), face_limit, limits)

    @property
    def mean_face(self) -> Array:
        return self.space.center.reshape(HEIGHT, WIDTH)

    @property
    def eigenfaces(self) -> Array:
        return self.space.loadings.T.reshape(-1, HEIGHT, WIDTH)

    def identify(
        self,
        image: Picture | FileName,
        *,
        metric: Metric = "l1",
        match: Match = "nearest",
        reject: bool = True,
        max_distance: float | None = None,
        max_face_distance: float | None = None,
    ) -> Identification:
        """Name the person in a photograph. A limit that is given replaces the calibrated one."""
        if match not in self.max_distance.get(metric, ()):
            raise UsageError("The metric is l1 or l2, and the match is nearest or mean.")
        if max_distance is None:
            max_distance = self.max_distance[metric][match]
        if max_face_distance is None:
            max_face_distance = self.max_face_distance
        row = portrait(image).reshape(1, -1)
        weights = self.space.project(row)
        distances = facespace.to_people(weights, self.known, self.owners, metric, match)[0]
        nearest, distance = self.people[distances.argmin()], float(distances.min())
        face_distance = float(facespace.face_distances(self.space, row)[0])
        if reject and face_distance > max_face_distance:
            return Identification("not-a-face", None, distance, nearest, face_distance)
        if reject and distance > max_distance:
            return Identification("unknown", None, distance, nearest, face_distance)
        return Identification("match", nearest, distance, nearest, face_distance)

    def accuracy(
        self, test: Gallery | None = None, *, metric: Metric = "l1", match: Match = "nearest"
    ) -> dict[int, float]:
        """Return the share named rightly, with no rejection, for counts of components.

        Without `test`, each training photograph is matched against the others.
        Photographs that cannot be named rightly, having nobody to match, do not count.
        """
        people = np.array(self.people)
        if test is None:
            truth, counted = people[self.owners], np.bincount(self.owners)[self.owners] > 1
        else:
            truth, counted = np.array(test.people), np.isin(test.people, people)
            weights = self.space.project(test.portraits.reshape(len(truth), -1))
        if not counted.any():
            raise SourceError(
                "Accuracy needs further photographs of the people in the model. "
                "Give --test a folder of them, in subfolders named as in training."
            )
        curve = {}
        for count in np.unique(np.geomspace(1, self.space.components, _CURVE_POINTS).round()):
            known = self.known[..., : int(count)]
            if test is None:
                distances = facespace.held_out(known, self.owners, metric, match)
            else:
                faces = weights[:, : int(count)]
                distances = facespace.to_people(faces, known, self.owners, metric, match)
            curve[int(count)] = float((people[distances.argmin(axis=1)] == truth)[counted].mean())
        return curve
