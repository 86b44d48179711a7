"""When a face is too poor to read, whatever reads it."""

import math
from dataclasses import replace

import numpy as np
from pydantic import Field

from emocore.plugin import Absent, Face, Frame, Options
from emocore_plugins.shared.head import Head

_LEAST_IN_PICTURE = 0.7
LEAST_CONTRAST = 2.0  # grey levels
BLANK = Absent("no face to see: the picture is blank")
TURNED_AWAY = Absent("face turned away")
NO_MESH = Absent("face turned away, hidden or blurred")


class ReadabilityOptions(Options):
    least_size: float = Field(default=20, ge=0, description="Long side of the smallest face to read, in pixels.")
    most_turn: float = Field(default=60, ge=0, le=90, description="Largest yaw or pitch to read, in degrees.")


def head_pose(head: Head, pose_curves: np.ndarray | None) -> dict[str, float]:
    """In degrees. The mesh understates large turns, and `pose_curves` are polynomials that correct yaw and pitch."""
    if pose_curves is None:
        return head.degrees()
    yaw, pitch = np.polyval(pose_curves.T, np.array([head.yaw, head.pitch])).clip(-math.pi / 2, math.pi / 2).tolist()
    return replace(head, yaw=yaw, pitch=pitch).degrees()


def readable_head(
    frame: Frame, face: Face, options: ReadabilityOptions, pose_curves: np.ndarray | None = None
) -> Head | Absent | None:
    """The head, or why the face cannot be read. None for a cut-out face that the mesh does not fit."""
    if (face.box[2:] - face.box[:2]).max() < options.least_size:
        return Absent("face too small")
    if face.mesh is None:
        return None if frame.is_face_crop else NO_MESH
    head, x, y = Head.of(face.mesh), face.mesh[:, 0], face.mesh[:, 1]
    pose = head_pose(head, pose_curves)
    if max(abs(pose["yaw"]), abs(pose["pitch"])) > options.most_turn:
        return TURNED_AWAY
    in_picture = (x >= 0) & (x <= frame.width) & (y >= 0) & (y <= frame.height)
    if in_picture.mean() < _LEAST_IN_PICTURE and not frame.is_face_crop:
        return Absent("face cut off by the edge of the picture")
    return head
