"""The `bodies` cue: detection on photos and key frames, and optical flow in between."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from pydantic import Field

from emocore.geometry import areas, clipped, grown, intersections, ious
from emocore.plugin import Batch, Frame, NetworkInput, NetworkSpec, Options, Provider, Resized, Resources
from emocore_plugins.perception.following import Lookahead
from emocore_plugins.perception.looks import APART, OTHER_BOX, TILE, Look, box_look

SPEC = NetworkSpec(
    f"{__package__}.detr_network:PersonDetector",
    ("detr",),
    (NetworkInput((256, 384, 3), free_axes=(0, 1)),),
    1,
    ranges=Path(__file__).with_name("detr_ranges.json"),  # int8 in the transformer would save only a seventh more
)
_STRIDE = 32
_SURE = 0.95
_LARGE = 0.25  # of the picture. DETR doubts a close-up whose face is covered.

_LONG_SIDE = 480
# Points on the head and trunk, as fractions of the box: limbs swing, and the corners are background.
_POINTS = np.array([(x, y) for x in (0.35, 0.45, 0.55, 0.65) for y in (0.12, 0.24, 0.36, 0.48, 0.6)])
_LEAST_FOLLOWED = 5
_MOST_ERROR = 25  # mean grey difference between a patch and its match

_NOBODY = np.zeros((0, 5))
_SMALLEST_SIZE = 384
_PERSON_PIXELS = 64  # in video, the detector's input is sized to show the smallest person about this tall
_FULL_SIZE_EVERY_S = 10.0
_MOVED = 0.3  # of a box's width
_NEWCOMER = 0.004  # of the picture
_FIDGETING = 0.03  # of a box
_SITTING = 0.25  # heights a second; a walker makes three times that
_VELOCITY_MEMORY_S = 0.15
_MOSTLY, _CERTAIN = 0.6, 0.97
_ROUNDING_S = 1e-6
_REVISION_2 = {"int8": False, "still_factor": 1.0}

_Detect = Callable[[float], np.ndarray]  # in one frame, at a size


def resized_for_detector(image: np.ndarray, size: float) -> Resized:
    """`size` is the long side at which a 4:3 picture would be seen."""
    height, width = image.shape[:2]
    # The same number of pixels for every shape, so that a panorama's people are not lost.
    scale = size * (0.75 / (width * height)) ** 0.5
    across, down = (int(np.clip(round(side * scale / _STRIDE), 2, 64)) * _STRIDE for side in (width, height))
    return Resized(image, across, down, "area" if scale < 0.5 else "linear")


class BodyDetector:
    def __init__(self, resources: Resources, *, int8: bool = False) -> None:
        self._network = resources.network(SPEC if int8 else replace(SPEC, ranges=None))

    def detect(self, pictures: Sequence[Resized]) -> list[np.ndarray]:
        """For each picture, (N, 5) boxes and scores, best first, however unsure."""
        alike: dict[tuple[int, int], dict[int, Resized]] = defaultdict(dict)  # padding would change the answers
        for at, picture in enumerate(pictures):
            alike[picture.width, picture.height][at] = picture
        found = {
            at: _in_picture(cut, scores.astype(np.float64), boxes.astype(np.float64))
            for cuts in alike.values()
            for (at, cut), scores, boxes in zip(cuts.items(), *self._network(list(cuts.values())), strict=True)
        }
        return [found[at] for at in range(len(pictures))]


def _in_picture(cut: Resized, scores: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    height, width = cut.image.shape[:2]
    centres, halves = boxes[:, :2] * (width, height), boxes[:, 2:] * (width, height) / 2
    corners = np.hstack([centres - halves, centres + halves])
    # On small inputs DETR puts the top edge too low, by this much on EMOTIC's training photos.
    corners[:, 1] -= height * max(0.84 * (_STRIDE / max(cut.height, 192) - 1 / 13), 0)
    found = np.column_stack([clipped(corners, width, height), scores])
    found = found[(found[:, 2:4] - found[:, :2] >= 4).all(1)]
    found = found[np.argsort(-found[:, 4], kind="stable")]
    # Two sure boxes may overlap a lot, as in an embrace; an unsure one over a better one is a repeat.
    most_overlap = np.where(found[:, 4:] >= _SURE, 0.85, 0.6)
    return found[~np.tril(ious(found, found) > most_overlap, -1).any(1)]


class GreyFrame:
    """A small grey copy of a frame."""

    def __init__(self, image: np.ndarray) -> None:
        self.scale = min(1.0, _LONG_SIDE / max(image.shape[:2]))
        size = [max(round(side * self.scale), 1) for side in image.shape[1::-1]]
        self.pixels = cv2.cvtColor(cv2.resize(image, size), cv2.COLOR_RGB2GRAY)

    def shifts(self, earlier: GreyFrame, boxes: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """(N, 2): how far the content of each box has moved since `earlier`; as `expected` where it is hidden."""
        shifts = expected.copy()
        if not len(boxes):
            return shifts
        points = boxes[:, None, :2] + _POINTS * (boxes[:, None, 2:4] - boxes[:, None, :2])
        starts, guesses = (
            (one * self.scale).reshape(-1, 1, 2).astype(np.float32) for one in (points, points + expected[:, None])
        )
        ends, found, errors = cv2.calcOpticalFlowPyrLK(
            earlier.pixels, self.pixels, starts, guesses, winSize=(9, 9), maxLevel=2, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        moves = (ends - starts).reshape(points.shape) / self.scale
        matched = (found.astype(bool) & (errors < _MOST_ERROR)).reshape(len(boxes), -1)
        for index, followed in enumerate(matched & ~_covered(points, boxes)):
            if followed.sum() >= _LEAST_FOLLOWED:
                shifts[index] = list(map(median, moves[index, followed].T.tolist()))  # np.median is slow on so few
        return shifts

    def changes(self, earlier: GreyFrame) -> np.ndarray:
        return np.asarray(cv2.absdiff(self.pixels, earlier.pixels) > 30)

    def parts(self, boxes: np.ndarray) -> list[tuple[slice, slice]]:
        corners = np.maximum(boxes[:, :4] * self.scale, 0).astype(int).tolist()
        return [(slice(top, bottom + 1), slice(left, right + 1)) for left, top, right, bottom in corners]

    def change_outside(self, earlier: GreyFrame, boxes: np.ndarray) -> float:
        """The share of the picture that has changed away from the boxes."""
        changed = self.changes(earlier)
        for part in self.parts(boxes):
            changed[part] = False
        return np.count_nonzero(changed) / changed.size


def _covered(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Which of each box's points lie in the box of someone nearer, whose feet are lower in the picture."""
    within = ((points[:, :, None] > boxes[:, :2]) & (points[:, :, None] < boxes[:, 2:4])).all(-1)
    return np.asarray((within & (boxes[:, 3] > boxes[:, 3, None, None])).any(-1))


class BodyOptions(Options):
    threshold: float = Field(default=0.75, gt=0, lt=1, description="Detector score that makes a person in a photo.")
    threshold_if_alone: float = Field(
        default=0.5, gt=0, le=1, description="The same for a large box, where the photo has no better one."
    )
    threshold_if_new: float = Field(default=0.9, gt=0, lt=1, description="Score that starts a track in video.")
    threshold_if_followed: float = Field(default=0.5, gt=0, lt=1, description="Score that keeps a track going.")
    least_height: float = Field(default=48, ge=0, description="Height in pixels that starts a track in video.")
    size: int = Field(default=512, ge=128, le=1333, description="Long side of the detector's input.")
    soonest_s: float = Field(default=0.25, ge=0, description="Time between key frames while people move about.")
    latest_s: float = Field(default=2.0, ge=0, description="Time between key frames while they stay in place.")
    still_factor: float = Field(default=3.0, ge=1, description="Multiplies that while the picture hardly changes.")
    int8: bool = Field(default=True, description="On a CPU, run the detector's convolutions in 8-bit integers.")


@dataclass
class _Memory:
    shot: int = -1
    boxes: np.ndarray = field(default_factory=_NOBODY.copy)
    velocities: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # pixels a second
    sitters: dict[int, Look] = field(default_factory=dict)  # by row of `boxes`
    grey: GreyFrame | None = None
    time_s: float = 0.0
    key_boxes: np.ndarray = field(default_factory=_NOBODY.copy)
    key_grey: GreyFrame | None = None
    key_s: float = -math.inf
    full_size_s: float = -math.inf


class Bodies(Provider):
    Options = BodyOptions
    options: BodyOptions
    needs = ("shot",)
    gives = ("bodies",)
    per = "frame"
    thorough = {"threshold": 0.5, "latest_s": 1.0, "still_factor": 1.0}
    revision = 3
    former = {1: {**_REVISION_2, "threshold_if_alone": 1.0}, 2: _REVISION_2}

    def __init__(self, options: BodyOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._detector = BodyDetector(resources, int8=options.int8)

    def new_memory(self) -> _Memory:
        return _Memory()

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[np.ndarray]]:
        frames = batch.frames
        ahead: Lookahead[Resized, np.ndarray] = Lookahead(self._detector.detect, self.resources.is_batched)

        def detect(now: int, size: float) -> np.ndarray:
            def job(at: int) -> Resized:
                return resized_for_detector(frames[at].image, size)

            return ahead.answers([job(now)], lambda _: map(job, self._likely_key_frames(frames, now, memory)))[0]

        shots = enumerate(batch.cues["shot"])
        return {"bodies": [self._bodies(frames[at], shot, memory, partial(detect, at)) for at, shot in shots]}

    def _likely_key_frames(self, frames: Sequence[Frame], now: int, memory: _Memory) -> Iterator[int]:
        """Those after this one: every photo, or frames at the pace of the last two key frames."""
        key_s = frames[now].time_s or 0.0
        gap_s = min(max(key_s - memory.key_s, self.options.soonest_s), self.options.latest_s)
        for at in range(now + 1, len(frames)):
            time_s = frames[at].time_s
            if _is_searched(frames[at]) and (time_s is None or time_s - key_s + 2 * _ROUNDING_S >= gap_s):
                key_s = time_s or 0.0
                yield at

    def _bodies(self, frame: Frame, shot: int, memory: _Memory, detect: _Detect) -> np.ndarray:
        if frame.boxes is not None:
            memory.shot = -1
            return np.column_stack([frame.boxes, np.ones(len(frame.boxes))])
        if not _is_searched(frame):
            return _NOBODY
        if frame.time_s is None:
            found = detect(self.options.size)
            is_alone = (np.arange(len(found)) == 0) & (areas(found) > _LARGE * frame.width * frame.height)
            is_sure = found[:, 4] >= self.options.threshold
            return found[is_sure | (is_alone & (found[:, 4] > self.options.threshold_if_alone))]

        grey = GreyFrame(frame.image)
        if shot == memory.shot and memory.grey:
            _follow(memory, memory.grey, grey, frame.time_s - memory.time_s)
            if _is_replaced(frame, memory):
                memory.key_grey = None
        else:
            memory.boxes, memory.key_grey, memory.full_size_s = _NOBODY, None, -math.inf
        if self._is_key_frame(frame.time_s, grey, memory):
            found = self._detected(frame, frame.time_s, memory, detect)
            memory.velocities = _inherited_velocities(found, memory)
            memory.boxes = memory.key_boxes = found
            memory.key_grey, memory.key_s = grey, frame.time_s
        memory.shot, memory.grey, memory.time_s = shot, grey, frame.time_s
        memory.sitters = _sitters(frame, memory)
        inside = np.column_stack([clipped(memory.boxes[:, :4], frame.width, frame.height), memory.boxes[:, 4]])
        return inside[areas(inside) > 0.25 * areas(memory.boxes)]

    def _is_key_frame(self, time_s: float, grey: GreyFrame, memory: _Memory) -> bool:
        waited_s = time_s - memory.key_s + _ROUNDING_S
        if memory.key_grey is None or waited_s >= self.options.latest_s * self.options.still_factor:
            return True
        if waited_s >= self.options.latest_s and not _is_settled(memory.boxes, memory.key_grey, grey):
            return True
        if waited_s < self.options.soonest_s:
            return False
        moved = np.abs(memory.boxes - memory.key_boxes)[:, :2].max(1, initial=0)
        if (moved > _MOVED * (memory.boxes[:, 2] - memory.boxes[:, 0])).any():
            return True
        surroundings = np.reshape([grown(box, 0.25) for box in memory.boxes], (-1, 4))
        return grey.change_outside(memory.key_grey, surroundings) > _NEWCOMER

    def _detected(self, frame: Frame, time_s: float, memory: _Memory, detect: _Detect) -> np.ndarray:
        size: float = self.options.size
        if time_s - memory.full_size_s >= _FULL_SIZE_EVERY_S or not len(memory.boxes):
            memory.full_size_s = time_s
        else:
            shortest = (memory.boxes[:, 3] - memory.boxes[:, 1]).min() / math.sqrt(frame.width * frame.height / 0.75)
            size = min(size, max(_SMALLEST_SIZE, _PERSON_PIXELS / shortest))
        found = detect(size)
        found = found[found[:, 4] >= min(self.options.threshold_if_new, self.options.threshold_if_followed)]
        # In a crossing DETR adds unsure boxes on parts of people, which would draw their ids away.
        within_better = np.tril(intersections(found, found) > _MOSTLY * areas(found)[:, None], -1).any(1)
        found = found[~within_better | (found[:, 4] >= _CERTAIN)]
        kept = (found[:, 4] >= self.options.threshold_if_new) & (found[:, 3] - found[:, 1] >= self.options.least_height)
        if len(found):  # each followed box keeps its best match, however unsure the detector is
            overlaps = ious(memory.boxes, found)
            unclaimed = overlaps[:, kept].max(1, initial=0) < 0.4
            kept[overlaps.argmax(1)[unclaimed & (overlaps.max(1) >= 0.4)]] = True
        return found[kept]


def _is_searched(frame: Frame) -> bool:
    return frame.boxes is None and not frame.is_face_crop and min(frame.width, frame.height) >= 16


def _is_settled(boxes: np.ndarray, earlier: GreyFrame, grey: GreyFrame) -> bool:
    """Whether the detector was sure of everyone, and would now see much the same again."""
    if not len(boxes) or boxes[:, 4].min() < _SURE:
        return False
    changed = grey.changes(earlier)
    return all(np.count_nonzero(changed[part]) < _FIDGETING * changed[part].size for part in grey.parts(boxes))


def _sitters(frame: Frame, memory: _Memory) -> dict[int, Look]:
    """The looks of the large boxes that stay put and apart. Among walkers, a box's content changes all the time."""
    boxes, sizes = memory.boxes, areas(memory.boxes)
    tiles = (sizes > TILE * frame.width * frame.height) & (intersections(boxes, boxes).sum(1) < APART * sizes)
    tiles &= np.hypot(*memory.velocities.T) < _SITTING * (boxes[:, 3] - boxes[:, 1])
    return {at: box_look(frame.image, boxes[at]) for at in np.flatnonzero(tiles).tolist()}


def _is_replaced(frame: Frame, memory: _Memory) -> bool:
    """A tile that goes dark or shows someone else may be too small a change for a cut, and must not keep its box."""
    return any(
        box_look(frame.image, memory.boxes[at]).difference(look) > OTHER_BOX for at, look in memory.sitters.items()
    )


def _follow(memory: _Memory, earlier: GreyFrame, grey: GreyFrame, elapsed_s: float) -> None:
    if elapsed_s > 0:
        shifts = grey.shifts(earlier, memory.boxes, memory.velocities * elapsed_s)
        memory.boxes = memory.boxes + np.column_stack([shifts, shifts, np.zeros(len(shifts))])
        kept = math.exp(-elapsed_s / _VELOCITY_MEMORY_S)
        memory.velocities = kept * memory.velocities + (1 - kept) * shifts / elapsed_s


def _inherited_velocities(found: np.ndarray, memory: _Memory) -> np.ndarray:
    if not len(memory.boxes):
        return np.zeros((len(found), 2))
    overlaps = ious(found, memory.boxes)
    return memory.velocities[overlaps.argmax(1)] * (overlaps.max(1, keepdims=True) > 0.3)
