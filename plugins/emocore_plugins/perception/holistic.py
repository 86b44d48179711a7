"""The `mediapipe` provider: Google's own Holistic graph on each person's crop."""

import threading
from typing import Any

import numpy as np

from emocore.errors import UsageError
from emocore.geometry import Region, clipped
from emocore.plugin import Absent, Batch, Face, Pose, Provider, Resources, Row
from emocore_plugins.shared.facemesh import mesh_box

_SIDE = 512
_MARGIN = 1.2


class Holistic(Provider):
    """Every frame is treated as a photo, so one graph serves all streams."""

    needs = ("bodies",)
    gives = ("pose", "face_mesh")

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        try:
            from mediapipe.python.solutions.holistic import Holistic as Graph
        except ImportError as error:
            advice = 'In your emocore checkout, run `pip install ".[mediapipe]"` (Python 3.11 or 3.12).'
            raise UsageError(f"The mediapipe provider needs mediapipe 0.10.14. {advice}") from error
        self._graph = Graph(static_image_mode=True, enable_segmentation=True)
        self._running = threading.Lock()

    def provide(self, batch: Batch, memory: None) -> dict[str, list[Any]]:
        found = [self._landmarks(row) for row in batch.rows]
        return {"pose": [pose for pose, _ in found], "face_mesh": [face for _, face in found]}

    def _landmarks(self, row: Row) -> tuple[Pose | Absent, Face | Absent]:
        frame, region = row.frame, Region.around(row.figure.box, _MARGIN)
        with self._running:
            self._graph.reset()  # even for photos, it would aim at the face of the picture before
            found = self._graph.process(region.crop(frame.image, _SIDE, antialias=True))
        pose: Pose | Absent = Absent("no pose found")
        face: Face | Absent = Absent("no face found")
        if found.pose_landmarks:
            points = _placed(found.pose_landmarks, region)
            inside = ((points[:, :2] >= 0) & (points[:, :2] <= (frame.width, frame.height))).all(1)
            visibility = np.array([point.visibility for point in found.pose_landmarks.landmark]) * inside
            pose = Pose(points, visibility, frame.time_s, (255 * found.segmentation_mask).astype(np.uint8), region)
        if found.face_landmarks:
            mesh = _placed(found.face_landmarks, region)
            face = Face(clipped(mesh_box(mesh), frame.width, frame.height), 1.0, mesh)
        return pose, face


def _placed(landmarks: Any, region: Region) -> np.ndarray:
    return region.placed(np.array([(point.x, point.y, point.z) for point in landmarks.landmark]) * _SIDE, _SIDE)
