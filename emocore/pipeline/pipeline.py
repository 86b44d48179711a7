"""The Python entry point."""

import logging
import os
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from emocore.core.batch import Batch
from emocore.core.catalog import Catalog
from emocore.core.components import Analysis
from emocore.errors import InputError, PluginError, UsageError
from emocore.hooks import Announcement
from emocore.media.frames import Frame, first_of_each, frame_of, read_frames
from emocore.media.inputs import RECONNECT_S, Input, find_inputs
from emocore.models.store import ModelStore
from emocore.pipeline.assembly import assemble
from emocore.pipeline.batching import Portion, Stream, portions
from emocore.pipeline.resumed_ids import with_earlier_ids
from emocore.pipeline.session import Session
from emocore.pipeline.settings import Settings, validated
from emocore.results.record import Failure, Record, Result
from emocore.runtime.device import CPU, TORCH_CPU
from emocore.runtime.resources import Resources

Named = str | os.PathLike[str]
_CPU_BATCH, _GPU_BATCH = 8, 64
logging.getLogger("emocore").addHandler(logging.NullHandler())


class Pipeline:
    """Reads emotion from photos and video. One pipeline can serve many streams and threads.

    Args:
        modalities: Names, as a list or joined by commas. By default, the preset's.
        plugins: Components to add without installing them.
        progress: Whether to show model downloads on stderr.
        **settings: The fields of `Settings`, such as `preset`, `model`, `fps`, `device` and `options`.

    Raises:
        UsageError: A name or an option is wrong.
        PluginError: A component cannot be loaded.
    """

    def __init__(
        self,
        modalities: Sequence[str] | str | None = None,
        *,
        plugins: Iterable[Announcement] = (),
        progress: bool = False,
        **settings: Any,
    ) -> None:
        self.settings = validated(Settings, {"modalities": modalities, **settings})
        self.catalog = Catalog(plugins)
        store = ModelStore(self.settings.models_dir, progress=progress)
        self.resources = Resources(store, self.settings.device, self.settings.threads)
        self.assembly = assemble(self.settings, self.catalog, self.resources)
        self._closed = False

    def __call__(
        self, photo: object, *, boxes: ArrayLike | None = None, cues: Mapping[str, Sequence[Any]] | None = None
    ) -> Result:
        """Analyse one photo.

        Args:
            photo: A path, an (H, W, 3) RGB uint8 array or a PIL image.
            boxes: (N, 4) people as x1, y1, x2, y2 in pixels, in place of detection. They come out in this order.
            cues: Row cues by name, in place of their providers, with one value for each box.

        Raises:
            InputError: The photo cannot be read, or the boxes do not fit it.
        """
        return self.inspect(photo, boxes=boxes, cues=cues).results[0]

    def inspect(
        self, photo: object, *, boxes: ArrayLike | None = None, cues: Mapping[str, Sequence[Any]] | None = None
    ) -> Analysis:
        """Like calling the pipeline, but keeps the cues and each modality's arrays."""
        source = "image"
        if isinstance(photo, str | os.PathLike):
            with closing(read_frames(Input.named(photo))) as frames:
                first = next(frames)
            if first.time_s is not None:
                raise InputError(first.source, "it is a video. Use `pipeline.stream(...)`.")
            photo, source = first.image, first.source
        return self.session().analyse([frame_of(photo, source, boxes, cues)])

    def stream(
        self, source: Named | Iterable[Any], *, frame_rate: float = 30.0, reconnect_s: float = RECONNECT_S
    ) -> Generator[Result]:
        """Yield a result for each frame, in order. Live input gives its newest frame each time.

        Args:
            source: A file, a folder, a camera (`camera:0`), a URL, or an iterable of (H, W, 3) RGB uint8 frames, of
                `(frame, time_s)`, or of `(frame, time_s, sound, sound_rate)` as `Session.push` takes them.
            frame_rate: Frames a second, for those that come without a time.
            reconnect_s: How long to try again when live input is lost.

        Raises:
            InputError: An input is bad. Its good frames come first.
        """
        if isinstance(source, str | os.PathLike):
            inputs = (replace(entry, reconnect_s=reconnect_s) for entry in find_inputs([source]))
            with closing(self.analyse(inputs)) as outcomes:
                for outcome in outcomes:
                    if isinstance(outcome, InputError):
                        raise outcome
                    yield from outcome.results
            return
        if isinstance(source, np.ndarray) and source.ndim == 3 and source.shape[-1] <= 4:
            raise UsageError("`stream` takes many frames. For one picture, call `pipeline(picture)`.")
        session, heard = self.session(), list[ArrayLike]()
        for index, time_s, (image, rate) in first_of_each(_timed(source, frame_rate, heard), self.settings.fps):
            result = session.push(image, time_s, sound=np.concatenate(heard) if heard else None, sound_rate=rate)
            heard.clear()
            result.frame = index
            yield result

    def astream(
        self,
        source: Named | Iterable[Any] | AsyncIterable[Any],
        *,
        frame_rate: float = 30.0,
        reconnect_s: float = RECONNECT_S,
    ) -> AsyncGenerator[Result]:
        """`stream` for `async for`. The analysis runs in another thread, and frames may come from an async iterable."""
        from emocore.pipeline.asynchronous import Feed, in_thread  # asyncio is slow to import

        frames = Feed(source) if isinstance(source, AsyncIterable) else source
        results = self.stream(frames, frame_rate=frame_rate, reconnect_s=reconnect_s)
        return in_thread(results, frames if isinstance(frames, Feed) else None)

    def run(self, inputs: Named | Iterable[Named | Input]) -> Generator[Record]:
        """Yield the records that `emocore run` writes: a bad input gives a `Failure`, and the rest go on.

        Args:
            inputs: One or more paths of photos, videos or folders, cameras or URLs.
        """
        for outcome in self.analyse([inputs] if isinstance(inputs, str | os.PathLike) else inputs):
            yield from records_of(outcome)

    def analyse(self, inputs: Iterable[Named | Input]) -> Generator[Analysis | InputError]:
        """`run`, batch by batch, with the pictures and cues behind the results."""
        size = self.settings.batch_size or (_CPU_BATCH if self.resources.device in (CPU, TORCH_CPU) else _GPU_BATCH)
        head_start = self._perceive if self.resources.threads > 1 else None
        found = (replace(one, with_sound=True) if self.assembly.needs_sound else one for one in find_inputs(inputs))
        with closing(portions(found, self.settings.fps, size, self.load, head_start)) as supply:
            for portion in supply:
                if not isinstance(portion, Portion):
                    yield portion
                elif portion.stream is None:
                    yield from self._analyse_photos(portion)
                elif not portion.stream.abandoned:
                    outcome = _finished(self._session_of(portion.stream), portion)
                    if isinstance(outcome, InputError):
                        portion.stream.abandoned = True
                    elif portion.dropped is not None:
                        outcome.results[0].dropped = portion.dropped
                    yield outcome

    def session(self, source: str = "frames") -> Session:
        """A new stream, for frames that the caller pushes one at a time. Its results carry the name `source`."""
        if self._closed:
            raise UsageError("This pipeline is closed. Make a new one.")
        return Session(self.assembly, self.settings, source)

    def load(self) -> Self:
        """Fetch and load every model now, so that no frame has to wait for one."""
        self.resources.load_networks()
        return self

    def close(self) -> None:
        """Free the networks and threads."""
        self._closed = True
        self.resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _session_of(self, stream: Stream) -> Session:
        if stream.session is None:
            earlier = stream.entry.resumed
            stream.session = (
                Session(with_earlier_ids(self.assembly, earlier), self.settings) if earlier else self.session()
            )
        return stream.session

    def _perceive(self, portion: Portion) -> None:
        # Neither half keeps the cores busy alone, so finding the next batch's people overlaps this one's reading.
        if portion.stream is None:
            portion.perceived = _attempt(self.session().perceive, portion.frames)
        elif not portion.stream.abandoned:
            portion.perceived = _attempt(self._session_of(portion.stream).perceive, portion.frames)

    def _analyse_photos(self, portion: Portion) -> Iterator[Analysis | InputError]:
        outcome, frames = _finished(self.session(), portion), portion.frames
        if isinstance(outcome, InputError) and len(frames) > 1:
            yield from (_attempt(self.session().analyse, [frame]) for frame in frames)
        else:
            yield outcome


def records_of(outcome: Analysis | InputError) -> Sequence[Record]:
    return [Failure(source=outcome.source, error=str(outcome))] if isinstance(outcome, InputError) else outcome.results


def _timed(
    frames: Iterable[Any], frame_rate: float, heard: list[ArrayLike]
) -> Iterator[tuple[float, tuple[object, int | None]]]:
    """Each frame's time, picture and sound rate. Its sound joins `heard`, so that a frame passed over loses none."""
    rate = None
    for index, item in enumerate(frames):
        if isinstance(item, str | os.PathLike):
            raise UsageError("`stream` takes one path, or many frames. For many files, use `pipeline.run(paths)`.")
        parts = item if isinstance(item, tuple) else (item, index / frame_rate)
        if len(parts) not in (2, 4):
            raise UsageError("`stream` takes frames, `(frame, time_s)` or `(frame, time_s, sound, sound_rate)`.")
        if parts[2:] and parts[2] is not None and np.size(parts[2]):
            heard.append(np.array(parts[2], ndmin=1))  # a copy, since a microphone fills the same buffer again
            rate = parts[3]
        yield parts[1], (parts[0], rate)


def _finished(session: Session, portion: Portion) -> Analysis | InputError:
    batch = portion.perceived or _attempt(session.perceive, portion.frames)
    return batch if isinstance(batch, InputError) else _attempt(session.interpret, batch)


def _attempt[T: Batch | Sequence[Frame], R](step: Callable[[T], R], given: T) -> R | InputError:
    try:
        return step(given)
    except InputError as error:
        return error
    except PluginError as error:
        frames = given.frames if isinstance(given, Batch) else given
        failure = InputError(frames[0].source, str(error))
        failure.__cause__ = error
        return failure
