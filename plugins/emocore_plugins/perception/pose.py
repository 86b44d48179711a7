"""The `pose` cue: BlazePose in each person's box, following its own landmarks through a video."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

import numpy as np
from pydantic import Field

from emocore.geometry import Region, grown, pixel_slices
from emocore.plugin import VISIBLE, Absent, Batch, Crop, Held, Options, Pose, Provider, Resources, Row, TrackMemory
from emocore.scores import sigmoid
from emocore_plugins.perception.following import Lookahead, has_drifted

_SIDE = 256
_POINTS, _PRESENCE, _MASK, _HEAT = range(4)  # of the outputs
_JOINTS = 33
_CENTRE, _CROWN = 33, 34  # two extra points that say where to look next
MARGIN = 1.25
_HEAT_REACH = 3

_NOSE, _SHOULDERS = 0, [11, 12]
_WHOLE_BODY_FACES = 6  # a box of fewer face heights cannot hold a standing person
_FOLLOW_WITHIN_S = 0.5
_POSES_AHEAD = 8

_Job = tuple[int, Region]  # a row, and where to look for its person


@dataclass(frozen=True)
class Fit:
    pose: Pose
    presence: float  # a probability
    next_region: Region


class PoseFitter:
    def __init__(self, resources: Resources) -> None:
        # The mask takes over a quarter of the network's time, and few read it.
        self._network = resources.tflite("blazepose", outputs=(_POINTS, _PRESENCE, _HEAT))
        self._masking = resources.tflite("blazepose", preload=False)

    def fit(self, rows: Sequence[Row], regions: Sequence[Region]) -> list[Fit]:
        fits = []
        for start in range(0, len(rows), 32):  # the outputs are large, so a crowd goes in parts
            crops = list(map(_crop, rows[start : start + 32], regions[start : start + 32]))
            for row, crop, *outputs in zip(rows[start:], crops, *self._network(crops), strict=False):
                fits.append(_fit(row, crop.region, partial(self._silhouette, crop.detached()), *outputs))
        return fits

    def _silhouette(self, crop: Crop) -> np.ndarray:
        return (255 * sigmoid(self._masking([crop])[_MASK][0, ..., 0])).astype(np.uint8)


def _crop(row: Row, region: Region) -> Crop:
    """Black beyond the person's box, which keeps the network off their neighbours."""
    window = pixel_slices(grown(row.figure.box, 0.15), row.frame.width, row.frame.height)
    return Crop(row.frame.image, region, _SIDE, window=window)


def _fit(
    row: Row,
    region: Region,
    silhouette: Callable[[], np.ndarray],
    raw: np.ndarray,
    presence: np.ndarray,
    heat: np.ndarray,
) -> Fit:
    joints = raw.reshape(-1, 5)
    points = region.placed(np.column_stack([_refined(joints[:, :2], heat), joints[:, 2]]), _SIDE)
    inside = ((points[:, :2] >= 0) & (points[:, :2] <= (row.frame.width, row.frame.height))).all(1)
    visibility = sigmoid(joints[:, 3:].min(1)) * inside
    (x, y), (across, down) = points[_CENTRE, :2].tolist(), (points[_CROWN, :2] - points[_CENTRE, :2]).tolist()
    next_region = Region(x, y, max(2 * MARGIN * math.hypot(across, down), 8), math.atan2(across, -down))
    pose = Pose(points[:_JOINTS], visibility[:_JOINTS], row.frame.time_s, silhouette, region)
    return Fit(pose, presence.item(), next_region)


def _refined(points: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Move each joint to the centre of its heat map's peak, where there is one nearby."""
    cells = len(heat)
    own = np.floor(points * cells / _SIDE).astype(int)
    reach = np.arange(-_HEAT_REACH, _HEAT_REACH + 1)
    x, y = own[:, 0, None, None] + reach[None, None, :], own[:, 1, None, None] + reach[None, :, None]
    on_map = (x >= 0) & (x < cells) & (y >= 0) & (y < cells)
    joint = np.arange(len(points))[:, None, None]
    weights = sigmoid(heat[y.clip(0, cells - 1), x.clip(0, cells - 1), joint]) * on_map
    centres = np.stack([(weights * x).sum((1, 2)), (weights * y).sum((1, 2))], 1)
    centres = centres / (weights.sum((1, 2))[:, None] + 1e-9) * _SIDE / cells
    peaked = (weights.max((1, 2)) >= 0.5) & on_map[:, _HEAT_REACH, _HEAT_REACH]
    return np.where(peaked[:, None], centres, points).astype(np.float32)


class PoseOptions(Options):
    threshold: float = Field(default=0.5, gt=0, lt=1, description="How sure the network must be of a body.")
    least_size: float = Field(default=40, ge=0, description="Long side of the smallest box to look at, in pixels.")
    refresh_s: float = Field(default=0.1, ge=0, description="Time between measurements in video; 0 for every frame.")


@dataclass(frozen=True)
class _Aim:
    """Where to look for a person. It moves with their box."""

    region: Region
    box: np.ndarray
    steadiness: int = 0  # how many more measurements it is expected to serve; it changes no answer

    def region_for(self, row: Row) -> Region:
        left, top, right, bottom = (row.figure.box - self.box).tolist()
        return replace(self.region, x=self.region.x + (left + right) / 2, y=self.region.y + (top + bottom) / 2)

    def after(self, fit: Fit, row: Row) -> "_Aim":
        if has_drifted(self.region_for(row), fit.next_region):
            return _Aim(fit.next_region, row.figure.box, self.steadiness // 2)
        return replace(self, steadiness=min(self.steadiness + 2, _POSES_AHEAD))


@dataclass
class _Memory:
    held: Held[Pose | Absent]
    aims: TrackMemory[_Aim]

    def aim(self, row: Row, aim: _Aim) -> None:
        self.aims.put(row.figure.id, row.frame.time_s, aim)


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
        return {"pose": memory.held.values(batch.rows, lambda due: self._poses([batch.rows[at] for at in due], memory))}

    def _poses(self, due: Sequence[Row], memory: _Memory) -> list[Pose | Absent]:
        refusals = [self._refusal(row) for row in due]
        measured = iter(self._measured([row for row, why in zip(due, refusals, strict=True) if not why], memory))
        return [Absent(why) if why else next(measured) for why in refusals]

    def _measured(self, rows: Sequence[Row], memory: _Memory) -> list[Pose | Absent]:
        ahead = Lookahead(partial(self._fits, rows), self.resources.is_batched)
        fits: dict[int, Fit] = {}
        # In video each measurement aims the next, so frames take turns. Photos all go at once.
        turns = [0 if row.frame.time_s is None else row.frame_position for row in rows]
        for _, turn in groupby(range(len(rows)), turns.__getitem__):
            indices = list(turn)
            fits |= _followed(rows, indices, memory, ahead)
            fits |= self._found(rows, [index for index in indices if index not in fits], memory)
        return [fits[index].pose if index in fits else Absent("no pose found") for index in range(len(rows))]

    def _found(self, rows: Sequence[Row], indices: list[int], memory: _Memory) -> dict[int, Fit]:
        def fitted(regions: dict[int, Region]) -> dict[int, Fit]:
            return {at: fit for at, fit in zip(regions, self._fits(rows, list(regions.items())), strict=True) if fit}

        guesses, fits = {index: _first_guesses(rows[index]) for index in indices}, dict[int, Fit]()
        while guesses := {index: left for index, left in guesses.items() if left and index not in fits}:
            rough = fitted({index: left.pop(0) for index, left in guesses.items()})
            fits |= rough | fitted({index: fit.next_region for index, fit in rough.items()})
        for index, fit in fits.items():
            memory.aim(rows[index], _Aim(fit.next_region, rows[index].figure.box))
        return fits

    def _refusal(self, row: Row) -> str | None:
        if not row.figure.has_body:
            return "no body found"
        face = row.figure.face
        if face and row.frame.height - face.box[3] < 0.2 * (face.box[3] - face.box[1]):
            return "only the head is in the picture"
        return "person too small" if (row.figure.box[2:] - row.figure.box[:2]).max() < self.options.least_size else None

    def _fits(self, rows: Sequence[Row], jobs: list[_Job]) -> list[Fit | None]:
        """None where the fit does not show the row's own person."""
        people = [rows[index] for index, _ in jobs]
        return [
            fit if fit.presence >= self.options.threshold and _belongs_to(fit.pose, row) else None
            for row, fit in zip(people, self._fitter.fit(people, [region for _, region in jobs]), strict=True)
        ]


def _followed(
    rows: Sequence[Row], indices: list[int], memory: _Memory, ahead: Lookahead[_Job, Fit | None]
) -> dict[int, Fit]:
    aims = {at: aim for at in indices if (aim := memory.aims.get(rows[at].figure.id, rows[at].frame.time_s))}

    def likely_after(job: _Job) -> list[_Job]:
        now, _ = job
        later = (at for at in range(now + 1, len(rows)) if rows[at].figure.id == rows[now].figure.id)
        return [(at, aims[now].region_for(rows[at])) for at in islice(later, aims[now].steadiness)]

    jobs = [(at, aim.region_for(rows[at])) for at, aim in aims.items()]
    fits = {at: fit for at, fit in zip(aims, ahead.answers(jobs, likely_after), strict=True) if fit}
    for at, fit in fits.items():
        memory.aim(rows[at], aims[at].after(fit, rows[at]))
    return fits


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
