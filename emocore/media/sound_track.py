"""A container's sound track, shared out among its pictures. Whatever is wrong with it costs no picture."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from emocore.cues import Sound
from emocore.media.sound import SLACK_S, joined

_MOST_AHEAD_S, _MOST_AHEAD_BYTES = 5.0, 2**27  # of pictures that are read past, to reach their sound
_MOST_PIECES = 10_000  # that wait for a picture

Place = tuple[int, float]  # how often the clock has started again, and the time on it


class _Clock:
    """That of a joined recording starts again with each part."""

    def __init__(self) -> None:
        self._restarts, self._last_s = 0, -math.inf

    def place(self, stamp_s: float) -> Place:
        self._restarts += stamp_s < self._last_s - 1
        self._last_s = stamp_s
        return self._restarts, stamp_s


class SoundTrack:
    """Give it every packet, and ask it for each picture's stretch in turn."""

    def __init__(self, stream: av.AudioStream) -> None:
        self._stream = stream
        self._pieces: deque[tuple[int, Sound]] = deque(maxlen=_MOST_PIECES)
        self._sound_clock, self._picture_clock = _Clock(), _Clock()
        self._reached: Place = (-1, 0.0)
        self._asked = -1  # the last picture's restarts
        self._format: tuple[str, str, int] | None = None
        codec = stream.codec_context
        self._nothing = Sound(np.zeros((0, 1 + (codec.channels != 1)), np.float32), codec.sample_rate or 48_000, 0.0)

    @classmethod
    def of(cls, container: InputContainer) -> SoundTrack | None:
        """The track that a player chooses, if one can be decoded."""
        default = container.streams.best("audio")
        usable = [stream for stream in container.streams.audio if stream.codec_context is not None]
        return cls(max(usable, key=lambda one: one is default)) if usable else None

    def note_packet(self, packet: av.Packet[Any]) -> None:
        if packet.stream_index == self._stream.index:
            with suppress(av.FFmpegError, ValueError):
                for frame in self._stream.decode(packet):
                    self._add(frame)

    def ahead_of(self, packets: Iterator[av.Packet[Any]], pictures: av.VideoStream) -> Iterator[av.Packet[Any]]:
        """The same packets. A file may store sound after its picture, so each comes once its sound has been read."""
        held: deque[tuple[av.Packet[Any], Place]] = deque()
        clock, newest, size = _Clock(), (-1, 0.0), 0
        try:
            for packet in packets:
                self.note_packet(packet)
                due = (-1, 0.0)
                if packet.stream_index == pictures.index and packet.pts is not None and packet.time_base:
                    restarts, _ = clock.place(
                        float((packet.pts if packet.dts is None else packet.dts) * packet.time_base)
                    )
                    due = newest = restarts, float((packet.pts + (packet.duration or 0)) * packet.time_base) + SLACK_S
                held.append((packet, due))
                size += packet.size
                enough = max(self._reached, (newest[0], newest[1] - _MOST_AHEAD_S))
                while held and (held[0][1] <= enough or size > _MOST_AHEAD_BYTES):
                    size -= held[0][0].size
                    yield held.popleft()[0]
        except av.FFmpegError, OSError:
            yield from (packet for packet, _ in held)
            raise
        yield from (packet for packet, _ in held)

    def stretch(self, frame: av.VideoFrame, time_s: float, step_s: float) -> Sound:
        """What is left up to the end of a picture, on the clock by which that is shown at `time_s`. It may be empty."""
        restarts, start_s = self._picture_clock.place(time_s if frame.time is None else frame.time)
        if restarts != self._asked:
            self._asked = restarts
            self._taken((restarts, start_s))  # it precedes the first picture
        lasts_s = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else step_s
        sound = joined(self._taken((restarts, start_s + lasts_s))) or replace(self._nothing, time_s=start_s)
        return replace(sound, time_s=sound.time_s + time_s - start_s)

    def _taken(self, until: Place) -> list[Sound]:
        taken: list[Sound] = []
        while self._pieces and (self._pieces[0][0], self._pieces[0][1].time_s) < until:
            restarts, piece = self._pieces.popleft()
            count = round((until[1] - piece.time_s) * piece.rate)
            if restarts == until[0] and count < len(piece.samples):
                self._pieces.appendleft(
                    (restarts, Sound(piece.samples[count:], piece.rate, piece.time_s + count / piece.rate))
                )
                return [*taken, replace(piece, samples=piece.samples[:count])]
            taken += [piece] * (restarts == until[0])
        return taken

    def _add(self, frame: av.AudioFrame) -> None:
        channels = min(frame.layout.nb_channels, 2)
        if (found := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._format:
            self._format, self._to_floats = found, av.AudioResampler("flt", ("mono", "stereo")[channels - 1])
        restarts, start_s = self._sound_clock.place(self._reached[1] if frame.time is None else frame.time)
        if restarts == self._reached[0] and abs(start_s - self._reached[1]) <= SLACK_S:
            start_s = self._reached[1]
        for floats in self._to_floats.resample(frame):
            piece = Sound(np.nan_to_num(floats.to_ndarray().reshape(-1, channels)), frame.sample_rate, start_s)
            self._pieces.append((restarts, piece))
            self._reached = restarts, (start_s := piece.end_s)
