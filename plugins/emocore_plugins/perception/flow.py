"""Carrying boxes from one frame to the next by optical flow."""

import cv2
import numpy as np

_LONG_SIDE = 480
# Points on the head and trunk, as fractions of the box: limbs swing, and the corners are background.
_POINTS = np.array([(x, y) for x in (0.35, 0.45, 0.55, 0.65) for y in (0.12, 0.24, 0.36, 0.48, 0.6)])
_LEAST_FOLLOWED = 5
_MOST_ERROR = 25  # mean grey difference between a patch and its match


class GreyFrame:
    """A small grey copy of a frame."""

    def __init__(self, image: np.ndarray) -> None:
        self.scale = min(1.0, _LONG_SIDE / max(image.shape[:2]))
        size = [max(round(side * self.scale), 1) for side in image.shape[1::-1]]
        self.pixels = cv2.cvtColor(cv2.resize(image, size), cv2.COLOR_RGB2GRAY)

    def shifts(self, earlier: "GreyFrame", boxes: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """(N, 2): how far the content of each box has moved since `earlier`; as `expected` where it is hidden."""
        shifts = expected.copy()
        if not len(boxes):
            return shifts
        points = boxes[:, None, :2] + _POINTS * (boxes[:, None, 2:4] - boxes[:, None, :2])
        starts, guesses = (
            (one * self.scale).reshape(-1, 1, 2).astype(np.float32) for one in (points, points + expected[:, None])
        )
        ends, found, errors = cv2.calcOpticalFlowPyrLK(
            earlier.pixels, self.pixels, starts, guesses, winSize=(9, 9), maxLevel=2, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        moves = (ends - starts).reshape(points.shape) / self.scale
        matched = (found.astype(bool) & (errors < _MOST_ERROR)).reshape(len(boxes), -1)
        for index, followed in enumerate(matched & ~_covered(points, boxes)):
            if followed.sum() >= _LEAST_FOLLOWED:
                shifts[index] = np.median(moves[index, followed], axis=0)
        return shifts

    def change_outside(self, earlier: "GreyFrame", boxes: np.ndarray) -> float:
        """The share of the picture that has changed away from the boxes."""
        changed = cv2.absdiff(self.pixels, earlier.pixels) > 30
        for left, top, right, bottom in np.maximum(boxes[:, :4] * self.scale, 0).astype(int).tolist():
            changed[top : bottom + 1, left : right + 1] = False
        return float(changed.mean())


def _covered(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Which of each box's points lie in the box of someone nearer, whose feet are lower in the picture."""
    within = ((points[:, :, None] > boxes[:, :2]) & (points[:, :, None] < boxes[:, 2:4])).all(-1)
    return np.asarray((within & (boxes[:, 3] > boxes[:, 3, None, None])).any(-1))
