"""The `people` cue, which joins each face to its body and tracks them, and `face_mesh`, which hands that face on.

Ids come from position, motion and the colour of clothes. No face is ever recognised.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np
from edgefirst.tracker import ByteTrack
from pydantic import Field

from emocore.geometry import areas, grown, intersections, ious, pixel_slices
from emocore.plugin import Absent, Batch, Face, Figure, Frame, Options, Provider, TrackMemory
from emocore_plugins.perception.blazeface import SURE

_COAST_S = 1.0  # beyond this, a straight line no longer says where a hidden person is
_SAME_PLACE = 0.3
_MOST_SPEED = 1.0  # heights a second
_OTHER_CLOTHES, _SAME_CLOTHES = 24, 40  # mean differences, out of 255, that raise doubt and that rule out a match
_YOUNG_S = 2.0

_LEAST_INSIDE = 0.6
_MOST_FACES_PER_BODY = 18  # a body's long side, in face heights


@dataclass
class _Trace:
    """What is known of one id."""

    box: np.ndarray
    seen_s: float
    place: np.ndarray  # a box that the person has stayed near since `placed_s`
    placed_s: float
    born_s: float
    clothes: np.ndarray | None = None
    is_leaving: bool = False  # last seen at the side of the picture, where the next to come is someone else

    def note(self, box: np.ndarray, time_s: float, clothes: np.ndarray | None) -> None:
        self.box, self.seen_s = box, time_s
        if ious(self.place[None], box[None]).item() < _SAME_PLACE:
            self.place, self.placed_s = box, time_s
        if clothes is not None:
            self.clothes = clothes if self.clothes is None else self.clothes + 0.2 * (clothes - self.clothes)

    def unlikeness(self, clothes: np.ndarray | None) -> float | None:
        return None if clothes is None or self.clothes is None else float(np.abs(clothes - self.clothes).mean())

    def is_young(self, time_s: float) -> bool:
        return time_s - self.born_s < _YOUNG_S

    def is_doubtful(self, clothes: np.ndarray | None, time_s: float) -> bool:
        unlike = self.unlikeness(clothes)
        return unlike is not None and (unlike > _OTHER_CLOTHES or self.is_young(time_s))

    def strangeness(self, box: np.ndarray, time_s: float, clothes: np.ndarray | None, lost_s: float) -> float:
        """Below 1 if a newly found person could be this one."""
        gap_s, height = time_s - self.seen_s, self.box[3] - self.box[1]
        unlike = self.unlikeness(clothes)
        if unlike is not None and unlike > _SAME_CLOTHES:
            return math.inf
        overlap = ious(self.box[None], box[None]).item()
        if overlap > _SAME_PLACE and self.seen_s - self.placed_s >= min(gap_s, lost_s):
            return math.hypot(1 - overlap, 2 * (unlike or 0) / _SAME_CLOTHES) / 2
        if (
            unlike is None
            or gap_s > (_COAST_S if self.is_leaving else lost_s)
            or not 0.7 < (box[3] - box[1]) / height < 1.4
        ):
            return math.inf
        distance = math.dist((box[:2] + box[2:]) / 2, (self.box[:2] + self.box[2:]) / 2)
        return math.hypot(distance / height / (0.5 + _MOST_SPEED * gap_s), unlike / _SAME_CLOTHES)


class Identities:
    """ByteTrack follows the boxes. Where it starts a new track, a followed face or a recent trace may claim it."""

    def __init__(self, lost_s: float, seat_s: float) -> None:
        self._lost_s, self._seat_s = lost_s, seat_s
        self._fresh = count(1)
        self._shot: int | None = None

    def _begin_shot(self, shot: int, time_s: float) -> None:
        self._shot, self._origin_s, self._previous_s = shot, time_s, time_s
        # Below update=1, the library's filter lags behind a walker.
        self._tracker = ByteTrack(high_conf=0.5, iou=0.2, update=1.0, lifespan_ns=round(_COAST_S * 1e9))
        self._ids: TrackMemory[int] = TrackMemory(max(self._lost_s, self._seat_s))  # by track or face trail
        self._traces: dict[int, _Trace] = {}

    def numbered(self, figures: Sequence[Figure], frame: Frame, shot: int) -> list[Figure]:
        """With their ids, in any kind of frame. Only a video's whole frames are tracked."""
        if frame.time_s is None or (frame.is_face_crop and len(figures) > 1):
            return [replace(figure, id=number) for number, figure in enumerate(figures, 1)]
        if frame.is_face_crop:  # one face to a shot, whatever the crop's size
            return [replace(figure, id=shot + 1) for figure in figures]
        tracked = self.assign(figures, frame, frame.time_s, shot)
        return tracked if frame.boxes is not None else sorted(tracked, key=lambda figure: figure.id)

    def assign(self, figures: Sequence[Figure], frame: Frame, time_s: float, shot: int) -> list[Figure]:
        if shot != self._shot:
            self._begin_shot(shot, time_s)
        # A face moves by more of its own width than a body does, so it is tracked with a margin.
        boxes = np.reshape([one.box if one.has_body else grown(one.box, 0.5) for one in figures], (-1, 4))
        tracks = self._tracks(boxes, time_s)
        clothes = [_clothes(frame, one.box) if one.has_body else None for one in figures]
        alone = intersections(boxes, boxes).sum(1) < 1.15 * areas(boxes)
        known = self._known_ids(figures, tracks, time_s)
        # A crossing can swap tracks or start a false one, which shows in the clothes once the two have parted.
        doubted = [
            clear and number in self._traces and self._traces[number].is_doubtful(worn, time_s)
            for number, worn, clear in zip(known, clothes, alone, strict=True)
        ]
        ids = [0 if doubt else number for number, doubt in zip(known, doubted, strict=True)]
        self._bridge(ids, boxes, clothes, time_s)
        ids = [number or (0 if first in ids else first) for number, first in zip(ids, known, strict=True)]
        for index, figure in enumerate(figures):
            number = ids[index] = ids[index] or next(self._fresh)
            for mark in filter(None, (tracks[index], figure.face and figure.face.trail)):
                self._ids.put(mark, time_s, number)
            trace = self._traces.setdefault(
                number, _Trace(boxes[index], time_s, boxes[index], time_s, time_s, clothes[index])
            )
            trace.note(boxes[index], time_s, clothes[index] if alone[index] else None)
            left, top, right, bottom = figure.box.tolist()
            trace.is_leaving = min(left, frame.width - right) < 0.05 * (bottom - top)
        self._traces = {number: trace for number, trace in self._traces.items() if self._is_kept(trace, time_s)}
        self._previous_s = time_s
        return [replace(figure, id=number) for figure, number in zip(figures, ids, strict=True)]

    def _tracks(self, boxes: np.ndarray, time_s: float) -> list[str | None]:
        scores, classes = np.ones(len(boxes), np.float32), np.zeros(len(boxes), np.uintp)
        tracks = self._tracker.update(boxes.astype(np.float32), scores, classes, round((time_s - self._origin_s) * 1e9))
        return [track.uuid if track else None for track in tracks]

    def _known_ids(self, figures: Sequence[Figure], tracks: Sequence[str | None], time_s: float) -> list[int]:
        """By track, and failing that by face; 0 where neither is known."""
        ids = [0] * len(figures)
        for marks in (tracks, [figure.face and figure.face.trail for figure in figures]):
            for index, mark in enumerate(marks):
                if not ids[index] and mark and (known := self._ids.get(mark, time_s)) and known not in ids:
                    ids[index] = known
        return ids

    def _bridge(self, ids: list[int], boxes: np.ndarray, clothes: Sequence[np.ndarray | None], time_s: float) -> None:
        # The time between two analysed frames is no gap in anyone's track.
        pairs = [
            (
                trace.strangeness(boxes[index], max(self._previous_s, time_s - 0.5), clothes[index], self._lost_s),
                index,
                n,
            )
            for index in range(len(ids))
            if not ids[index]
            for n, trace in self._traces.items()
            if n not in ids
        ]
        # Someone seen before has the first claim; a young id may be that same person's.
        for strangeness, index, number in sorted(
            pairs, key=lambda pair: (self._traces[pair[2]].is_young(time_s), pair)
        ):
            if strangeness < 1 and not ids[index] and number not in ids:
                ids[index] = number

    def _is_kept(self, trace: _Trace, time_s: float) -> bool:
        # A place is kept for as long as its person had stayed there.
        return time_s - trace.seen_s <= max(self._lost_s, min(self._seat_s, trace.seen_s - trace.placed_s))


def _clothes(frame: Frame, box: np.ndarray) -> np.ndarray:
    """Mean colours of four bands down the middle of the box, below the head."""
    left, top, right, bottom = box.tolist()
    width, height = right - left, bottom - top
    middle = np.array([left + 0.3 * width, top + 0.2 * height, right - 0.3 * width, top + 0.8 * height])
    sampled = cv2.resize(frame.image[pixel_slices(middle, frame.width, frame.height)], (8, 16))
    return cv2.resize(sampled, (1, 4), interpolation=cv2.INTER_AREA).astype(np.float32)


class PeopleOptions(Options):
    lost_s: float = Field(default=3.0, gt=0, description="How long a moving person may be hidden and keep their id.")
    seat_s: float = Field(default=60, ge=0, description="The same for someone who had stayed in one place.")


class People(Provider):
    Options = PeopleOptions
    options: PeopleOptions
    needs = ("shot", "faces")
    uses = ("bodies",)
    gives = ("people",)
    per = "frame"

    def new_memory(self) -> Identities:
        return Identities(self.options.lost_s, self.options.seat_s)

    def provide(self, batch: Batch, memory: Identities) -> dict[str, list[list[Figure]]]:
        people = []
        for position, frame in enumerate(batch.frames):
            bodies = batch.cues["bodies"][position][:, :4] if "bodies" in batch.cues else np.zeros((0, 4))
            faces = batch.cues["faces"][position]
            # In a photo without bodies, a doubtful face is more likely food or an animal.
            if frame.time_s is None and "bodies" in batch.cues and not len(bodies):
                faces = [face for face in faces if face.score >= SURE]
            people.append(memory.numbered(_figures(frame, faces, bodies), frame, batch.cues["shot"][position]))
        return {"people": people}


class FaceMesh(Provider):
    gives = ("face_mesh",)

    def provide(self, batch: Batch, memory: None) -> dict[str, list[Face | Absent]]:
        return {"face_mesh": [row.figure.face or Absent("no face found") for row in batch.rows]}


def _figures(frame: Frame, faces: Sequence[Face], bodies: np.ndarray) -> list[Figure]:
    """Given people in their order; found people from left to right."""
    boxes = bodies if frame.boxes is None else frame.boxes
    owned = match_faces(np.reshape([face.box for face in faces], (-1, 4)), boxes)
    figures = [Figure(0, box, faces[owned[index]] if index in owned else None) for index, box in enumerate(boxes)]
    if frame.boxes is not None:
        return figures
    bodiless = [face for index, face in enumerate(faces) if index not in owned.values()]
    figures += [Figure(0, face.box, face, has_body=False) for face in bodiless]
    return sorted(figures, key=lambda figure: figure.box[0] + figure.box[2])


def match_faces(faces: np.ndarray, bodies: np.ndarray) -> dict[int, int]:
    """For each body that has one, the index of its face: the one that sits best at the top of its box."""
    if not len(faces) or not len(bodies):
        return {}
    face, body = faces[:, None], bodies[None]
    face_height, body_size = face[..., 3] - face[..., 1], body[..., 2:] - body[..., :2]
    headroom = bodies - np.outer(bodies[:, 3] - bodies[:, 1], (0, 0.05, 0, 0))  # boxes often clip the head
    inside = intersections(faces, headroom) / np.minimum(areas(faces)[:, None], areas(bodies)[None])
    below_top = np.abs((face[..., 1] - body[..., 1]) / face_height - 0.3)
    off_centre = np.abs(face[..., 0] + face[..., 2] - body[..., 0] - body[..., 2]) / body_size[..., 0]
    proportion = body_size.max(-1) / face_height
    costs = np.log1p(below_top) + off_centre + 3 * (1 - inside) + np.maximum(np.log(proportion / 10), 0)
    possible = (inside >= _LEAST_INSIDE) & (proportion <= _MOST_FACES_PER_BODY) & (proportion > 0.5)
    owned: dict[int, int] = {}
    for face_index, body_index in np.argwhere(possible)[np.argsort(costs[possible], kind="stable")].tolist():
        if body_index not in owned and face_index not in owned.values():
            owned[body_index] = face_index
    return owned
