"""The `pose_window` cue: each track's last three seconds of poses, resampled to a grid by their timestamps."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from emocore.plugin import COCO_JOINTS, VISIBLE, Absent, Batch, Options, Pose, Provider, Row, TrackMemory, tick
from emocore_plugins.shared.skeleton import HIDDEN

PERIOD_S = 0.1
SLOTS = 30
_STALE_AFTER_S = 0.5


@dataclass(frozen=True)
class PoseWindow:
    """The first pose measured in each cell of the grid, oldest first. Frames without a new pose share a window."""

    times_s: np.ndarray  # (SLOTS,) when each was measured; NaN for a cell without a pose
    points: np.ndarray  # (SLOTS, 17, 2) COCO's keypoints in pixels
    visibility: np.ndarray  # (SLOTS, 17); 0 for a cell without a pose

    def extended(self, pose: Pose, time_s: float) -> PoseWindow:
        newest_s = self.times_s[-1]
        cells = SLOTS if np.isnan(newest_s) else min(int(tick(time_s, PERIOD_S) - tick(newest_s, PERIOD_S)), SLOTS)
        if cells <= 0:
            return self

        def shifted(old: np.ndarray, empty: np.ndarray, newest: np.ndarray | float) -> np.ndarray:
            return np.concatenate([old[cells:], empty[: cells - 1], [newest]])

        return PoseWindow(
            shifted(self.times_s, EMPTY.times_s, time_s),
            shifted(self.points, EMPTY.points, pose.points[COCO_JOINTS, :2]),
            shifted(self.visibility, EMPTY.visibility, pose.visibility[list(COCO_JOINTS)]),
        )


EMPTY = PoseWindow(np.full(SLOTS, np.nan), np.zeros((SLOTS, 17, 2)), np.zeros((SLOTS, 17)))


class WindowOptions(Options):
    hidden_joints: bool = Field(default=True, description="Count a joint that is placed, though hidden, as visible.")


class PoseWindows(Provider):
    Options = WindowOptions
    options: WindowOptions
    needs = ("pose",)
    gives = ("pose_window",)
    revision = 2
    former = {1: {"hidden_joints": False}}

    def new_memory(self) -> TrackMemory[PoseWindow]:
        return TrackMemory(SLOTS * PERIOD_S)

    def provide(self, batch: Batch, memory: TrackMemory[PoseWindow]) -> dict[str, list[PoseWindow | Absent]]:
        poses = zip(batch.rows, map(self._filled, batch.cues["pose"]), strict=True)
        return {"pose_window": [_window(row, pose, memory) for row, pose in poses]}

    def _filled(self, pose: Pose | Absent) -> Pose | Absent:
        """A walker's limbs hide each other in step, so leaving them out would bend every measurement of the swing."""
        if isinstance(pose, Absent) or not self.options.hidden_joints:
            return pose
        is_hidden = (pose.visibility >= HIDDEN * VISIBLE) & (pose.visibility < VISIBLE)
        return Pose(pose.points, np.where(is_hidden, VISIBLE, pose.visibility), pose.time_s)


def _window(row: Row, pose: Pose | Absent, memory: TrackMemory[PoseWindow]) -> PoseWindow | Absent:
    time_s = row.frame.time_s
    if time_s is None:
        return Absent("needs video")
    window = memory.get(row.figure.id, time_s) or EMPTY
    if isinstance(pose, Absent):
        return window if time_s - window.times_s[-1] <= _STALE_AFTER_S else pose
    window = window.extended(pose, time_s if pose.time_s is None else pose.time_s)
    memory.put(row.figure.id, time_s, window)
    return window
