"""Pictures of people in video: a face that never changes while the rest of the picture lives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from emocore.geometry import intersections, pixel_slices
from emocore.plugin import Figure, Frame, TrackMemory, tick
from emocore_plugins.perception.looks import shrunk
from emocore_plugins.perception.traces import overlap

_STILL_S = 1.5
_LIVELY_S, _LIVELY_STEPS = 0.7, 2  # of that time; one jump, as when a tile appears, is no life
_STEP_S = 0.25
_FACE_CELLS, _TELLING_CELLS = 14, 10  # a blink changes only a few
_STIR, _LEAST_STIR = 0.2, 3.0  # of the face's contrast, and out of 255. The stillest sitters reach 0.3, and noise 0.15.
_STIRS_OF_LIFE = 8  # steps, where a shadow or a passer-by could be the cause
_PICTURE_CELLS = (64, 48)
_CELL_CHANGE, _LIVELY_SHARE = 6, 0.003
_OVER_NOISE = 6  # times the median change
_ADAPTING = 0.1  # a step; daylight drifts
_SAME_BODY = 0.5  # IoU


@dataclass
class _Watch:
    """On a face that has not yet shown life."""

    face_box: np.ndarray
    body_box: np.ndarray
    shot: int
    cells: np.ndarray
    since_s: float
    lively_s: float = 0.0
    lively_steps: int = 0
    is_picture: bool = False
    as_picture: np.ndarray | None = None  # its cells when it was last found to be one
    stirs: int = 0
    stirred_s: float = -math.inf

    def restart(self, cells: np.ndarray, time_s: float) -> None:
        self.cells, self.since_s, self.lively_s, self.lively_steps = cells, time_s, 0.0, 0


class Stills:
    """One stream's. Whoever has stirred is a person for good, so a tile that freezes keeps its person."""

    def __init__(self, keep_s: float) -> None:
        self._alive: TrackMemory[bool] = TrackMemory(keep_s)
        self._watches: TrackMemory[_Watch] = TrackMemory(keep_s)
        self._thumbnail: np.ndarray | None = None
        self._step_s = -math.inf

    def without_pictures(self, figures: Sequence[Figure], frame: Frame, time_s: float, shot: int) -> list[Figure]:
        watches = {one.id: watch for one in figures if (watch := self._watch(one, figures, frame, time_s, shot))}
        if not watches:
            self._thumbnail = None
            return list(figures)
        if self._thumbnail is None or tick(time_s, _STEP_S) != tick(self._step_s, _STEP_S):
            self._step(list(watches.values()), frame, time_s)
        kept = []
        for figure in figures:
            watch = watches.get(figure.id)
            if not (watch and watch.is_picture):
                kept.append(figure)
            elif figure.has_body and _is_passer_by(figure, watch):
                kept.append(replace(figure, face=None))
        return kept

    def _watch(self, one: Figure, everyone: Sequence[Figure], frame: Frame, time_s: float, shot: int) -> _Watch | None:
        if self._alive.get(one.id, time_s):
            self._alive.put(one.id, time_s, True)
            return None
        watch = self._watches.get(one.id, time_s)
        if one.face and (watch is None or watch.shot != shot):
            begun = _Watch(one.face.box, one.box, shot, _cells(frame, one.face.box), time_s)
            watch = replace(begun, is_picture=watch.is_picture, as_picture=watch.as_picture) if watch else begun
        if watch is None or watch.shot != shot:
            return None
        self._watches.put(one.id, time_s, watch)
        cells = _cells(frame, watch.face_box)
        if watch.as_picture is not None and not _has_stirred(watch.as_picture, cells):
            watch.cells, watch.is_picture = watch.as_picture, True
        elif _has_stirred(watch.cells, cells):
            watch.restart(cells, time_s)
            watch.is_picture = False
            if time_s - watch.stirred_s >= _STEP_S:
                watch.stirs, watch.stirred_s = watch.stirs + 1, time_s
            others = np.reshape([other.box for other in everyone if other is not one], (-1, 4))
            is_clear = watch.as_picture is None and not intersections(watch.face_box[None], others).any()
            if is_clear or watch.stirs >= _STIRS_OF_LIFE:
                self._alive.put(one.id, time_s, True)
                return None
        return watch

    def _step(self, watches: Sequence[_Watch], frame: Frame, time_s: float) -> None:
        thumbnail = cv2.cvtColor(shrunk(frame.image, *_PICTURE_CELLS), cv2.COLOR_RGB2GRAY).astype(np.float32)
        is_lively = self._thumbnail is not None and _is_lively(self._thumbnail, thumbnail)
        for watch in watches:
            if is_lively and watch.since_s <= self._step_s:
                watch.lively_s, watch.lively_steps = watch.lively_s + time_s - self._step_s, watch.lively_steps + 1
            has_lived = watch.lively_s >= _LIVELY_S and watch.lively_steps >= _LIVELY_STEPS
            if watch.is_picture or (has_lived and time_s - watch.since_s >= _STILL_S - 1e-6):
                watch.cells = watch.as_picture = watch.cells + _ADAPTING * (_cells(frame, watch.face_box) - watch.cells)
                watch.is_picture = True
        self._thumbnail, self._step_s = thumbnail, time_s


def _is_passer_by(figure: Figure, watch: _Watch) -> bool:
    """Whether a picture's face has been joined to a real body, which is then neither its own nor the face's size."""
    face_height = watch.face_box[3] - watch.face_box[1]
    return overlap(figure.box, watch.body_box) < _SAME_BODY and figure.box[3] - figure.box[1] > 4 * face_height


def _cells(frame: Frame, box: np.ndarray) -> np.ndarray:
    face = shrunk(frame.image[pixel_slices(box, frame.width, frame.height)], _FACE_CELLS, _FACE_CELLS, samples=4)
    grey = cv2.cvtColor(face, cv2.COLOR_RGB2GRAY).astype(np.float32).ravel()
    return grey - grey.mean()


def _has_stirred(earlier: np.ndarray, cells: np.ndarray) -> bool:
    """By more than a change of light or noise would make it."""
    before, now = (math.sqrt(float(one @ one) / len(one)) + 1e-3 for one in (earlier, cells))
    change = np.sort(np.abs(cells * (before / now) - earlier))[-_TELLING_CELLS:].mean()
    return bool(change > max(_STIR * before, _LEAST_STIR))


def _is_lively(earlier: np.ndarray, thumbnail: np.ndarray) -> bool:
    relit = np.minimum(earlier * ((thumbnail.mean() + 1) / (earlier.mean() + 1)), 255)
    changes = np.abs(thumbnail - relit)
    return bool((changes > max(_CELL_CHANGE, _OVER_NOISE * float(np.median(changes)))).mean() > _LIVELY_SHARE)
