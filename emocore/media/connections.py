"""One connection to a camera or a URL. No error raised here holds the URL, which may hold a password."""

import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any, BinaryIO, NamedTuple, Protocol

import av
import cv2
import numpy as np
from av.container import InputContainer

from emocore.cues import Sound
from emocore.errors import InputError
from emocore.media.certificates import trusted_file
from emocore.media.display import Decoded, deinterlaced
from emocore.media.videos import Video

_OPEN_TIMEOUT_S, _READ_TIMEOUT_S = 10.0, 5.0
_FIRST_PICTURE_S = 30.0  # a stream joined midway shows nothing until its next key frame
_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,udp,rtp,rtmp,rtmps,crypto",  # a playlist gets no local file
    "rtsp_transport": "tcp",  # UDP loses packets whenever the analysis keeps the machine busy
    "analyzeduration": "500000",
    "tls_verify": "1",
}
_MADE_UP_LENGTH = 10**8  # some cameras state one for their endless stream
_MOTION_JPEG = ("mpjpeg", "mjpeg", "jpeg_pipe")  # they carry no clock

# Each protocol uses only some of the options.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning, module=__name__)


class Picture(NamedTuple):
    stamp_s: float | None  # on the source's own clock, if there is one
    image: np.ndarray
    sound: Sound | None = None  # on the same clock


class Connection(Protocol):
    @property
    def finite(self) -> bool:
        """A recording, which can wait for its reader."""

    def pictures(self) -> Iterator[Picture]: ...

    def close(self) -> None: ...


def is_camera(address: str) -> bool:
    return address.lower().startswith("camera:")


def connect(address: str, source: str, with_sound: bool = False) -> Connection:
    scheme, _, rest = address.partition(":")
    return (
        Camera(int(rest), source) if is_camera(address) else Network.at(f"{scheme.lower()}:{rest}", source, with_sound)
    )


class Camera:
    finite = False

    def __init__(self, number: int, source: str) -> None:
        level = cv2.utils.logging.getLogLevel()
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # each backend would print its own failure
        try:
            self._capture = cv2.VideoCapture(number)
        finally:
            cv2.utils.logging.setLogLevel(level)
        if not self._capture.isOpened():
            cause = (
                "the camera cannot be opened. Check that it is plugged in, not in use, and allowed for this program."
            )
            raise InputError(source, cause)

    def pictures(self) -> Iterator[Picture]:
        while (read := self._capture.read())[0]:
            yield Picture(None, cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB))

    def close(self) -> None:
        self._capture.release()


class Network(Video):
    @classmethod
    def at(cls, url: str, source: str, with_sound: bool = False) -> Network:
        try:
            stream = cls(_opened(url, with_sound=with_sound), source, with_sound=with_sound)
            if stream.finite and stream._is("mp4") and stream._stream.codec_context.format is None:
                # Its index came last, and the server cannot go back from there to the pictures.
                stream.close()
                return cls(av.open(_downloaded(url), "r", "mp4"), source, with_sound=with_sound)
            return stream
        except (av.FFmpegError, OSError) as error:
            cause = _cause(error)
        raise InputError(source, f"the stream cannot be opened ({cause}). Check the address and the password.")

    @property
    def finite(self) -> bool:
        size = self._container.size or 0
        if self._is("mpjpeg") and size >= _MADE_UP_LENGTH:
            return False
        if size > 0 and not self._is("hls"):
            return True
        # A live MP4 states the duration of its first fragment, and lists no frames.
        return bool(self.duration_s and (self._stream.frames or not self._is("mp4")))

    def pictures(self) -> Iterator[Picture]:
        try:
            for picture in (one for _, one in self.decode()) if self.finite else deinterlaced(self._live_frames()):
                yield Picture(picture.time_s, self.upright_rgb(picture), picture.sound)
            return
        except InputError as error:
            cause = error.cause
        except av.FFmpegError as error:
            cause = f"the stream broke off ({_cause(error)})."
        raise InputError(self._source, cause)  # out here, FFmpeg's error with the URL is not chained to it

    def _packets(self) -> Iterator[av.Packet[Any]]:
        reached_s = 0.0
        try:
            for packet in super()._packets():
                reached_s = max(reached_s, (packet.pts or 0) * float(packet.time_base or 0))
                yield packet
        except OSError:
            # Without a stated length, FFmpeg takes the end of the connection for an error, even at the video's end.
            step_s = 1 / float(self._stream.guessed_rate or 1)
            if (self._container.size or 0) > 0 or reached_s < (self.duration_s or 0) - 2 * step_s:
                raise

    def _live_frames(self) -> Iterator[Decoded]:
        clocked, deadline = not self._is(*_MOTION_JPEG), time.monotonic() + _FIRST_PICTURE_S
        for packet in self._container.demux(*() if self._track else [self._stream]):
            frames = []
            if packet.stream_index == self._stream.index:
                with suppress(av.InvalidDataError):  # the next key frame mends it
                    frames = [frame for frame in self._stream.decode(packet) if not frame.is_corrupt]
            elif self._track:
                self._track.note_packet(packet)  # no picture waits for its sound, which goes with a later one
            for frame in frames:
                yield self._decoded(frame, frame.time if clocked else None)
                deadline = time.monotonic() + _FIRST_PICTURE_S
            if time.monotonic() > deadline:
                return


def _opened(url: str, container_format: str | None = None, with_sound: bool = False) -> InputContainer:
    options = _OPTIONS | {"allowed_media_types": "video+audio" if with_sound else "video"}
    options |= {"ca_file": trusted} if (trusted := trusted_file()) else {}
    timeout = (_OPEN_TIMEOUT_S, _READ_TIMEOUT_S)
    return av.open(url, "r", container_format, container_options=options, timeout=timeout)


def _downloaded(url: str) -> BinaryIO:
    """A copy on disk, which goes when its last user does."""
    copy = TemporaryFile()  # noqa: SIM115
    with _opened(url, "data") as raw:
        copy.writelines(map(bytes, raw.demux()))
    copy.seek(0)
    return copy


def _cause(error: av.FFmpegError | OSError) -> str:
    return "no answer in time" if isinstance(error, av.ExitError) else str(error.strerror)
