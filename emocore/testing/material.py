"""The frames that components are checked on: the sample photo in a few guises, and the caller's own."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import numpy as np
from PIL import Image

from emocore.cues import Sound
from emocore.errors import InputError
from emocore.media.frames import Frame, frame_of, read_frames
from emocore.media.inputs import SAMPLE_PHOTO, Input

Clip = str | os.PathLike[str] | Iterable[Frame]

_SAMPLE_BOX = np.array([20.0, 12.0, 366.0, 512.0])


def sample_photos() -> list[Frame]:
    """Two people, and nobody."""
    one = np.asarray(Image.open(SAMPLE_PHOTO))
    mirrored = np.array([1024, 0, 1024, 0]) + _SAMPLE_BOX[[2, 1, 0, 3]] * (-1, 1, -1, 1)
    pair = Frame(np.hstack([one, one[:, ::-1] // 2]), "pair", boxes=np.array([_SAMPLE_BOX, mirrored]))
    return [pair, Frame(one[:200, 340:].copy(), "nobody", boxes=np.zeros((0, 4)))]


def sample_clip() -> list[Frame]:
    """One person who starts to hum and drifts to the right. No box is given, so a detector has to follow her."""
    one = np.asarray(Image.open(SAMPLE_PHOTO))
    hum = 0.2 * np.sin(2 * np.pi * 200 * np.arange(960, dtype=np.float32) / 16_000)[:, None]
    return [
        Frame(np.roll(one, 4 * at, 1), "clip", at, 0.06 * at, sound=Sound(hum * (at > 0), 16_000, 0.06 * at))
        for at in range(3)
    ]


def own_photo(photo: object) -> Frame:
    """From a path, an array, a PIL image or a `Frame`."""
    if isinstance(photo, str | os.PathLike):
        with closing(read_frames(Input.named(photo))) as frames:
            photo = next(frames)
    frame = _checked(photo) if isinstance(photo, Frame) else frame_of(photo, "own")
    if frame.time_s is not None:
        raise InputError(frame.source, "it is a video. Pass it in `clips`.")
    return frame


def own_clip(clip: Clip, fps: float | None) -> list[Frame]:
    """From a video's path, or from frames with their times."""
    frames = list(
        read_frames(replace(Input.named(clip), with_sound=True), fps) if isinstance(clip, str | os.PathLike) else clip
    )
    if not frames or not all(isinstance(frame, Frame) and frame.time_s is not None for frame in frames):
        raise InputError("clips", "each must be a video's path, or a list of `Frame`s that have a `time_s`.")
    return [_checked(frame) for frame in frames]


def _checked(frame: Frame) -> Frame:
    checked = frame_of(frame.image, frame.source, frame.boxes, frame.cues)
    return replace(frame, image=checked.image, boxes=checked.boxes)
