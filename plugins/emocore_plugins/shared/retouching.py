"""Changes to a training photo that take away what a body reader should not rely on: the face and the backdrop."""

import cv2
import numpy as np

from emocore.geometry import grown, pixel_slices

_WAIST_UP = 1.3  # the height of such a box, in widths


def covered(image: np.ndarray, faces: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Hides the faces (N, 4) as people do: with a patch of black, grey or colour, or a strong blur."""
    image, kind, is_oval = image.copy(), rng.integers(5), rng.random() < 0.25
    margin = rng.uniform(0, 0.3)
    for box in faces:
        part = image[pixel_slices(grown(box, margin), image.shape[1], image.shape[0])]
        blurred = cv2.resize(cv2.resize(part, (3, 3), interpolation=cv2.INTER_AREA), part.shape[1::-1])
        fill = (0, 128, image.mean((0, 1)), rng.integers(256, size=3), blurred)[kind]
        down, across = (np.linspace(-1, 1, side) for side in part.shape[:2])
        inside = np.hypot(down[:, None], across) < (1.1 if is_oval else 2)
        part[:] = np.where(inside[..., None], fill, part)
    return image


def on_backdrop(image: np.ndarray, mask: np.ndarray, scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What `mask` marks, before the scene or a studio's white, dark or coloured wall. Some come out grey."""
    kind, size = rng.random(), image.shape[1::-1]
    if kind < 0.4:
        backdrop = cv2.resize(scene, size)
    else:
        colour = rng.uniform(190, 255) if kind < 0.65 else rng.uniform(0, 60) if kind < 0.8 else rng.uniform(60, 255, 3)
        backdrop = np.full_like(image, colour)
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.2)
    pasted = cv2.blendLinear(image, backdrop, alpha, 1 - alpha)
    return cv2.cvtColor(cv2.cvtColor(pasted, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) if rng.random() < 0.2 else pasted


def waist_up(boxes: np.ndarray) -> np.ndarray:
    """Frames standing people as a portrait does."""
    bottoms = np.minimum(boxes[:, 3], boxes[:, 1] + _WAIST_UP * (boxes[:, 2] - boxes[:, 0]))
    return np.column_stack([boxes[:, :3], bottoms])
