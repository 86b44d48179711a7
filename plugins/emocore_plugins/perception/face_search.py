"""Finding the faces in one picture, any way up: the detector proposes, and the mesh and a second look confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from pydantic import Field

from emocore.geometry import Region, clipped, ious
from emocore.plugin import Face, Options, Resources
from emocore_plugins.perception.blazeface import SURE, FaceDetector, Sighting, distinct, merged, same_face
from emocore_plugins.shared.facemesh import FIRM, MARGIN, QUARTER_TURN, Fit, MeshFitter, mesh_box, mesh_region

_SECOND_LOOK = 4.0  # the detector is surest of a face that fills about a quarter of its view
_CLOSE_UP = 2.2
_SAME_PLACE = 0.2  # IoU
_CROWD = 3  # so many faces show which way is up, however small they are
_PROBE_ZOOM, _PROBE_SCORE = 2.2, 0.55
_SMALLEST_CUT_OUT, _LARGEST_THUMBNAIL = 32, 256
_SQUARISH = 1.4
_SHARP = 48  # pixels; the mesh of a smaller face is seldom firm, whichever way up
_VIEWS = ((2.5, 0.0), (4.0, 0.3), (6.0, 0.0))  # sides in faces, and rolls; each is also seen in a mirror
_FACE_PIXELS = 64
_STEADY = 0.34  # mean score. The back of a head, an ear or a hand passes for a face in one view, and seldom in many.
_LYING, _LYING_SIZE = 0.5, 0.25  # the same for a turned face, and its least share of the picture's short side


class SearchOptions(Options):
    threshold: float = Field(default=0.3, gt=0, lt=1, description="Detector score that makes a candidate.")
    second_threshold: float = Field(
        default=0.5, gt=0, lt=1, description="Score that a doubtful candidate needs on a second look."
    )
    every_way: bool = Field(default=False, description="Look for turned faces even where there are upright ones.")
    check: bool = Field(default=True, description="Leave out a face that no mesh fits, unless it shows in most views.")


@dataclass(frozen=True)
class Find:
    face: Face
    roll: float
    presence: float = -np.inf  # of the mesh
    second_score: float = 0.0

    @property
    def turn(self) -> int:
        """The nearest number of quarter turns."""
        return round(self.roll / QUARTER_TURN) % 4

    @property
    def is_sound(self) -> bool:
        """Whether both networks vouch for it, which they hardly do for a face the wrong way up."""
        return self.presence >= FIRM and max(self.face.score, self.second_score) >= SURE


class FaceSearch:
    """A search covers tiles down to `tile` pixels; see `FaceDetector.search` for `hint`."""

    def __init__(self, options: SearchOptions, resources: Resources) -> None:
        self._options = options
        self._detector = FaceDetector(resources, options.threshold)
        self.fitter = MeshFitter(resources)

    def at_turn(
        self, image: np.ndarray, known: Sequence[Face], tile: float, hint: float, turn: int, least_score: float = 0.0
    ) -> list[Find]:
        """The faces other than the known ones that are about `turn` quarter turns from upright."""

        def confirmed(sightings: Sequence[Sighting]) -> list[Find]:
            return self._confirmed(image, [one for one in sightings if one.score >= least_score], known, turn)

        found = confirmed(self._detector.search(image, tile, hint, turn * QUARTER_TURN))
        if known or found:
            return found
        height, width = image.shape[:2]  # a face that fills the picture shows only from further back
        view = Region(width / 2, height / 2, _CLOSE_UP * max(width, height), turn * QUARTER_TURN)
        return confirmed(self._detector.look(image, [view])[0])

    def at_other_turns(
        self, image: np.ndarray, known: Sequence[Face], found: Sequence[Find], tile: float, hint: float, done: int
    ) -> list[Find]:
        """What follows a search at the turn `done`. A turn is searched in full once a sound face shows at it."""
        more: list[Find] = []

        def sound() -> list[Find]:
            return [find for find in (*found, *more) if find.is_sound]

        def search(turn: int, tile: float, least_score: float = 0.0) -> list[Find]:
            return self.at_turn(image, [*known, *(find.face for find in sound())], tile, hint, turn, least_score)

        is_crowd = sum(find.face.mesh is not None for find in found) >= _CROWD
        probe_tile = tile if self._options.every_way else max(tile, max(image.shape[:2]) / _PROBE_ZOOM)
        probed: list[Find] = []
        for turn in (0, 1, 3, 2):
            if turn != done and (self._options.every_way or not (is_crowd or sound())):
                probed += (seen := search(turn, probe_tile, _PROBE_SCORE))
                more += [find for find in seen if find.is_sound]
        if self._options.check and not (known or more or _with_mesh(found)):
            return self._lying(image, probed)
        for turn in sorted({find.turn for find in sound()} - {done}):
            more += search(turn, tile)
        return more

    def _lying(self, image: np.ndarray, finds: Sequence[Find]) -> list[Find]:
        """A close-up of someone who lies on their side, half sunk in a pillow, gets no firm mesh and often no body."""
        large = [find for find in finds if Region.around(find.face.box).size > _LYING_SIZE * min(image.shape[:2])]
        best = max(large, key=lambda find: find.face.score, default=None)
        return [best] if best and best.face.score >= SURE and self._shows(image, best, best.turn, _LYING) else []

    def cut_out(self, image: np.ndarray) -> list[Find]:
        """A squarish picture may be a face cut out so tightly that only the mesh knows it."""
        (short, long), whole = sorted(image.shape[:2]), np.array([0.0, 0, *image.shape[1::-1]])
        if not _SMALLEST_CUT_OUT <= short <= long <= _SQUARISH * short:
            return []
        find = placed(image, Sighting(whole, self._options.threshold, 0.0), self.fitter.fit_cut_face(image))
        if find.face.mesh is None:
            return []
        (look,), _ = self.second_look(image, [find], self._options.second_threshold)
        if look:
            return [replace(find, second_score=look.score)]
        return [find] if find.presence >= FIRM or long <= _LARGEST_THUMBNAIL else []

    def fitted(self, image: np.ndarray, sightings: Sequence[Sighting]) -> list[Find]:
        """With the mesh where it fits, and the right way up."""
        fits = self.fitter.settle(image, [Region.around(one.box, MARGIN, one.roll) for one in sightings])
        sharp = [fit is not None and mesh_region(fit.mesh).size >= MARGIN * _SHARP for fit in fits]
        fits = [
            fit and (self.fitter.right_way_up(image, fit) if ok else fit) for fit, ok in zip(fits, sharp, strict=True)
        ]
        return [placed(image, one, fit) for one, fit in zip(sightings, fits, strict=True)]

    def second_look(
        self, image: np.ndarray, finds: Sequence[Find], threshold: float, turn: int | None = None
    ) -> tuple[list[Sighting | None], list[Sighting]]:
        """The detector's word on each from close by, at `turn` or else its own; and every sure face in those views."""
        angles = [QUARTER_TURN * (find.turn if turn is None else turn) for find in finds]
        regions = [Region.around(find.face.box, _SECOND_LOOK, angle) for find, angle in zip(finds, angles, strict=True)]
        views = self._detector.look(image, regions)
        looks = [
            next((one for one in seen if one.score >= threshold and _coincide(one.box, find.face.box)), None)
            for find, seen in zip(finds, views, strict=True)
        ]
        return looks, [one for seen in views for one in seen if one.score >= SURE]

    def steady(self, image: np.ndarray, finds: Sequence[Find], turn: int) -> list[Find]:
        """Those that have a mesh, or that the detector sees from several distances and in a mirror."""
        return [
            find
            for find in finds
            if find.face.mesh is not None or not self._options.check or self._shows(image, find, turn, _STEADY)
        ]

    def _shows(self, image: np.ndarray, find: Find, turn: int, least_mean: float) -> bool:
        """Whether its mean score over the views is that high. They are tried only until that is settled."""
        widest = max(size for size, _ in _VIEWS)
        side = round(widest * _FACE_PIXELS)
        patch = Region.around(find.face.box, widest, turn * QUARTER_TURN).crop(image, side, antialias=True)
        box = (side + _FACE_PIXELS * np.array([-1.0, -1, 1, 1])) / 2
        regions = [Region.around(box, size, roll) for size, roll in _VIEWS]
        views = list(product((patch, patch[:, ::-1].copy()), regions))
        lacking = least_mean * len(views)
        while views and 0 < lacking <= len(views):
            picture, region = views.pop(0)
            (seen,) = self._detector.look(picture, [region])
            lacking -= max((one.score for one in seen if _coincide(one.box, box)), default=0.0)
        return lacking <= 0

    def _confirmed(self, image: np.ndarray, seen: Sequence[Sighting], known: Sequence[Face], turn: int) -> list[Find]:
        found: list[Find] = []

        def new(sightings: Sequence[Sighting]) -> list[Sighting]:
            taken = np.reshape([face.box for face in (*known, *(find.face for find in found))], (-1, 4))
            return [one for one in sightings if not same_face(one.box[None], taken).any()]

        found += _with_mesh(self.fitted(image, new([one for one in seen if one.score >= SURE])))
        doubtful = new(seen)
        looks, beside = self.second_look(
            image, [placed(image, one, None) for one in doubtful], self._options.second_threshold, turn
        )
        weak = [(one, look) for one, look in zip(doubtful, looks, strict=True) if look and one.score < SURE]
        fitted = self.fitted(image, [one for one, _ in weak])
        found += _with_mesh(
            [replace(find, second_score=look.score) for find, (_, look) in zip(fitted, weak, strict=True)]
        )
        found += self.steady(image, self.fitted(image, new(merged([look for look in looks if look]))), turn)
        return found + _with_mesh(self.fitted(image, new(merged(beside))))  # seen only once, so a mesh must vouch


def placed(image: np.ndarray, sighting: Sighting, fit: Fit | None) -> Find:
    """A mesh that has slid off the box in which it was sought is no fit."""
    size = image.shape[1::-1]
    if fit and _coincide(box := mesh_box(fit.mesh), sighting.box):
        return Find(Face(clipped(box, *size), sighting.score, fit.mesh), mesh_region(fit.mesh).angle, fit.presence)
    return Find(Face(clipped(sighting.box, *size), sighting.score), sighting.roll)


def best_first(finds: Sequence[Find]) -> list[Find]:
    return sorted(finds, key=lambda find: (not find.is_sound, -find.presence, -find.face.score))


def without_repeats(finds: Sequence[Find]) -> list[Find]:
    """The first of each face."""
    inside = [find for find in finds if (find.face.box[2:] - find.face.box[:2]).min() >= 2]
    return [inside[index] for index in distinct([find.face.box for find in inside])]


def _with_mesh(finds: Sequence[Find]) -> list[Find]:
    return [find for find in finds if find.face.mesh is not None]


def _coincide(first: np.ndarray, second: np.ndarray) -> bool:
    return ious(first[None], second[None]).item() > _SAME_PLACE
