"""Ids for the people of one stream, from position and motion alone: no face is ever recognised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from edgefirst.tracker import ByteTrack

from emocore.geometry import grown, ious
from emocore.plugin import Figure, TrackMemory

_SAME_PLACE = 0.3
_SETTLED_AFTER_S = 2.0


@dataclass(frozen=True)
class _Place:
    box: np.ndarray
    since_s: float
    seen_s: float


class Identities:
    """ByteTrack, with two bridges over its gaps: a face that is still followed, and a place that someone kept."""

    def __init__(self, lost_s: float, seat_s: float) -> None:
        self._lost_s, self._seat_s = lost_s, seat_s
        self._fresh = count(1)
        self._shot: int | None = None

    def _begin_shot(self, shot: int, time_s: float) -> None:
        self._shot, self._origin_s = shot, time_s
        self._tracker = ByteTrack(high_conf=0.5, iou=0.2, lifespan_ns=round(self._lost_s * 1e9))
        self._ids: TrackMemory[int] = TrackMemory(max(self._lost_s, self._seat_s))  # by track or face trail
        self._places: dict[int, _Place] = {}

    def assign(self, figures: Sequence[Figure], time_s: float, shot: int) -> list[Figure]:
        if shot != self._shot:
            self._begin_shot(shot, time_s)
        # A face moves by more of its own width than a body does, so it is tracked with a margin.
        boxes = np.reshape([one.box if one.has_body else grown(one.box, 0.5) for one in figures], (-1, 4))
        tracks = self._tracker.update(
            boxes.astype(np.float32),
            np.ones(len(boxes), np.float32),
            np.zeros(len(boxes), np.uintp),
            round((time_s - self._origin_s) * 1e9),
        )
        keys = [track.uuid if track else None for track in tracks]
        ids: list[int | None] = []
        for key in keys:
            known = self._ids.get(key, time_s) if key else None
            ids.append(None if known in ids else known)
        identified = []
        for index, (figure, box, key) in enumerate(zip(figures, boxes, keys, strict=True)):
            ids[index] = number = ids[index] or self._bridged(figure, box, time_s, ids) or next(self._fresh)
            for mark in filter(None, (key, figure.face and figure.face.trail)):
                self._ids.put(mark, time_s, number)
            self._note_place(number, box, time_s)
            identified.append(replace(figure, id=number))
        self._places = {number: place for number, place in self._places.items() if self._is_kept(place, time_s)}
        return identified

    def _bridged(self, figure: Figure, box: np.ndarray, time_s: float, taken: Sequence[int | None]) -> int | None:
        by_face = self._ids.get(figure.face.trail, time_s) if figure.face else None
        if by_face and by_face not in taken:
            return by_face
        vacant = {
            number: ious(place.box[None], box[None]).item()
            for number, place in self._places.items()
            if number not in taken and place.seen_s - place.since_s >= _SETTLED_AFTER_S
        }
        return max((number for number in vacant if vacant[number] > _SAME_PLACE), key=vacant.__getitem__, default=None)

    def _note_place(self, number: int, box: np.ndarray, time_s: float) -> None:
        place = self._places.get(number)
        stayed = place is not None and ious(place.box[None], box[None]).item() > _SAME_PLACE
        self._places[number] = replace(place, seen_s=time_s) if place and stayed else _Place(box, time_s, time_s)

    def _is_kept(self, place: _Place, time_s: float) -> bool:
        # A place is kept for as long as its person had stayed there.
        return time_s - place.seen_s <= min(self._seat_s, max(self._lost_s, place.seen_s - place.since_s))
