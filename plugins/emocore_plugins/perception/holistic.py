"""The `mediapipe` provider: Google's own Holistic graph on each person's crop.

The last release that has the graph and reports no usage needs an older Python, so it runs in a process of its own.
"""

import base64
import json
import os
import shutil
import subprocess
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from emocore.errors import UsageError
from emocore.geometry import Region, clipped
from emocore.plugin import Absent, Batch, Face, Pose, Provider, Resources, Row
from emocore_plugins.shared.facemesh import mesh_box

_SIDE = 512
_MARGIN = 1.2
_VARIABLE = "EMOCORE_MEDIAPIPE_PYTHON"  # no option, since a model folder or a request must not choose a program to run
_ADVICE = f"Set {_VARIABLE} to a Python 3.11 or 3.12 that has mediapipe 0.10.14; see docs/perception.md."


class Holistic(Provider):
    """Every frame is treated as a photo, so one graph serves all streams."""

    needs = ("bodies",)
    gives = ("pose", "face_mesh")

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        if not (python := shutil.which(os.environ.get(_VARIABLE, ""))):
            raise UsageError(f"The mediapipe provider needs an environment of its own. {_ADVICE}")
        command = [python, "-I", str(Path(__file__).with_name("holistic_process.py")), str(_SIDE)]
        # In a session of its own, so that Ctrl-C leaves it to finish the frame.
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        weakref.finalize(self, self._process.communicate)
        self._running = threading.Lock()
        self._answer_to(b"")  # it answers once when it has started

    def provide(self, batch: Batch, memory: None) -> dict[str, list[Any]]:
        found = [self._landmarks(row) for row in batch.rows]
        return {"pose": [pose for pose, _ in found], "face_mesh": [face for _, face in found]}

    def _answer_to(self, pixels: bytes) -> Any:
        assert self._process.stdin and self._process.stdout
        with self._running:
            self._process.stdin.write(pixels)
            self._process.stdin.flush()
            if not (line := self._process.stdout.readline()):
                raise UsageError(f"The mediapipe provider's process ended. {_ADVICE}")
        return json.loads(line)

    def _landmarks(self, row: Row) -> tuple[Pose | Absent, Face | Absent]:
        frame, region = row.frame, Region.around(row.figure.box, _MARGIN)
        joints, face_points, mask = self._answer_to(region.crop(frame.image, _SIDE, antialias=True).tobytes())
        pose: Pose | Absent = Absent("no pose found")
        face: Face | Absent = Absent("no face found")
        if joints:
            points = _placed(joints, region)
            inside = ((points[:, :2] >= 0) & (points[:, :2] <= (frame.width, frame.height))).all(1)
            silhouette = np.frombuffer(base64.b64decode(mask), np.uint8).reshape(_SIDE, _SIDE)
            pose = Pose(points, np.array(joints)[:, 3] * inside, frame.time_s, silhouette, region)
        if face_points:
            mesh = _placed(face_points, region)
            face = Face(clipped(mesh_box(mesh), frame.width, frame.height), 1.0, mesh)
        return pose, face


def _placed(landmarks: list[list[float]], region: Region) -> np.ndarray:
    return region.placed(np.array(landmarks)[:, :3] * _SIDE, _SIDE)
