"""The values of the built-in cues. Coordinates are pixels of the upright picture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emocore.geometry import Region

# Where COCO's 17 keypoints are among BlazePose's 33.
COCO_JOINTS = (0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28)
VISIBLE = 0.5


@dataclass(frozen=True)
class Absent:
    """Stands in for a cue or evidence that could not be had."""

    reason: str


@dataclass(frozen=True)
class Face:
    """A face in a frame: its box in pixels, the detector's score, and its mesh where one fits."""

    box: np.ndarray  # (4,)
    score: float
    mesh: np.ndarray | None = None  # (468, 3) Face Mesh points; None where the mesh does not fit
    trail: int = 0  # the same while one face is followed from frame to frame


class _OnFirstUse:
    """A field that may be given as a function, which is called when the field is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: np.ndarray | Callable[[], np.ndarray | None] | None) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: object, owner: type | None = None) -> np.ndarray | None:
        if instance is None:
            return None  # the default
        if callable(value := vars(instance)[self._name]):
            value = vars(instance)[self._name] = value()
        return value


@dataclass(frozen=True)
class Pose:
    """A body's 33 BlazePose joints in the frame, and how visible each is from 0 to 1."""

    points: np.ndarray  # (33, 3) BlazePose joints
    visibility: np.ndarray  # (33,) from 0 to 1, and 0 outside the picture; trust a joint from VISIBLE up
    time_s: float | None = None  # when it was measured: in video, frames between two measurements share a pose
    silhouette: _OnFirstUse = _OnFirstUse()  # square uint8 body mask, 0 to 255, over `region`; or None
    region: Region | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"silhouette": self.silhouette}

    def mask(self, width: int, height: int) -> np.ndarray | None:
        """The body's pixels, as a boolean picture."""
        return self.mask_within(slice(0, height), slice(0, width))

    def mask_within(self, rows: slice, columns: slice) -> np.ndarray | None:
        """The same for a part of the picture, at the cost of that part."""
        if self.silhouette is None or self.region is None:
            return None
        size = columns.stop - columns.start, rows.stop - rows.start
        return self.region.within(rows, columns).paste(self.silhouette, *size) > 127


@dataclass(frozen=True)
class Sound:
    """A stretch of a sound track."""

    samples: np.ndarray  # float32, from -1 to 1: (N,) in the `sound` cue, and (N, channels) in a `Frame`
    rate: int  # samples a second
    time_s: float  # of the first sample, on the frames' clock

    @property
    def end_s(self) -> float:
        return self.time_s + len(self.samples) / self.rate


@dataclass(frozen=True)
class Figure:
    """One person found in one frame."""

    id: int
    box: np.ndarray  # (4,); the face's box where `has_body` is false
    face: Face | None = None
    has_body: bool = True
