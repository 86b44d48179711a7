"""The `hands` cue: for each person, a list of hands, found from the wrists of the shared `pose` cue."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field

from emocore.cues import VISIBLE
from emocore.geometry import Region
from emocore.plugin import Absent, Batch, Options, Pose, Provider, Resources

SIDE = 224
ARMS = {"left": (15, 17, 19), "right": (16, 18, 20)}  # BlazePose's wrist, little finger and index finger
WRIST, MIDDLE_KNUCKLE = 0, 9


@dataclass(frozen=True)
class Hand:
    side: str
    points: np.ndarray  # (21, 3), in pixels


class HandOptions(Options):
    threshold: float = Field(default=0.7, gt=0, lt=1, description="How sure the network must be of a hand.")


class Hands(Provider):
    Options = HandOptions
    options: HandOptions
    needs = ("pose",)
    gives = ("hands",)

    def __init__(self, options: HandOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        resources.add_models(Path(__file__).with_name("models.yaml"))
        self._network = resources.tflite("hand-landmarks")

    def provide(self, batch: Batch, memory: None) -> dict[str, list[list[Hand] | Absent]]:
        paired = zip(batch.rows, batch.cues["pose"], strict=True)
        return {"hands": [self._hands(row.frame.image, pose) for row, pose in paired]}

    def _hands(self, image: np.ndarray, pose: Pose | Absent) -> list[Hand] | Absent:
        if isinstance(pose, Absent):
            return pose
        hands = []
        for side, (wrist, little, index) in ARMS.items():
            if pose.visibility[wrist] >= VISIBLE:
                knuckles = (pose.points[little, :2] + 2 * pose.points[index, :2]) / 3
                size = 5 * math.dist(knuckles, pose.points[wrist, :2])
                rough, _ = self._fit(image, _upright(pose.points[wrist, :2], knuckles, size))
                size = 2 * float(np.ptp(rough[:, :2], axis=0).max())
                points, presence = self._fit(image, _upright(rough[WRIST, :2], rough[MIDDLE_KNUCKLE, :2], size))
                if presence >= self.options.threshold:
                    hands.append(Hand(side, points))
        return hands or Absent("no hand in view")

    def _fit(self, image: np.ndarray, region: Region) -> tuple[np.ndarray, float]:
        points, presence, *_ = self._network(region.crop(image, SIDE)[None])
        return region.placed(points.reshape(21, 3), SIDE), presence.item()


def _upright(wrist: np.ndarray, knuckle: np.ndarray, size: float) -> Region:
    """A region about the knuckle, turned so that the fingers point up."""
    across, down = (knuckle - wrist).tolist()
    return Region(float(knuckle[0]), float(knuckle[1]), max(size, 8), math.atan2(across, -down))
