"""The astronaut's photo, made to blink, glance and talk."""

import cv2
import numpy as np
import skimage.data

FACE = np.ascontiguousarray(skimage.data.astronaut()[20:244, 114:338])
EYES, MOUTH = ((90, 81), (133, 84)), (110, 127)
_Y, _X = np.mgrid[:224, :224].astype(np.float32)


def _near(centre, across, down):
    return np.exp(-(((_X - centre[0]) / across) ** 2) - ((_Y - centre[1]) / down) ** 2).astype(np.float32)


def eyes_shut():
    image = FACE.copy()
    for x, y in EYES:
        cv2.ellipse(image, (x, y), (12, 6), 3, 0, 360, FACE[y + 13, x].tolist(), cv2.FILLED, cv2.LINE_AA)
        cv2.ellipse(image, (x, y), (10, 3), 3, 0, 180, (70, 45, 35), 1, cv2.LINE_AA)
    return image


def glancing(pixels):
    return cv2.remap(FACE, _X - float(pixels) * sum(_near(eye, 7, 5) for eye in EYES), _Y, cv2.INTER_LINEAR)


def jaw_dropped(pixels):
    """A dark gap opens under the teeth."""
    line = MOUTH[1] + 4 - ((_X - MOUTH[0]) / 8) ** 2
    drop = np.float32(pixels) * _near((MOUTH[0], MOUTH[1] + 10), 22, 40)
    lowered = cv2.remap(FACE, _X, _Y - drop * (line < _Y), cv2.INTER_LINEAR)
    gap = (np.clip(_Y - line, 0, 1) * np.clip(line + drop - 1 - _Y, 0, 1))[..., None]
    return (lowered * (1 - gap) + gap * (50, 20, 20)).astype(np.uint8)


def talking(times_s, from_s, to_s):
    """Four syllables a second."""
    return [jaw_dropped(6 * np.sin(4 * np.pi * (t - from_s)) ** 2 if from_s <= t < to_s else 0) for t in times_s]


def masked():
    image = FACE.copy()
    corners = np.array([(66, 100), (110, 94), (156, 104), (146, 146), (108, 164), (74, 142)])
    return cv2.fillPoly(image, [corners], (150, 195, 225), cv2.LINE_AA)
