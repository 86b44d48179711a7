"""The `pose` cue: BlazePose in each person's box, following its own landmarks through a video."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from pydantic import Field

from emocore.cues import VISIBLE
from emocore.geometry import Region, grown
from emocore.plugin import Absent, Batch, Held, Options, Pose, Provider, Resources, Row, TrackMemory
from emocore_plugins.perception.blazepose import MARGIN, Fit, PoseFitter

_NOSE, _SHOULDERS = 0, [11, 12]
_WHOLE_BODY_FACES = 6  # a box of fewer face heights cannot hold a standing person
_FOLLOW_WITHIN_S = 0.5


class PoseOptions(Options):
    threshold: float = Field(default=0.5, gt=0, lt=1, description="How sure the network must be of a body.")
    least_size: float = Field(default=40, ge=0, description="Long side of the smallest box to look at, in pixels.")
    refresh_s: float = Field(default=0.1, ge=0, description="Time between measurements in video; 0 for every frame.")


@dataclass
class _Memory:
    held: Held[Pose | Absent]
    regions: TrackMemory[tuple[Region, np.ndarray]]  # where to look next, and the box at that time


class Poses(Provider):
    Options = PoseOptions
    options: PoseOptions
    needs = ("bodies",)
    gives = ("pose",)

    def __init__(self, options: PoseOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._fitter = PoseFitter(resources)

    def new_memory(self) -> _Memory:
        return _Memory(Held(self.options.refresh_s), TrackMemory(_FOLLOW_WITHIN_S))

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[Pose | Absent]]:
        # In video each measurement aims the next, so frames go one after another.
        are_photos = all(frame.time_s is None for frame in batch.frames)
        groups = [batch.rows] if are_photos else [[batch.rows[at] for at in rows] for rows in batch.rows_by_frame()]
        poses: list[Pose | Absent] = []
        for rows in groups:
            poses += memory.held.values(rows, partial(self._measure, rows, memory))
        return {"pose": poses}

    def _measure(self, rows: Sequence[Row], memory: _Memory, due: list[int]) -> list[Pose | Absent]:
        refusals = {index: reason for index in due if (reason := self._refusal(rows[index]))}
        wanted = [index for index in due if index not in refusals]
        fits = self._fits(rows, {at: region for at in wanted if (region := _followed_region(rows[at], memory))})
        guesses = {index: _first_guesses(rows[index]) for index in wanted if index not in fits}
        while guesses := {index: left for index, left in guesses.items() if left and index not in fits}:
            rough = self._fits(rows, {index: left.pop(0) for index, left in guesses.items()})
            fits |= rough | self._fits(rows, {index: fit.next_region for index, fit in rough.items()})
        for index, fit in fits.items():
            memory.regions.put(
                rows[index].figure.id, rows[index].frame.time_s, (fit.next_region, rows[index].figure.box)
            )
        return [fits[at].pose if at in fits else Absent(refusals.get(at, "no pose found")) for at in due]

    def _refusal(self, row: Row) -> str | None:
        if not row.figure.has_body:
            return "no body found"
        face = row.figure.face
        if face and row.frame.height - face.box[3] < 0.2 * (face.box[3] - face.box[1]):
            return "only the head is in the picture"
        return "person too small" if (row.figure.box[2:] - row.figure.box[:2]).max() < self.options.least_size else None

    def _fits(self, rows: Sequence[Row], regions: dict[int, Region]) -> dict[int, Fit]:
        """The fits that show their own person."""
        fits = self._fitter.fit([rows[index] for index in regions], list(regions.values()))
        return {
            index: fit
            for index, fit in zip(regions, fits, strict=True)
            if fit.presence >= self.options.threshold and _belongs_to(fit.pose, rows[index])
        }


def _first_guesses(row: Row) -> list[Region]:
    """Regions to try in turn. The network expects the whole body, upright, with the hips in the middle."""
    box, face = row.figure.box, row.figure.face
    width, height = (box[2:] - box[:2]).tolist()
    if face:
        head = Region.around(face.box)
        if max(width, height) < _WHOLE_BODY_FACES * head.size:
            return [Region(head.x, head.y + 3 * head.size, 9.5 * head.size), Region.around(box, MARGIN)]
    turns = (0, math.pi / 2, -math.pi / 2) if width > height else (0,)
    return [Region.around(box, MARGIN, turn) for turn in turns]


def _followed_region(row: Row, memory: _Memory) -> Region | None:
    earlier = memory.regions.get(row.figure.id, row.frame.time_s)
    if earlier is None:
        return None
    region, box = earlier
    left, top, right, bottom = (row.figure.box - box).tolist()
    return replace(region, x=region.x + (left + right) / 2, y=region.y + (top + bottom) / 2)


def _inside(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((points[..., :2] >= box[:2]) & (points[..., :2] <= box[2:])).all(-1))


def _belongs_to(pose: Pose, row: Row) -> bool:
    seen = pose.points[pose.visibility >= VISIBLE]
    if len(seen) < 3 or _inside(seen, grown(row.figure.box, 0.15)).mean() < 0.75:
        return False
    if (face := row.figure.face) is None:
        return True
    # Shown only a face, the network sometimes fits a whole tiny body into it.
    shoulders_in_face = _inside(pose.points[_SHOULDERS], face.box).all()
    return bool(_inside(pose.points[_NOSE], grown(face.box, 0.5)) and not shoulders_in_face)
