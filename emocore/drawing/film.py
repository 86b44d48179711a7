"""Writing an annotated video."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from emocore.cues import Sound
from emocore.media.sound import LONGEST_S, SLACK_S, Resampler, audio_frame

_TICKS = 90_000  # a second
_LONGEST_SIDE = 4096  # browsers decode no more
_LONE_FRAME_TICKS = _TICKS // 25
_BT709 = 1
_SOUND_RATE = 48_000
_MOST_LAG_S = 2.0  # pictures wait in memory for their sound, so silence is written in place of any that is later


class Film:
    """An H.264 video whose frames keep their own times. It has the first frame's size. With 0 `channels` it is mute."""

    def __init__(self, path: Path, width: int, height: int, channels: int = 0) -> None:
        # Each frame goes to the disk at once, so the file plays if the run is killed. Closing makes it a plain MP4.
        muxing = {"movflags": "hybrid_fragmented+delay_moov+frag_every_frame", "flush_packets": "1"}
        self._container = av.open(f"file:{path.absolute()}", "w", format="mp4", options=muxing)
        coding = {"crf": "20", "preset": "veryfast", "tune": "zerolatency"}
        self._stream = self._container.add_stream("libx264", rate=30, options=coding)
        shrink = min(_LONGEST_SIDE / max(width, height), 1)
        codec = self._stream.codec_context
        codec.width, codec.height = self._size = _even(width * shrink), _even(height * shrink)
        codec.pix_fmt = "yuv420p"
        self._stream.time_base = codec.time_base = Fraction(1, _TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        self._sound = _SoundWriter(self._container, min(channels, 2)) if channels else None
        self._last_tick = -1
        self._held: av.Packet[av.VideoStream] | None = None  # its duration is known only from the next
        self._duration = _LONE_FRAME_TICKS

    def write(self, image: np.ndarray, time_s: float, sound: Sound | None = None) -> None:
        if self._sound:
            self._sound.write(sound, time_s)
        frame = av.VideoFrame.from_ndarray(self._fitted(image), "rgb24")
        frame = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
        frame.pts = self._last_tick = max(round(time_s * _TICKS), self._last_tick + 1)
        frame.time_base = Fraction(1, _TICKS)
        self._mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            if self._sound:
                self._sound.close()
            self._mux([*self._stream.encode(), None])

    def _mux(self, packets: Sequence[av.Packet[av.VideoStream] | None]) -> None:
        for packet in packets:
            if self._held is not None:
                if packet is not None:
                    self._duration = (packet.pts or 0) - (self._held.pts or 0)
                self._held.duration = self._duration
                self._container.mux(self._held)
            self._held = packet

    def _fitted(self, image: np.ndarray) -> np.ndarray:
        width, height = self._size
        if not (0 <= width - image.shape[1] <= 1 and 0 <= height - image.shape[0] <= 1):
            scale = min(width / image.shape[1], height / image.shape[0])
            size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        return cv2.copyMakeBorder(image, 0, height - image.shape[0], 0, width - image.shape[1], cv2.BORDER_CONSTANT)


class _SoundWriter:
    """An AAC track that stays in step with the pictures."""

    def __init__(self, container: OutputContainer, channels: int) -> None:
        self._container, self._channels = container, channels
        self._stream = container.add_stream("aac", rate=_SOUND_RATE, layout=("mono", "stereo")[channels - 1])
        self._stream.bit_rate = 80_000 * channels
        self._stream.options = {"aac_coder": "fast"}
        self._resampler, self._written = Resampler(_SOUND_RATE, channels), 0

    def write(self, sound: Sound | None, time_s: float) -> None:
        if (converted := sound and self._resampler.converted(sound)) is None:
            self._silence_until(time_s - _MOST_LAG_S)
            return
        self._silence_until(converted.time_s)
        overlap = self._written - round(converted.time_s * _SOUND_RATE)
        self._encode(converted.samples[overlap if overlap > SLACK_S * _SOUND_RATE else 0 :])

    def close(self) -> None:
        self._container.mux(self._stream.encode())

    def _silence_until(self, time_s: float) -> None:
        missing = round(time_s * _SOUND_RATE) - self._written
        if missing > (SLACK_S * _SOUND_RATE if self._written else 0):
            self._encode(np.zeros((count := min(missing, int(LONGEST_S * _SOUND_RATE)), self._channels), np.float32))
            self._written += missing - count

    def _encode(self, samples: np.ndarray) -> None:
        if len(samples):
            frame = audio_frame(samples, _SOUND_RATE)
            frame.pts, frame.time_base = self._written, Fraction(1, _SOUND_RATE)
            self._written += len(samples)
            self._container.mux(self._stream.encode(frame))


def _even(side: float) -> int:
    return max(round(side) + round(side) % 2, 2)
