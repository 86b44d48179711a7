"""Runs under the Python that has mediapipe, without emocore: square RGB crops in, a line of JSON for each out."""

import base64
import json
import sys
from typing import Any

import numpy as np


def _points(found: Any) -> list[list[float]] | None:
    return [[point.x, point.y, point.z, point.visibility] for point in found.landmark] if found else None


def main(side: int) -> None:
    from mediapipe.python.solutions.holistic import Holistic

    graph = Holistic(static_image_mode=True, enable_segmentation=True)
    print("null", flush=True)
    while pixels := sys.stdin.buffer.read(side * side * 3):
        graph.reset()  # even for photos, it would aim at the face of the picture before
        found = graph.process(np.frombuffer(pixels, np.uint8).reshape(side, side, 3))
        mask = (255 * found.segmentation_mask).astype(np.uint8).tobytes() if found.pose_landmarks else b""
        answer = [_points(found.pose_landmarks), _points(found.face_landmarks), base64.b64encode(mask).decode()]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
