"""One connection to a camera or a URL. No error raised here holds the URL, which may hold a password."""

import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import av
import cv2
import numpy as np

from emocore.errors import InputError
from emocore.media.videos import Video

_OPEN_TIMEOUT_S, _READ_TIMEOUT_S = 10.0, 5.0
_FIRST_PICTURE_S = 30.0  # a stream joined midway shows nothing until its next key frame
_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,udp,rtp,rtmp,rtmps,crypto",  # a playlist gets no local file
    "rtsp_transport": "tcp",  # UDP loses packets whenever the analysis keeps the machine busy
    "allowed_media_types": "video",
    "analyzeduration": "500000",
    "tls_verify": "1",
}
_MADE_UP_LENGTH = 10**8  # some cameras state one for their endless stream
_MOTION_JPEG = ("mpjpeg", "mjpeg", "jpeg_pipe")  # they carry no clock


class Connection(Protocol):
    finite: bool  # a recording, which can wait for its reader

    def pictures(self) -> Iterator[tuple[float | None, np.ndarray]]:
        """Each with its time on the source's own clock, if there is one."""

    def close(self) -> None: ...


def connect(address: str, source: str) -> Connection:
    scheme, _, rest = address.partition(":")
    return Camera(int(rest), source) if scheme.lower() == "camera" else Network.at(f"{scheme.lower()}:{rest}", source)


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

    def pictures(self) -> Iterator[tuple[float | None, np.ndarray]]:
        while (read := self._capture.read())[0]:
            yield None, cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)

    def close(self) -> None:
        self._capture.release()


class Network(Video):
    @classmethod
    def at(cls, url: str, source: str) -> "Network":
        stream = cls._opened(url, source, _OPTIONS)
        if stream.finite and stream._is("mp4"):
            # Its index may come last, and a plain web server cannot go back from there. FFmpeg's cache on disk can.
            stream.close()
            cached = {"protocol_whitelist": f"cache,{_OPTIONS['protocol_whitelist']}", "read_ahead_limit": "-1"}
            return cls._opened(f"cache:{url}", source, _OPTIONS | cached)
        return stream

    @classmethod
    def _opened(cls, url: str, source: str, options: dict[str, str]) -> "Network":
        if trusted := ssl.get_default_verify_paths().cafile:
            options = options | {"ca_file": trusted}
        try:
            timeout = (_OPEN_TIMEOUT_S, _READ_TIMEOUT_S)
            return cls(av.open(url, container_options=options, timeout=timeout, metadata_errors="ignore"), source)
        except av.FFmpegError as error:
            cause = _cause(error)
        raise InputError(source, f"the stream cannot be opened ({cause}). Check the address and the password.")

    @property
    def finite(self) -> bool:  # type: ignore[override]
        if self._is("mpjpeg") and self._container.size >= _MADE_UP_LENGTH:
            return False
        if self._container.size > 0 and not self._is("hls"):
            return True
        # A live MP4 states the duration of its first fragment, and lists no frames.
        return bool(self.duration_s and (self._stream.frames or not self._is("mp4")))

    def pictures(self) -> Iterator[tuple[float | None, np.ndarray]]:
        timed = self.decode() if self.finite else self._live_frames()
        return ((time_s, self.upright_rgb(frame)) for time_s, frame in timed)

    def _is(self, *names: str) -> bool:
        return not set(names).isdisjoint(self._container.format.name.split(","))

    def _live_frames(self) -> Iterator[tuple[float | None, av.VideoFrame]]:
        clocked, deadline = not self._is(*_MOTION_JPEG), time.monotonic() + _FIRST_PICTURE_S
        try:
            for packet in self._container.demux(self._stream):
                frames = []
                with suppress(av.InvalidDataError):  # the next key frame mends it
                    frames = [frame for frame in self._stream.decode(packet) if not frame.is_corrupt]
                for frame in frames:
                    yield frame.time if clocked else None, frame
                    deadline = time.monotonic() + _FIRST_PICTURE_S
                if time.monotonic() > deadline:
                    break
            return
        except av.FFmpegError as error:
            cause = _cause(error)
        raise InputError(self._source, f"the stream broke off ({cause}).")


def _cause(error: av.FFmpegError) -> str:
    return "no answer in time" if isinstance(error, av.ExitError) else str(error.strerror)
