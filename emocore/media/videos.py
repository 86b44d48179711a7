"""Video files, as a player shows them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from emocore.errors import InputError
from emocore.media.damage import Damage, Skips
from emocore.media.display import Decoded, PixelShapes, deinterlaced, shown
from emocore.media.photos import MOST_PIXELS, check_size
from emocore.media.sound_track import SoundTrack

_ASSUMED_RATE = 25
_END_TOLERANCE_S = 0.1
# A playlist saved under a video's name must not make FFmpeg open other files or the network.
_LOCAL_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,asf,mpeg,mpegts,mpegvideo,flv,ogg,mxf,dv,h264,hevc,ivf,yuv4mpegpipe",
}


class Video:
    """The picture stream of an open container."""

    def __init__(
        self, container: InputContainer, source: str, most_pixels: int = MOST_PIXELS, with_sound: bool = False
    ) -> None:
        self._container, self._source, self._most_pixels = container, source, most_pixels
        moving = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
        default = container.streams.best("video")
        stream = max(moving, key=lambda one: one is default, default=None)
        if stream is None or stream.codec_context is None:
            container.close()
            raise InputError(source, "it has no video stream that can be decoded. Convert it to H.264.")
        self._stream, codec = stream, stream.codec_context
        codec.options.update(_decoder_limit(most_pixels))
        codec.thread_type = "SLICE"  # frame threads would swallow the errors of the last frames
        if codec.name == "h264":
            codec.thread_count = 1  # with slice threads, this decoder neither hides damage nor reports it
        self._reformatter, self._shapes, self._damage = VideoReformatter(), PixelShapes(stream), Damage()
        self._track = SoundTrack.of(container) if with_sound else None
        self._step_s = 1 / float(stream.guessed_rate or _ASSUMED_RATE)
        self._delay: int | None = None  # from decoding a frame to showing it, in the stream's ticks
        self._break: str | None = None  # why the file ended early
        self._reached_s: float | None = None

    @classmethod
    def open(cls, path: Path, source: str, most_pixels: int = MOST_PIXELS, with_sound: bool = False) -> Self:
        try:
            container = av.open(f"file:{path.absolute()}", options=_LOCAL_ONLY | _decoder_limit(most_pixels))
        except av.FFmpegError as error:
            cause = f"it is no photo or video, or was cut off ({error.strerror}). Check that it plays."
            raise InputError(source, cause) from error
        return cls(container, source, most_pixels, with_sound)

    def close(self) -> None:
        self._container.close()

    @property
    def duration_s(self) -> float | None:
        return self._container.duration / av.time_base if self._container.duration else None

    @property
    def first_frame_s(self) -> float:
        """How long after the start of the file, as a player counts it, the picture begins."""
        start, unit = self._stream.start_time, self._stream.time_base
        return max(float((start or 0) * (unit or 0)) - (self._container.start_time or 0) / av.time_base, 0.0)

    def decode(self) -> Iterator[tuple[float, Decoded]]:
        """Every frame that a player shows, with its time from the first. Raises after them if the file is not whole."""
        try:
            yield from ((picture.time_s or 0.0, picture) for picture in deinterlaced(self._timed()))
        except av.FFmpegError as error:
            self._break = str(error.strerror)
        if problem := self._problem():
            raise InputError(self._source, problem)

    def upright_rgb(self, picture: Decoded) -> np.ndarray:
        check_size(self._source, picture.width, picture.frame.height, self._most_pixels)
        return shown(picture, self._reformatter)

    def _is(self, *names: str) -> bool:
        return not set(names).isdisjoint(self._container.format.name.split(","))

    def _problem(self) -> str | None:
        stretches = self._damage.in_words()
        if self._reached_s is None:
            limit = f"{self._most_pixels / 1e6:g} megapixels"
            detail = f" ({self._break})" if self._break else ""
            return f"the video has no frames that can be decoded{detail}. Check that it plays, and is not over {limit}."
        if self._break:
            damaged = f"is damaged {stretches}, and " if stretches else ""
            return f"the video {damaged}breaks off at {self._reached_s:.2f} s ({self._break}). Copy or export it again."
        if stretches:
            return f"the video is damaged {stretches}. It was read to its end, but frames there are missing or smeared."
        return None

    def _timed(self) -> Iterator[Decoded]:
        origin_s, time_s = 0.0, None
        for frame in self._frames():
            check_size(self._source, frame.width, frame.height, self._most_pixels)
            if time_s is None:
                origin_s = self._origin_s(frame.time or 0.0)
                time_s = (frame.time or 0.0) - origin_s
            elif frame.time is None or frame.time - origin_s <= time_s:
                # Raw streams have no clock, and that of a joined recording starts again.
                time_s += self._step_s
                if frame.time is not None and frame.time - origin_s < time_s - 1:
                    origin_s = frame.time - time_s
            else:
                time_s = frame.time - origin_s
            self._reached_s = time_s
            yield self._decoded(frame, time_s, self._damage.covers(frame, time_s))

    def _decoded(self, frame: av.VideoFrame, time_s: float | None, is_damaged: bool = False) -> Decoded:
        sound = None if self._track is None or time_s is None else self._track.stretch(frame, time_s, self._step_s)
        return Decoded(frame, self._shapes.of(frame), time_s, is_damaged, sound)

    def _origin_s(self, first_s: float) -> float:
        """Frames that are lost at the very start must not shift the times of the others."""
        start, unit = self._stream.start_time, self._stream.time_base
        return min(first_s, float(start * unit)) if self._damage.is_open and start is not None and unit else first_s

    def _frames(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._packets():
                self._damage.note_packet(packet)
                yield from self._frames_of(packet)
        except (av.FFmpegError, EOFError) as error:
            self._break = str(error.strerror if isinstance(error, av.FFmpegError) else error)
        yield from self._frames_of(None)

    def _frames_of(self, packet: av.Packet[Any] | None) -> list[av.VideoFrame]:
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError:
            self._damage.note_loss()
            return []
        if self._stream.codec_context.has_b_frames and self._is("avi", "asf"):
            # These store only the order of decoding, and the times that FFmpeg makes up for showing are shuffled.
            for frame in frames:
                if self._delay is None and frame.dts is not None:
                    self._delay = frame.dts - (self._stream.start_time or 0)
                frame.pts = None if frame.dts is None else frame.dts - (self._delay or 0)
        return frames

    def _packets(self) -> Iterator[av.Packet[Any]]:
        end_s = longest_step_s = 0.0
        skips, is_cut = Skips() if self._is("matroska") else None, False
        packets = self._container.demux()
        for packet in self._track.ahead_of(packets, self._stream) if self._track else packets:
            follows_skip = skips and skips.precede(packet)
            is_cut = packet.is_corrupt if packet.size else is_cut
            if packet.pts is not None and packet.time_base:
                reached_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                if follows_skip and reached_s - end_s > longest_step_s:  # padding takes no time
                    self._damage.note_loss()
                else:
                    longest_step_s = max(longest_step_s, reached_s - end_s if end_s else 0)
                end_s = max(end_s, reached_s)
            if packet.size and packet.stream_index == self._stream.index:  # an empty one would end the decoding
                yield packet
        # A file cut between two packets decodes without complaint; only its stated length gives it away.
        is_stated = not self._container.format.name.startswith("mpeg")  # MPEG streams have only an estimate
        if is_stated and self.duration_s and 0 < end_s < self.duration_s - _END_TOLERANCE_S - 2 * longest_step_s:
            raise EOFError(f"it should last {self.duration_s:.2f} s")
        if is_stated and is_cut:
            raise EOFError("its last packet is incomplete")


def _decoder_limit(most_pixels: int) -> dict[str, str]:
    """Bounds what a decoder allocates before a frame's size can be checked. Decoders pad, so it is a loose one."""
    return {"max_pixels": str(min(2 * most_pixels, 2**31 - 1))}
