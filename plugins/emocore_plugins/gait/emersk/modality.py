"""The modality, and its `silhouettes` cue: each track's last 16 body masks, upright, centred and of one height."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from emocore.geometry import Region
from emocore.plugin import (
    Absent,
    Batch,
    NetworkInput,
    NetworkModality,
    Pose,
    Provider,
    Resources,
    Row,
    Sample,
    TrackMemory,
    tick,
)
from emocore_plugins.gait.modality import GaitModality
from emocore_plugins.gait.window import PERIOD_S

FRAMES, SIDE = 16, 64
_MOST_HELD = 5  # cells of the grid that one mask may fill


def centred(mask: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE), from a uint8 mask that runs from 0 to 255."""
    _, top, _, height = cv2.boundingRect((mask > 127).astype(np.uint8))
    moments = cv2.moments(mask)
    middle = moments["m10"] / max(moments["m00"], 1) + 0.5
    return Region(middle, top + height / 2, 1.05 * max(height, 1)).crop(mask, SIDE, antialias=True)


@dataclass(frozen=True)
class _Film:
    cell: float
    masks: np.ndarray  # (up to FRAMES, SIDE, SIDE)


class Silhouettes(Provider):
    """The value is (FRAMES, SIDE, SIDE) uint8, oldest first. Frames without a new pose share the array."""

    needs = ("pose",)
    gives = ("silhouettes",)

    def new_memory(self) -> TrackMemory[_Film]:
        return TrackMemory(_MOST_HELD * PERIOD_S)

    def provide(self, batch: Batch, memory: TrackMemory[_Film]) -> dict[str, list[np.ndarray | Absent]]:
        poses = zip(batch.rows, batch.cues["pose"], strict=True)
        return {"silhouettes": [_masks(row, pose, memory) for row, pose in poses]}


def _masks(row: Row, pose: Pose | Absent, memory: TrackMemory[_Film]) -> np.ndarray | Absent:
    if (time_s := row.frame.time_s) is None:
        return Absent("needs video")
    film, cell = memory.get(row.figure.id, time_s), tick(time_s, PERIOD_S)
    if isinstance(pose, Pose) and pose.silhouette is not None and pose.region and not (film and film.cell == cell):
        half = len(pose.silhouette) / 2
        upright = replace(pose.region, x=half, y=half, size=2 * half).paste(pose.silhouette, *pose.silhouette.shape)
        parts = [film.masks, *[film.masks[-1:]] * int(cell - film.cell - 1)] if film else []
        film = _Film(cell, np.concatenate([*parts, centred(upright)[None]])[-FRAMES:])
        memory.put(row.figure.id, time_s, film)
    if film is None:
        return pose if isinstance(pose, Absent) else Absent("no body mask")
    return film.masks if len(film.masks) == FRAMES else Absent("track too short")


class EmerskGait(NetworkModality):
    """It reads those whom the default architecture finds walking."""

    needs = ("pose_window", "silhouettes")
    weight = GaitModality.weight
    architecture = f"{__package__}.network:EmerskGaitNet"
    weights = "gait-emersk"
    inputs = (NetworkInput((FRAMES, SIDE, SIDE)),)

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        self._default = GaitModality(options, resources)

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        films = batch.cues["silhouettes"]
        shared = {id(film): film if isinstance(film, Absent) else (film,) for film in films}
        walks = self._default.predict(batch)
        return [walk if isinstance(walk, Absent) else shared[id(film)] for walk, film in zip(walks, films, strict=True)]
