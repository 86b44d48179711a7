"""Frames, from a file or from a caller's arrays."""

import math
import stat
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emocore.cues import Sound
from emocore.errors import InputError
from emocore.media import photos
from emocore.media.inputs import Input
from emocore.media.photos import as_rgb
from emocore.media.sound import joined

MOST_PEOPLE = 2000  # in one frame
MOST_JOINED = 4000  # passed-over frames whose sound goes to the next one


@dataclass(frozen=True)
class Frame:
    """One upright RGB picture, with its source and time. `time_s` is None for a photo."""

    image: np.ndarray  # (H, W, 3) RGB uint8, upright; never write to it
    source: str
    index: int = 0
    time_s: float | None = None  # None for a photo
    boxes: np.ndarray | None = None  # (N, 4) people given by the caller, in place of detection
    is_face_crop: bool = False
    cues: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # the caller's own row cues, one value per box
    is_damaged: bool = False  # it lies between a lost packet and the next key frame
    # As recorded, from the end of the frame before to the end of this one. None where no sound track is read.
    sound: Sound | None = None
    names: Sequence[str | None] = ()  # of the boxes' people, where the user gave any

    @property
    def width(self) -> int:
        return int(self.image.shape[1])

    @property
    def height(self) -> int:
        return int(self.image.shape[0])


def read_frames(entry: Input, fps: float | None = None) -> Generator[Frame]:
    """One frame for a photo; for a video, every frame, or the first of each 1/`fps` seconds."""
    _check_readable(entry)
    picture = photos.open_picture(entry.path, entry.source)
    if picture is not None:
        with picture:
            photos.check_size(entry.source, *picture.size, entry.most_pixels)
            if photos.is_animation(picture, entry.source):
                timed = photos.animation_frames(picture, entry.source, entry.most_pixels)
                yield from thinned(entry, timed, lambda rgb: rgb, fps)
            else:
                yield Frame(
                    photos.upright_rgb(picture, entry.source), entry.source, boxes=entry.boxes, names=entry.names
                )
        return
    from emocore.media.videos import Video  # a run on photos need not load FFmpeg

    with closing(Video.open(entry.path, entry.source, entry.most_pixels, entry.with_sound)) as video:
        yield from thinned(
            entry, video.decode(), video.upright_rgb, fps, lambda one: one.is_damaged, lambda one: one.sound
        )


def thinned[T](
    entry: Input,
    timed: Iterable[tuple[float, T]],
    to_rgb: Callable[[T], np.ndarray],
    fps: float | None,
    is_damaged: Callable[[T], bool] = lambda _: False,
    sound_in: Callable[[T], Sound | None] = lambda _: None,
) -> Generator[Frame]:
    stretches: deque[Sound] = deque(maxlen=MOST_JOINED)

    def listening() -> Iterator[tuple[float, T]]:
        for time_s, decoded in timed:
            stretches.extend(filter(None, [sound_in(decoded)]))
            yield time_s, decoded

    earlier = entry.resumed
    for index, time_s, decoded in first_of_each(listening(), fps):
        if not earlier or time_s >= earlier.replay_from_s or index in earlier.people:
            frame = Frame(to_rgb(decoded), entry.source, index, round(time_s, 6), entry.boxes, names=entry.names)
            yield replace(frame, is_damaged=is_damaged(decoded), sound=joined(stretches))
        stretches.clear()


def first_of_each[T](timed: Iterable[tuple[float, T]], fps: float | None) -> Iterator[tuple[int, float, T]]:
    """The first item of each 1/`fps` seconds, with its place among all and its time."""
    last_cell = None
    for index, (time_s, item) in enumerate(timed):
        # Half a millisecond forgives containers that round their timestamps.
        cell = tick(time_s + 5e-4, 1 / fps) if fps else index
        if cell != last_cell:
            last_cell = cell
            yield index, time_s, item


def _check_readable(entry: Input) -> None:
    if entry.problem or entry.address:
        raise InputError(entry.source, entry.problem or "it is a camera or a URL. Use `pipeline.stream(...)`.")
    try:
        status = entry.path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(entry.source, "it is not a regular file. Name a photo or a video.")
        entry.path.open("rb").close()
    except FileNotFoundError as error:
        raise InputError(entry.source, "there is no such file. Check the path.") from error
    except OSError as error:
        raise InputError(entry.source, f"it cannot be read ({error.strerror}).") from error
    if not status.st_size:
        raise InputError(entry.source, "the file is empty. Copy or export it again.")


def tick(time_s: float, period_s: float) -> float:
    """The cell of a time grid that `time_s` falls in. With a period of 0, each time is its own cell."""
    return math.floor(time_s / period_s + 1e-6) if period_s else time_s


def checked_boxes(frame: Frame) -> Frame:
    """For wherever a user's boxes first meet their picture."""
    boxes = [] if frame.boxes is None else frame.boxes.tolist()
    if len(boxes) > MOST_PEOPLE:
        raise InputError(frame.source, f"{len(boxes)} boxes are over the limit of {MOST_PEOPLE} people in a frame.")
    for left, top, right, bottom in boxes:
        if left >= frame.width or top >= frame.height or right <= 0 or bottom <= 0:
            box = f"{left:g}, {top:g}, {right:g}, {bottom:g}"
            raise InputError(frame.source, f"the box {box} lies outside the {frame.width}x{frame.height} picture.")
        if right <= 1 and bottom <= 1 < min(frame.width, frame.height):
            raise InputError(frame.source, "its boxes look like fractions of the picture. Give them in pixels.")
    return frame


def frame_of(
    image: object, source: str, boxes: ArrayLike | None = None, cues: Mapping[str, Sequence[Any]] | None = None
) -> Frame:
    corners = None if boxes is None else _corners(boxes, source)
    if "sound" in (cues or {}):
        raise InputError(source, "sound belongs to the frame, not to a box. Use `session.push(..., sound=...)`.")
    for name, values in (cues or {}).items():
        if corners is None or len(values) != len(corners):
            raise InputError(source, f"the cue '{name}' needs `boxes`, and one value for each of them.")
    return checked_boxes(Frame(as_rgb(image, source), source, boxes=corners, cues=cues or {}))


def _corners(boxes: ArrayLike, source: str) -> np.ndarray:
    problem = InputError(source, "boxes must be rows of x1, y1, x2, y2 in pixels, with x2 > x1 and y2 > y1.")
    try:
        corners = np.array(boxes, np.float64)
    except (TypeError, ValueError) as error:
        raise problem from error
    if corners.size and (corners.ndim > 2 or corners.shape[-1:] != (4,)):
        raise problem
    corners = corners.reshape(-1, 4)
    if not (np.isfinite(corners).all() and (corners[:, 2:] > corners[:, :2]).all()):
        raise problem
    return corners
