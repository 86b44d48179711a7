"""The `faces` cue: detection on photos and key frames, and following by the mesh in between."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np
from pydantic import Field

from emocore.geometry import Region, clipped, ious
from emocore.plugin import Batch, Face, Frame, Options, Provider, Resources, tick
from emocore_plugins.perception.blazeface import SURE, FaceDetector, Sighting, distinct, same_face
from emocore_plugins.perception.following import Lookahead, held
from emocore_plugins.shared.facemesh import MARGIN, MeshFitter, mesh_box, mesh_region

_SECOND_LOOK = 4.0  # the detector is surest of a face that fills about a quarter of its view
_CLOSE_UP = 2.2
_SMALLEST_THUMBNAIL = 32
_MOST_ZOOM_IN_VIDEO = 4
_FEW_TILES = 3  # across a picture
_QUICK_SEARCH_S = 0.1  # while no face is in view
_FRAMES_AHEAD = 16

_Meshes = Callable[[Sequence[Region]], list[np.ndarray | None]]  # of one frame


class FaceOptions(Options):
    threshold: float = Field(default=0.4, gt=0, lt=1, description="Detector score that makes a candidate.")
    second_threshold: float = Field(
        default=0.6, gt=0, lt=1, description="Score that a doubtful candidate needs on a second look."
    )
    tile: int = Field(default=256, ge=128, description="Side of the smallest tile; it finds faces an eighth as tall.")
    hint: float = Field(default=0.03, ge=0, lt=1, description="Score that opens a smallest tile; 0 opens them all.")
    most_zoom: float = Field(default=12, ge=1, description="The picture's long side over the smallest tile, at most.")
    detect_every_s: float = Field(default=0.5, ge=0, description="Time between searches for new faces in video.")


@dataclass
class _Memory:
    faces: list[Face] = field(default_factory=list)
    regions: dict[int, Region] = field(default_factory=dict)  # where to fit each mesh next, by trail
    shot: int = -1
    cell: float = -1
    quick_cell: float = -1
    trails: Iterator[int] = field(default_factory=lambda: count(1))


class Faces(Provider):
    Options = FaceOptions
    options: FaceOptions
    needs = ("shot",)
    gives = ("faces",)
    per = "frame"
    quick = {"most_zoom": 2}  # a main person is seldom small, and the search for small faces takes most of the time

    def __init__(self, options: FaceOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._detector = FaceDetector(resources, options.threshold)
        self._fitter = MeshFitter(resources)

    def new_memory(self) -> _Memory:
        return _Memory()

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[list[Face]]]:
        frames, positions = batch.frames, range(len(batch.frames))
        ahead: Lookahead[tuple[int, Region], np.ndarray | None] = Lookahead(
            lambda jobs: self._fitter.fit_each([(frames[at].image, region) for at, region in jobs]),
            self.resources.is_batched,
        )

        def meshes(now: int, regions: Sequence[Region]) -> list[np.ndarray | None]:
            soon = positions[now : now + _FRAMES_AHEAD]
            return ahead.answers([(now, one) for one in regions], lambda job: [(at, job[1]) for at in soon])

        def faces(now: int) -> list[Face]:
            return self._faces(frames[now], batch.cues["shot"][now], memory, partial(meshes, now))

        # A search is many small calls in turn, so photos side by side fill the cores better than its tiles do.
        side_by_side = not self.resources.is_batched and all(frame.time_s is None for frame in frames)
        return {"faces": self.resources.spread(faces, positions) if side_by_side else list(map(faces, positions))}

    def _faces(self, frame: Frame, shot: int, memory: _Memory, meshes: _Meshes) -> list[Face]:
        whole = np.array([0.0, 0.0, frame.width, frame.height])
        if frame.is_face_crop:
            return [Face(whole, 1.0, self._fitter.fit_cut_face(frame.image), trail=1)]
        if frame.boxes is not None and not len(frame.boxes):
            return []
        if frame.time_s is None:
            found = self._search(frame, [], max(self.options.tile, whole.max() / self.options.most_zoom))
            return found or self._as_thumbnail(frame, whole)

        faces = self._followed(frame, memory, meshes) if shot == memory.shot else []
        cell, quick_cell = tick(frame.time_s, self.options.detect_every_s), tick(frame.time_s, _QUICK_SEARCH_S)
        if cell != memory.cell or shot != memory.shot:
            zoom = min(self.options.most_zoom, _MOST_ZOOM_IN_VIDEO)
            faces = self._search(frame, faces, max(1.25 * self.options.tile, whole.max() / zoom))
        elif not faces and quick_cell != memory.quick_cell:
            faces = self._search(frame, [], whole.max())
        memory.faces = [face if face.trail else replace(face, trail=next(memory.trails)) for face in faces]
        memory.regions = {
            face.trail: held(memory.regions.get(face.trail), mesh_region(face.mesh))
            for face in memory.faces
            if face.mesh is not None
        }
        memory.shot, memory.cell, memory.quick_cell = shot, cell, quick_cell
        return memory.faces

    def _as_thumbnail(self, frame: Frame, whole: np.ndarray) -> list[Face]:
        """A small, squarish picture may be a face cut out so tightly that only the mesh knows it."""
        short, long = sorted((frame.width, frame.height))
        if not _SMALLEST_THUMBNAIL <= short <= long <= min(self.options.tile, 1.4 * short):
            return []
        face = _face(frame, whole, self.options.threshold, self._fitter.fit_cut_face(frame.image))
        return [] if face.mesh is None else [face]

    def _search(self, frame: Frame, known: list[Face], finest_tile: float) -> list[Face]:
        """The known faces, and any others."""
        # A small photo has too few tiles to be worth a missed face; in video, the next search makes up for one.
        is_guided = frame.time_s is not None or max(frame.width, frame.height) > _FEW_TILES * finest_tile
        sightings = self._detector.search(frame.image, finest_tile, self.options.hint * is_guided)
        if known and sightings:
            repeats = same_face(np.array([one.box for one in sightings]), np.array([face.box for face in known]))
            sightings = [one for one, repeated in zip(sightings, repeats, strict=True) if not repeated.any()]
        faces = known + self._confirmed(frame, sightings)
        if not faces:  # a face that fills the picture shows only from further back
            view = Region(frame.width / 2, frame.height / 2, _CLOSE_UP * max(frame.width, frame.height))
            faces = self._confirmed(frame, self._detector.look(frame.image, [view])[0])
        return _without_repeats(faces)

    def _confirmed(self, frame: Frame, sightings: Sequence[Sighting]) -> list[Face]:
        fitted = self._fitted(frame, sightings)
        sure = [face for face in fitted if face.mesh is not None and face.score >= SURE]
        doubtful = [face for face in fitted if face.mesh is None or face.score < SURE]
        looks = self._second_look(frame, [face.box for face in doubtful], self.options.second_threshold)
        confirmed = [(face, look) for face, look in zip(doubtful, looks, strict=True) if look]
        refitted = self._fitted(frame, [look for face, look in confirmed if face.mesh is None])
        return sure + [face for face, _ in confirmed if face.mesh is not None] + refitted

    def _fitted(self, frame: Frame, sightings: Sequence[Sighting]) -> list[Face]:
        meshes = self._fitter.settle(frame.image, [Region.around(one.box, MARGIN, one.roll) for one in sightings])
        return [_face(frame, one.box, one.score, mesh) for one, mesh in zip(sightings, meshes, strict=True)]

    def _second_look(self, frame: Frame, boxes: Sequence[np.ndarray], threshold: float) -> list[Sighting | None]:
        views = self._detector.look(frame.image, [Region.around(box, _SECOND_LOOK) for box in boxes])
        return [
            next((one for one in seen if one.score >= threshold and ious(one.box[None], box[None]).item() > 0.2), None)
            for box, seen in zip(boxes, views, strict=True)
        ]

    def _followed(self, frame: Frame, memory: _Memory, meshes: _Meshes) -> list[Face]:
        fitted = iter(meshes(list(memory.regions.values())))
        faces, lost = [], []
        for before in memory.faces:
            face = _face(frame, before.box, before.score, None if before.mesh is None else next(fitted))
            if face.mesh is None:
                lost.append(before)
            else:
                faces.append(replace(face, trail=before.trail))
        looks = self._second_look(frame, [face.box for face in lost], self.options.threshold)
        trails = [before.trail for before, one in zip(lost, looks, strict=True) if one]
        refound = self._fitted(frame, [one for one in looks if one])
        return _without_repeats(faces + [replace(f, trail=trail) for f, trail in zip(refound, trails, strict=True)])


def _face(frame: Frame, box: np.ndarray, score: float, mesh: np.ndarray | None) -> Face:
    """A mesh that has slid off the box in which it was sought is no fit."""
    if mesh is not None and ious((fitted := mesh_box(mesh))[None], box[None]).item() > 0.2:
        return Face(clipped(fitted, frame.width, frame.height), score, mesh)
    return Face(clipped(box, frame.width, frame.height), score)


def _without_repeats(faces: Sequence[Face]) -> list[Face]:
    inside = [face for face in faces if (face.box[2:] - face.box[:2]).min() >= 2]
    return [inside[index] for index in distinct([face.box for face in inside])]
