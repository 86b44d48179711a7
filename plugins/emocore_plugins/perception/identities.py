"""Ids in video, decided for each person from place, motion and look. In doubt, someone gets a new one."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from edgefirst.tracker import ByteTrack

from emocore.geometry import areas, grown, intersections
from emocore.plugin import Figure, Frame, TrackMemory, tick
from emocore_plugins.perception.looks import APART
from emocore_plugins.perception.traces import COAST_S, Appearance, Trace

RETURN_S = 3600.0
_MOST_ABSENT = 64  # people whose look is kept after their place is given up
_RECLAIM_EVERY_S = 0.2
_FAINT = 0.5  # a score that keeps a face followed, even onto the place where it was, but finds no new one


class Identities:
    """ByteTrack follows the boxes, and a person's look can overrule it. An earlier trace may claim whoever is left."""

    def __init__(self, lost_s: float, seat_s: float, return_s: float = RETURN_S, *, is_wary: bool = False) -> None:
        """If `is_wary`, a faint face can carry on an id but not begin one, and is left out."""
        self._is_wary = is_wary
        self._lost_s, self._seat_s, self._return_s = lost_s, seat_s, return_s
        self._fresh = count(1)
        self._traces: dict[int, Trace] = {}
        self._given: dict[tuple[float, ...], list[int]] = {}  # the ids of the last frame's given boxes
        self._shot: int | None = None
        self._size = (0, 0)
        self._previous_s = self._cut_s = -math.inf

    def numbered(self, figures: Sequence[Figure], frame: Frame, shot: int) -> list[Figure]:
        """With their ids, in any kind of frame. Only video is tracked."""
        if frame.time_s is None or (frame.is_face_crop and len(figures) > 1):
            return [replace(figure, id=number) for number, figure in enumerate(figures, 1)]
        tracked = self.assign(figures, frame, frame.time_s, shot)
        return tracked if frame.boxes is not None else sorted(tracked, key=lambda figure: figure.id)

    def assign(self, figures: Sequence[Figure], frame: Frame, time_s: float, shot: int) -> list[Figure]:
        self._meet(frame, time_s, shot)
        # A face moves by more of its own width than a body does, so it is tracked with a margin.
        boxes = np.reshape([one.box if one.has_body else grown(one.box, 0.5) for one in figures], (-1, 4))
        alone = intersections(boxes, boxes).sum(1) < APART * areas(boxes) if len(boxes) > 1 else [True] * len(boxes)
        seen = [Appearance.of(one, frame, box, clear) for one, box, clear in zip(figures, boxes, alone, strict=True)]
        tracks = self._tracks(boxes, time_s)
        ids = self._decided(seen, tracks, time_s)
        self._given = {}
        for index, (one, track) in enumerate(zip(seen, tracks, strict=True)):
            if not ids[index]:
                if self._is_wary and _is_faint(one.figure):
                    continue
                ids[index] = next(self._fresh)
                self._traces[ids[index]] = Trace.begun(one, time_s)
            self._traces[ids[index]].note(one, time_s)
            for mark in filter(None, (track, _trail(one))):
                self._ids.put(mark, time_s, ids[index])
            if frame.boxes is not None:
                self._given.setdefault(tuple(one.box.tolist()), []).append(ids[index])
        if self._traces.keys() - set(ids):
            self._forget(time_s)
        self._previous_s = time_s
        return [replace(figure, id=number) for figure, number in zip(figures, ids, strict=True) if number]

    def _meet(self, frame: Frame, time_s: float, shot: int) -> None:
        """Motion tells nothing across a cut or a change of size."""
        size = frame.width, frame.height
        if shot != self._shot:
            self._ids: TrackMemory[int] = TrackMemory(max(self._lost_s, self._seat_s))  # by track or face trail
            self._cut_s = time_s
            for trace in self._traces.values():
                trace.is_cut_off = True
        if size != self._size:
            for trace in self._traces.values():
                trace.rescale(size[0] / self._size[0], size[1] / self._size[1])
        if (shot, size) != (self._shot, self._size):
            # Below update=1, the library's filter lags behind a walker.
            self._tracker = ByteTrack(high_conf=0.5, iou=0.2, update=1.0, lifespan_ns=round(COAST_S * 1e9))
            self._shot, self._size, self._origin_s = shot, size, time_s

    def _tracks(self, boxes: np.ndarray, time_s: float) -> list[str | None]:
        scores, classes = np.ones(len(boxes), np.float32), np.zeros(len(boxes), np.uintp)
        tracks = self._tracker.update(boxes.astype(np.float32), scores, classes, round((time_s - self._origin_s) * 1e9))
        return [track.uuid if track else None for track in tracks]

    def _decided(self, seen: Sequence[Appearance], tracks: Sequence[str | None], time_s: float) -> list[int]:
        """An earlier id for each, or 0."""
        fixed = [numbers.pop(0) if (numbers := self._given.get(tuple(one.box.tolist()))) else 0 for one in seen]
        known = self._followed(list(fixed), seen, tracks, time_s)
        free = [index for index, number in enumerate(fixed) if not number]
        for index in free:
            if known[index] and self._is_replaced(known[index], seen[index], time_s):
                self._traces[known[index]].is_cut_off = True
                known[index] = 0
        # A crossing can swap tracks or start a false one, which shows in the clothes once the two have parted.
        ids = list(known)
        for index in free:
            if ids[index] and seen[index].is_alone and self._traces[ids[index]].is_doubtful(seen[index], time_s):
                ids[index] = 0
        self._claim(ids, [at for at in free if not known[at] and seen[at].head], seen, time_s, self._doubt_of_return)
        self._claim(ids, free, seen, time_s, self._strangeness)
        ids = [number or (0 if first in ids else first) for number, first in zip(ids, known, strict=True)]
        self._claim(ids, [at for at in free if not seen[at].head], seen, time_s, self._doubt_after_cut)
        if tick(time_s, _RECLAIM_EVERY_S) != tick(max(self._previous_s, time_s - 1), _RECLAIM_EVERY_S):
            self._reclaim(ids, free, seen, time_s)
        return ids

    def _followed(
        self, ids: list[int], seen: Sequence[Appearance], tracks: Sequence[str | None], time_s: float
    ) -> list[int]:
        """Filled in by track, and failing that by face."""
        for marks in (tracks, list(map(_trail, seen))):
            for index, mark in enumerate(marks):
                known = self._ids.get(mark, time_s) if mark and not ids[index] else None
                if known in self._traces and known not in ids and not self._traces[known].is_cut_off:
                    ids[index] = known
        return ids

    def _is_replaced(self, number: int, one: Appearance, time_s: float) -> bool:
        # Where bodies overlap, a face may be given to the wrong one for a moment.
        if one.figure.has_body and not one.is_alone and self._ids.get(_trail(one), time_s) != number:
            return False
        return self._traces[number].rules_out(one, time_s, self._previous_s)

    def _claim(
        self,
        ids: list[int],
        places: Iterable[int],
        seen: Sequence[Appearance],
        time_s: float,
        doubt: Callable[[Trace, Appearance, float], float],
    ) -> None:
        """Give the ids that are not in use to those without one, wherever the doubt is below 1."""
        taken = set(ids)
        # Someone seen before has the first claim; a young id may be that same person's.
        pairs = [
            (trace.is_young(time_s), doubt(trace, seen[index], time_s), index, number)
            for index in places
            if not ids[index]
            for number, trace in self._traces.items()
            if number not in taken
        ]
        for *_, index, number in sorted(pair for pair in pairs if pair[1] < 1):
            if not ids[index] and number not in ids:
                ids[index] = number

    def _strangeness(self, trace: Trace, one: Appearance, time_s: float) -> float:
        if trace.is_cut_off or not self._keeps_place(trace, self._previous_s):
            return math.inf
        # The time between two analysed frames is no gap in anyone's track.
        strangeness = trace.strangeness(one, max(self._previous_s, time_s - 0.5), self._lost_s)
        return math.inf if strangeness >= 1 or trace.rules_out(one, time_s, self._previous_s) else strangeness

    def _doubt_of_return(self, trace: Trace, one: Appearance, time_s: float) -> float:
        # A call lays out its tiles anew at a cut, and when someone joins or leaves.
        may_have_moved = min(time_s - self._cut_s, self._previous_s - trace.seen_s) <= COAST_S
        return trace.doubt_of_return(one, time_s, self._previous_s, may_have_moved)

    def _doubt_after_cut(self, trace: Trace, one: Appearance, time_s: float) -> float:
        return self._doubt_of_return(trace, one, time_s) if trace.is_cut_off else math.inf

    def _reclaim(self, ids: list[int], places: Iterable[int], seen: Sequence[Appearance], time_s: float) -> None:
        """Someone who came back in an unknown pose has a new id, and gives it up on showing a known one."""
        for index in places:
            young = self._traces.get(ids[index])
            if young and young.is_young(time_s) and seen[index].head:
                doubts = [
                    (self._doubt_of_return(trace, seen[index], time_s), number)
                    for number, trace in self._traces.items()
                    if trace.seen_s < young.born_s and number not in ids
                ]
                doubt, number = min(doubts, default=(math.inf, 0))
                if doubt < 1:
                    del self._traces[ids[index]]
                    ids[index] = number

    def _keeps_place(self, trace: Trace, time_s: float) -> bool:
        # A place is kept for as long as its person had stayed there.
        return time_s - trace.seen_s <= max(self._lost_s, min(self._seat_s, trace.seen_s - trace.placed_s))

    def _forget(self, time_s: float) -> None:
        gone = {number: trace for number, trace in self._traces.items() if not self._keeps_place(trace, time_s)}
        known = [number for number, trace in gone.items() if trace.views and time_s - trace.seen_s <= self._return_s]
        if len(known) > _MOST_ABSENT:
            known = sorted(known, key=lambda number: gone[number].seen_s)[-_MOST_ABSENT:]
        for number in gone.keys() - set(known):
            del self._traces[number]


def _is_faint(figure: Figure) -> bool:
    return not figure.has_body and figure.face is not None and figure.face.mesh is None and figure.face.score < _FAINT


def _trail(one: Appearance) -> int:
    return one.figure.face.trail if one.figure.face else 0
