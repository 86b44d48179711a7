"""Keeping the pose of someone who has not moved, in place of measuring it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from emocore.geometry import grown, pixel_slices
from emocore.plugin import Absent, Pose, Row, TrackMemory
from emocore_plugins.perception.looks import shrunk
from emocore_plugins.perception.traces import overlap

_CELLS = 24  # across a person's box, and down it
_CELL_CHANGE, _MOST_CHANGED = 14, 3  # out of 255, and cells
_SAME_BOX = 0.9  # IoU
_RIGID = np.array([10, 1, 234, 454])  # the forehead, the nose and the ears, which speech does not move
_HEAD_MOVE = 0.05  # of the face's height


@dataclass
class _Measurement:
    """A person as they were when their pose was measured."""

    box: np.ndarray
    head: np.ndarray | None
    cells: np.ndarray
    poses: list[Pose | Absent] = field(default_factory=list)  # one, once it is measured

    def still_shows(self, row: Row) -> bool:
        """By the pixels; but by the mesh within a face, where they change with every word."""
        face, head = row.figure.face, _head(row)
        if overlap(self.box, row.figure.box) < _SAME_BOX or (head is None) != (self.head is None):
            return False
        changed = cv2.absdiff(self.cells, _cells(row, self.box)).max(2) > _CELL_CHANGE
        if face and head is not None:
            if np.abs(head - self.head).max() > _HEAD_MOVE * (face.box[3] - face.box[1]):
                return False
            rows, columns = _window(row, self.box)
            corner, size = (columns.start, rows.start), (columns.stop - columns.start, rows.stop - rows.start)
            changed[pixel_slices(((face.box.reshape(2, 2) - corner) * _CELLS / size).ravel(), _CELLS, _CELLS)] = False
        return int(np.count_nonzero(changed)) <= _MOST_CHANGED


class Resting:
    """One stream's. It goes by the pictures alone, so a file gives one answer at any batch size."""

    def __init__(self, longest_s: float) -> None:
        self._longest_s = longest_s
        self._last: TrackMemory[_Measurement] = TrackMemory(longest_s)

    def poses(self, rows: Sequence[Row], measure: Callable[[list[Row]], list[Pose | Absent]]) -> list[Pose | Absent]:
        """`measure` is called once, with those who may have moved."""
        moved, slots = [], []
        for row in rows:
            time_s, box = row.frame.time_s, row.figure.box
            last = self._last.get(row.figure.id, time_s)
            if last and last.still_shows(row):
                slots.append(last.poses)
                continue
            slots.append(slot := list[Pose | Absent]())
            moved.append((row, slot))
            if time_s is not None and self._longest_s:
                self._last.put(row.figure.id, time_s, _Measurement(box, _head(row), _cells(row, box), slot))
        for (_, slot), pose in zip(moved, measure([row for row, _ in moved]), strict=True):
            slot.append(pose)
        return [_at(slot[0], row.frame.time_s) for row, slot in zip(rows, slots, strict=True)]


def _at(pose: Pose | Absent, time_s: float | None) -> Pose | Absent:
    if isinstance(pose, Absent) or pose.time_s == time_s:
        return pose
    return Pose(pose.points, pose.visibility, time_s, lambda: pose.silhouette, pose.region)


def _head(row: Row) -> np.ndarray | None:
    face = row.figure.face
    return None if face is None or face.mesh is None else face.mesh.take(_RIGID, 0)[:, :2]


def _window(row: Row, box: np.ndarray) -> tuple[slice, slice]:
    return pixel_slices(grown(box, 0.1), row.frame.width, row.frame.height)


def _cells(row: Row, box: np.ndarray) -> np.ndarray:
    return shrunk(row.frame.image[_window(row, box)], _CELLS, _CELLS, samples=4)
