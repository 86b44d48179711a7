"""Cutting inputs into batches, decoded one step ahead of the analysis."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from emocore.batch import Frame
from emocore.errors import InputError
from emocore.media.frames import read_frames
from emocore.media.inputs import Input

T = TypeVar("T")
_PIXELS_PER_FRAME = 1_000_000  # a batch of larger frames holds fewer


@dataclass
class Portion:
    """Consecutive frames of the video that is input number `stream`, or photos, where `stream` is None."""

    stream: int | None
    frames: list[Frame] = field(default_factory=list)


def portions(inputs: Iterable[Input], fps: float | None, size: int) -> Generator[Portion | InputError, None, None]:
    """In the order of the inputs. An input's error comes after its good frames."""
    portion = Portion(None)
    for stream, item in _decoded(inputs, fps):
        if portion.frames and (stream != portion.stream or isinstance(item, InputError)):
            yield portion
            portion = Portion(None)
        if isinstance(item, InputError):
            yield item
            continue
        portion.stream = stream
        portion.frames.append(item)
        if sum(max(frame.width * frame.height / _PIXELS_PER_FRAME, 1) for frame in portion.frames) >= size:
            yield portion
            portion = Portion(None)
    if portion.frames:
        yield portion


def _decoded(inputs: Iterable[Input], fps: float | None) -> Iterator[tuple[int | None, Frame | InputError]]:
    for number, entry in enumerate(inputs):
        try:
            for frame in read_frames(entry, fps):
                yield (None if frame.time_s is None else number), frame
        except InputError as error:
            yield None, error


def read_ahead(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Make the next item in another thread while the caller works on this one."""
    with closing(items), ThreadPoolExecutor(1, "emocore-reader") as reader:
        upcoming = reader.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = reader.submit(next, items, None)
            yield item
