"""Cutting inputs into batches, decoded one step ahead of the analysis."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby

from emocore.core.batch import Batch
from emocore.errors import InputError
from emocore.media.frames import Frame, checked_boxes, read_frames
from emocore.media.inputs import Input
from emocore.pipeline.session import Session

_PIXELS_PER_FRAME = 1_000_000  # a batch of larger frames holds fewer


@dataclass
class Portion:
    """Consecutive frames of one stream, or photos, where `stream` is None."""

    stream: Stream | None
    frames: list[Frame] = field(default_factory=list)
    dropped: int | None = None  # live frames passed over before this one
    perceived: Batch | InputError | None = None


@dataclass(eq=False)
class Stream:
    """One reading of a video, camera or URL."""

    entry: Input
    session: Session | None = None
    abandoned: bool = False  # set by the analysis, when the rest of it is of no use


def portions(
    inputs: Iterable[Input],
    fps: float | None,
    size: int,
    before_live: Callable[[], object],
    head_start: Callable[[Portion], None] | None,
) -> Generator[Portion | InputError]:
    """In the order of the inputs. An input's error comes after its good frames.

    `head_start` is called on each portion of a file, while the caller works on the one before.
    """
    for is_live, entries in groupby(inputs, lambda entry: entry.address is not None):
        if is_live:
            before_live()
            for entry in entries:
                yield from _live_portions(Stream(entry), fps)
        else:
            decoded = read_ahead(_file_portions(entries, fps, size))
            yield from read_ahead(_started(decoded, head_start)) if head_start else decoded


def _started(
    decoded: Generator[Portion | InputError], head_start: Callable[[Portion], None]
) -> Generator[Portion | InputError]:
    with closing(decoded):
        for portion in decoded:
            if isinstance(portion, Portion):
                head_start(portion)
            yield portion


def _live_portions(stream: Stream, fps: float | None) -> Iterator[Portion | InputError]:
    """A frame at a time, and never ahead: it would be old by its turn."""
    from emocore.media.live import newest_frames  # a run on photos need not load FFmpeg

    try:
        with closing(newest_frames(stream.entry, fps)) as frames:
            for frame, dropped in frames:
                yield Portion(stream, [frame], dropped)
                if stream.abandoned:
                    return
    except InputError as error:
        yield error


def _file_portions(inputs: Iterable[Input], fps: float | None, size: int) -> Generator[Portion | InputError]:
    portion = Portion(None)
    for stream, item in _decoded(inputs, fps):
        if portion.frames and (stream is not portion.stream or isinstance(item, InputError)):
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


def _decoded(inputs: Iterable[Input], fps: float | None) -> Iterator[tuple[Stream | None, Frame | InputError]]:
    for stream in map(Stream, inputs):
        try:
            for frame in read_frames(stream.entry, fps):
                yield (None if frame.time_s is None else stream), checked_boxes(frame)
                if stream.abandoned:
                    break
        except InputError as error:
            yield None, error


def read_ahead[T](items: Generator[T]) -> Generator[T]:
    """Make the next item in another thread while the caller works on this one."""
    with closing(items), ThreadPoolExecutor(1, "emocore-reader") as reader:
        item = next(items, None)  # in this thread, where Ctrl-C can end the long way to a resumed video's break
        while item is not None:
            upcoming = reader.submit(next, items, None)
            yield item
            item = upcoming.result()
