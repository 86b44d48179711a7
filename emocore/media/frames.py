"""The one place where a file becomes frames."""

import stat
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

import numpy as np

from emocore.batch import Frame
from emocore.errors import InputError
from emocore.media import photos
from emocore.media.inputs import Input
from emocore.memory import tick

T = TypeVar("T")


def read_frames(entry: Input, fps: float | None = None) -> Generator[Frame, None, None]:
    """One frame for a photo; for a video, every frame, or the first of each 1/`fps` seconds."""
    _check_readable(entry)
    picture = photos.open_picture(entry.path, entry.source)
    if picture is not None:
        with picture:
            if photos.is_animation(picture, entry.source):
                yield from thinned(entry, photos.animation_frames(picture, entry.source), lambda rgb: rgb, fps)
            else:
                yield Frame(photos.upright_rgb(picture, entry.source), entry.source, boxes=entry.boxes)
        return
    from emocore.media.videos import Video  # a run on photos need not load FFmpeg

    with closing(Video.open(entry.path, entry.source)) as video:
        yield from thinned(entry, video.decode(), video.upright_rgb, fps)


def thinned(
    entry: Input, timed: Iterable[tuple[float, T]], to_rgb: Callable[[T], np.ndarray], fps: float | None
) -> Generator[Frame, None, None]:
    start_s = entry.resumed.replay_from_s if entry.resumed else 0.0
    for index, time_s, decoded in first_of_each(timed, fps):
        if time_s >= start_s:
            yield Frame(to_rgb(decoded), entry.source, index, round(time_s, 6), entry.boxes)


def first_of_each(timed: Iterable[tuple[float, T]], fps: float | None) -> Iterator[tuple[int, float, T]]:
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
