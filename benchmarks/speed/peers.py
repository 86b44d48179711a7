"""Times one peer, in the peer's own environment: `python peers.py PEER VIDEO_OR_FOLDER`. Prints JSON."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np


def pictures(path: Path) -> Iterator[np.ndarray]:
    if path.is_dir():
        yield from (cv2.imread(str(file)) for file in sorted(path.iterdir()))
        return
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield frame


def load(peer: str) -> Callable[[np.ndarray], object]:
    if peer == "holistic":
        from mediapipe.python.solutions.holistic import Holistic

        graph = Holistic()
        return lambda bgr: graph.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
    if peer == "deepface":
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from deepface import DeepFace

        return lambda bgr: DeepFace.analyze(bgr, ["emotion"], enforce_detection=False, silent=True)
    from fer.fer import FER

    return FER(mtcnn=peer == "fer-mtcnn").detect_emotions


if __name__ == "__main__":
    analyse, source = load(sys.argv[1]), Path(sys.argv[2])
    analyse(next(pictures(source)))
    started = time.perf_counter()
    frames = sum(1 for _ in map(analyse, pictures(source)))
    print(json.dumps({"rate": frames / (time.perf_counter() - started)}))
