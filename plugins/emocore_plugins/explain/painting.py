"""Small pictures for records."""

import base64

import cv2
import numpy as np

from emocore.geometry import grown, pixel_slices
from emocore.results.record import Person
from emocore.results.skeleton import COCO_BONES

_SIDE = 160
_FAINT = 0.1  # in log-odds; a map that never reaches it stays pale rather than stretching noise


def data_url(image: np.ndarray, shape: tuple[int, ...] | None = None) -> str:
    """As a JPEG; `shape` restores the proportions of a picture that was squeezed into a square."""
    if shape:
        image = _fitted(image, shape)
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()


def highlighted(picture: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """In grey, glowing where the heat is positive."""
    strength = np.clip(heat / max(heat.max(), _FAINT), 0, 1)
    glow = cv2.applyColorMap((110 + 125 * strength).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    grey, opacity = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None], 0.7 * strength[..., None]
    return (0.8 * grey * (1 - opacity) + glow * opacity).astype(np.uint8)


def skeleton_picture(image: np.ndarray, person: Person) -> np.ndarray:
    rows, columns = pixel_slices(grown(np.array(person.box), 0.05), image.shape[1], image.shape[0])
    crop = image[rows, columns]
    canvas, scale = _fitted(crop, crop.shape) // 2, _SIDE / max(crop.shape[:2])
    joints = {
        index: (round((joint[0] - columns.start) * scale), round((joint[1] - rows.start) * scale))
        for index, joint in enumerate(person.skeleton or ())
        if joint
    }
    for first, second in COCO_BONES:
        if first in joints and second in joints:
            cv2.line(canvas, joints[first], joints[second], (64, 214, 214), 2, cv2.LINE_AA)
    for joint in joints.values():
        cv2.circle(canvas, joint, 2, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)
    return canvas


def _fitted(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    size = [max(round(side * _SIDE / max(shape[:2])), 1) for side in shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if len(image) > _SIDE else cv2.INTER_LINEAR)
