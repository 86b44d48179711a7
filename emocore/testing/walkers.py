"""People who walk, drawn as puppets with the head of the sample photo, well enough for a pose estimator to follow."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from emocore.cues import COCO_JOINTS, Pose
from emocore.geometry import Region
from emocore.media.frames import Frame
from emocore.media.inputs import SAMPLE_PHOTO

_NOSE, _SHOULDER, _ELBOW, _WRIST, _HIP, _KNEE, _ANKLE = 0, 5, 7, 9, 11, 13, 15  # COCO's left ones; the right follow
_RATE_HZ, _FRAMES = 10, 18  # a little more than the longest window that a bundled modality waits for
_PIXELS_PER_METRE = 150
_WIDTH, _HEIGHT, _HIP_LEVEL = 720, 340, 180
_SAMPLE_HEAD, _HEAD_M = Region(224, 100, 176), 0.3
_WALL, _FLOOR, _SKIN, _SHOE, _TROUSERS = (200, 205, 210), (150, 145, 135), (225, 175, 145), (30, 25, 25), (50, 65, 110)


@dataclass(frozen=True)
class Walker:
    """A stick figure, as a function from time to pose. Angles are radians; `yaw` 0 is a profile."""

    strides_hz: float = 0.9
    swing: float = 0.3
    stride: float = 0.4
    speed: float = 1.2  # metres a second
    yaw: float = 0.3
    hidden: tuple[int, ...] | range = ()  # of BlazePose's joints

    def __call__(self, time_s: float) -> Pose:
        points, visibility = np.zeros((33, 3)), np.ones(33)
        points[COCO_JOINTS, :2] = 100 * self.seen(time_s) + 200
        visibility[list(self.hidden)] = 0.2
        return Pose(points, visibility, time_s)

    def joints(self, time_s: float) -> np.ndarray:
        """COCO's (17, 3) joints, in metres from the pelvis: forwards, down and sideways."""
        joints = np.zeros((17, 3))
        joints[:_SHOULDER] = (0.04, -0.85, 0)
        for side, sign in enumerate((1, -1)):
            phase = 2 * np.pi * self.strides_hz * time_s + side * np.pi
            arm, thigh = -self.swing * np.sin(phase), self.stride * (np.sin(phase) + 0.2)
            bend = self.stride * (0.3 + 2.2 * max(np.cos(phase + 0.5), 0) ** 2)
            own = joints[side:]
            own[_SHOULDER], own[_HIP] = (0.02, -0.62, 0.18 * sign), (0, 0, 0.1 * sign)
            own[_ELBOW] = own[_SHOULDER] + _limb(arm - 0.1, 0.32)
            own[_WRIST] = own[_ELBOW] + _limb(1.5 * arm + 0.35, 0.26)
            own[_KNEE] = own[_HIP] + _limb(thigh, 0.43)
            own[_ANKLE] = own[_KNEE] + _limb(thigh - bend, 0.42)
        return joints

    def seen(self, time_s: float) -> np.ndarray:
        """The (17, 2) joints as the camera sees them, in metres from where the pelvis started."""
        forwards, down, sideways = self.joints(time_s).T
        return np.column_stack(
            [(forwards + self.speed * time_s) * np.cos(self.yaw) + sideways * np.sin(self.yaw), down]
        )


def _limb(angle: float, length: float) -> np.ndarray:
    return length * np.array([np.sin(angle), np.cos(angle), 0])


def walking_clip() -> list[Frame]:
    """A brisk walker and a slow one, with their boxes."""
    head = _SAMPLE_HEAD.crop(np.asarray(Image.open(SAMPLE_PHOTO)), round(_HEAD_M * _PIXELS_PER_METRE), antialias=True)
    cast = [
        (Walker(1.0, 0.5, 0.45, 1.1, 0.6), 90, (190, 60, 50)),
        (Walker(0.7, 0.2, 0.38, 0.8, 0.6), 440, (50, 130, 80)),
    ]
    frames = []
    for index in range(_FRAMES):
        image, boxes, time_s = np.full((_HEIGHT, _WIDTH, 3), _WALL, np.uint8), [], index / _RATE_HZ
        image[2 * _HEIGHT // 3 :] = _FLOOR
        for walker, start, shirt in cast:
            points = _PIXELS_PER_METRE * walker.seen(time_s) + (start, _HIP_LEVEL)
            _draw(image, points, head, shirt)
            boxes.append([*points.min(0) - len(head) / 2, *points.max(0) + len(head) / 2])
        frames.append(Frame(image, "walkers", index, time_s, np.array(boxes)))
    return frames


def _draw(image: np.ndarray, points: np.ndarray, head: np.ndarray, shirt: tuple[int, int, int]) -> None:
    """From back to front. The far limbs are in shade, which tells them from the near ones."""

    def stroke(path: np.ndarray, metres: float, colour: tuple[int, int, int], light: float = 1) -> None:
        shaded, thickness = [light * part for part in colour], round(metres * _PIXELS_PER_METRE)
        cv2.polylines(image, [path.round().astype(np.int32)], False, shaded, thickness, cv2.LINE_AA)

    def arm(own: np.ndarray, light: float) -> None:
        stroke(np.array([own[_ELBOW], 1.3 * own[_WRIST] - 0.3 * own[_ELBOW]]), 0.07, _SKIN, light)
        stroke(own[[_SHOULDER, _ELBOW]], 0.1, shirt, 0.85 * light)

    arm(points, 0.8)
    for own, light in ((points, 0.7), (points[1:], 1)):
        stroke(own[[_HIP, _KNEE]], 0.17, _TROUSERS, light)
        stroke(own[[_KNEE, _ANKLE]], 0.12, _TROUSERS, light)
        stroke(own[_ANKLE] + _PIXELS_PER_METRE * np.array([(-0.02, 0.06), (0.13, 0.07)]), 0.07, _SHOE)
    stroke(np.array([points[_NOSE], points[_SHOULDER : _SHOULDER + 2].mean(0)]), 0.1, _SKIN, 0.9)
    trunk = points[[_SHOULDER, _SHOULDER + 1, _HIP + 1, _HIP, _SHOULDER]]
    trunk += (0, 0.03 * _PIXELS_PER_METRE) * np.array([[1], [1], [-3], [-3], [1]])
    cv2.fillConvexPoly(image, trunk.round().astype(np.int32), shirt)
    stroke(trunk, 0.14, shirt)
    arm(points[1:], 1)
    side = len(head)
    left, top = (points[_NOSE] - side / 2).round().astype(int)
    down, across = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    oval = np.hypot(across / 0.75, down) < 1
    image[top : top + side, left : left + side][oval] = head[oval]
