"""Single frames of a video, by the times that its records give, without decoding all that lies between."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import dropwhile

import av
import numpy as np

from emocore.errors import InputError
from emocore.media.display import Decoded
from emocore.media.frames import read_frames
from emocore.media.inputs import Input
from emocore.media.videos import Video

_SAME_TIME_S = 1e-4
_NEAR_S = 2.0  # decoding on is quicker than seeking
_LEADS_S = (0, 3, 15)  # a seek in an MPEG stream can land beyond the key frame that is needed
_BROWSER_CONTAINERS, _BROWSER_CODECS = ("mov", "matroska"), ("h264", "vp8", "vp9", "av1")


class _Seekable(Video):
    @property
    def plays_in_browsers(self) -> bool:
        codec = self._stream.codec_context
        is_plain = codec.pix_fmt in ("yuv420p", "yuvj420p")
        return self._is(*_BROWSER_CONTAINERS) and codec.codec.canonical_name in _BROWSER_CODECS and is_plain

    @property
    def preroll_s(self) -> float:
        first = next(self._container.demux(self._stream), None)
        if first is None or first.pts is None or not (first.is_discard and first.time_base):
            return 0.0
        return float(((self._stream.start_time or 0) - first.pts) * first.time_base)

    def sought(self, times_s: list[float]) -> Iterator[tuple[float, np.ndarray]]:
        """Stops at the first that the file's own clock does not lead to."""
        frames = self._container.decode(self._stream)
        frame = next(frames, None)
        # A raw stream has no clock, and that of a joined recording starts again, which makes it seem short.
        if frame is None or frame.time is None or (self.duration_s or 0) < times_s[-1]:
            return
        if self._is("avi", "asf") and self._stream.codec_context.has_b_frames:  # their clock counts in decoding order
            return
        origin_s = frame.time
        for time_s in times_s:
            wanted_s = origin_s + time_s
            if wanted_s - frame.time > _NEAR_S:
                frame, frames = self._before(wanted_s)
            while frame and frame.time is not None and frame.time < wanted_s - _SAME_TIME_S:
                frame = next(frames, None)
            if frame is None or frame.time is None or frame.time > wanted_s + _SAME_TIME_S:
                return
            yield time_s, self.upright_rgb(Decoded(frame, self._shapes.of(frame), time_s))

    def _before(self, wanted_s: float) -> tuple[av.VideoFrame | None, Iterator[av.VideoFrame]]:
        for lead_s in _LEADS_S:
            self._container.seek(round(max(wanted_s - lead_s, 0) / (self._stream.time_base or 1)), stream=self._stream)
            frames = dropwhile(lambda one: not one.key_frame, self._container.decode(self._stream))
            frame = next(frames, None)
            if frame and frame.time is not None and frame.time <= wanted_s + _SAME_TIME_S:
                break
        return frame, frames


def plays_in_browsers(entry: Input) -> bool:
    with suppress(InputError), closing(_Seekable.open(entry.path, entry.source, entry.most_pixels)) as video:
        return video.plays_in_browsers
    return False


def preroll_s(entry: Input) -> float:
    """How much lies hidden before the first frame, as in an MP4 that was trimmed without encoding it again."""
    with suppress(InputError, av.FFmpegError), closing(_Seekable.open(entry.path, "", entry.most_pixels)) as video:
        return video.preroll_s
    return 0.0


def pictures_at(entry: Input, times_s: Iterable[float]) -> Iterator[tuple[float, np.ndarray]]:
    """Each time with its RGB picture. A time at which the file has no frame is left out."""
    wanted = set(times_s)
    if not wanted:
        return
    with suppress(InputError, av.FFmpegError), closing(_Seekable.open(entry.path, "", entry.most_pixels)) as video:
        for time_s, image in video.sought(sorted(wanted)):
            wanted.remove(time_s)
            yield time_s, image
    if not wanted:
        return
    last_s = max(wanted)
    with suppress(InputError), closing(read_frames(entry)) as frames:
        for frame in frames:
            if frame.time_s is None or frame.time_s > last_s:
                return
            if frame.time_s in wanted:
                wanted.remove(frame.time_s)
                yield frame.time_s, frame.image
