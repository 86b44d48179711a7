"""Cameras and streams. A thread reads them without pause, so that the analysis always gets the newest frame."""

import logging
import math
import threading
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

from emocore.cues import Sound
from emocore.errors import InputError
from emocore.media.connections import Connection, Picture, connect, is_camera
from emocore.media.frames import MOST_JOINED, Frame, thinned
from emocore.media.inputs import Input
from emocore.media.sound import joined

logger = logging.getLogger(__name__)
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 2.0  # between attempts to reconnect
_CLOCK_JUMP_S = 5.0
_FASTER_THAN_LIFE = 1.25
_PARTING_S = 1.0  # a reader that is stuck on a silent stream is left to time out


def newest_frames(entry: Input, fps: float | None = None) -> Generator[tuple[Frame, int | None]]:
    """Each frame with the number dropped since the one before; with None for a recording, which loses none."""
    if entry.problem:
        raise InputError(entry.source, entry.problem)
    # macOS lets only the main thread ask for the use of a camera, so the caller's thread opens it.
    slot, camera = _Slot(), connect(address, entry.source) if is_camera(address := entry.address or "") else None
    reader = threading.Thread(target=_Reader(entry, fps, slot, camera).run, name="emocore-live", daemon=True)
    reader.start()
    try:
        while taken := slot.take():
            yield taken
    finally:
        slot.end()
        reader.join(_PARTING_S)


class _Slot:
    """Holds one frame between two threads. A dropped frame leaves its sound to the next."""

    def __init__(self) -> None:
        self.ended = threading.Event()
        self.dropped_in_all = 0
        self._changed = threading.Condition()
        self._held: tuple[Frame, int | None] | None = None
        self._sounds: deque[Sound] = deque(maxlen=MOST_JOINED)
        self._error: Exception | None = None

    def put(self, frame: Frame, wait: bool) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (wait and self._held) or self.ended.is_set())
            self._sounds.extend(filter(None, [frame.sound]))
            self.dropped_in_all += self._held is not None
            self._held = (frame, None if wait else (self._held[1] or 0) + 1 if self._held else 0)
            self._changed.notify_all()

    def take(self) -> tuple[Frame, int | None] | None:
        with self._changed:
            while not (self._held or self.ended.is_set()):
                self._changed.wait(0.5)  # Windows would not let Ctrl-C into an endless wait
            held, self._held, sounds = self._held, None, list(self._sounds)
            self._sounds.clear()
            self._changed.notify_all()
        if held is None and self._error:
            raise self._error
        return held and (replace(held[0], sound=joined(sounds)), held[1])

    def end(self, error: Exception | None = None) -> None:
        with self._changed:
            self._error = error
            self.ended.set()
            self._changed.notify_all()


class _Clock:
    """Time since the first frame: by the source's own stamps, and by arrival where it has none or they jump."""

    def __init__(self) -> None:
        self.time_s = 0.0
        self._arrived: float | None = None
        self._stamp: float | None = None

    def advance(self, stamp: float | None) -> float:
        now = time.monotonic()
        if self._arrived is not None:
            waited_s = now - self._arrived
            step_s = waited_s if stamp is None or self._stamp is None else stamp - self._stamp
            self.time_s += step_s if 0 < step_s < waited_s + _CLOCK_JUMP_S else max(waited_s, 1e-5)
        self._arrived, self._stamp = now, stamp
        return self.time_s

    def disconnect(self) -> None:
        self._stamp = None


class _Reader:
    def __init__(self, entry: Input, fps: float | None, slot: _Slot, opened: Connection | None) -> None:
        self._entry, self._fps, self._slot, self._opened = entry, fps, slot, opened
        self._clock = _Clock()
        self._finite = False
        self._lost_at: float | None = -math.inf  # None while frames come; a first failure is not tried again
        self._rushed_opening: int | None = None  # checksum of a first picture, if the rest came faster than life

    def run(self) -> None:
        try:
            pictures = self._pictures()
            for frame in thinned(
                self._entry, pictures, lambda one: one.image, self._fps, sound_in=lambda one: one.sound
            ):
                self._slot.put(frame, wait=self._finite)
        except Exception as error:
            self._slot.end(error)
        else:
            self._slot.end()

    def _pictures(self) -> Iterator[tuple[float, Picture]]:
        source, pause_s = self._entry.source, _FIRST_PAUSE_S
        while not self._slot.ended.is_set():
            try:
                with closing(self._connection()) as connection:
                    self._finite = connection.finite and self._lost_at == -math.inf
                    yield from self._of_connection(connection)
                cause = "it stopped sending pictures."
            except InputError as error:
                if self._finite:
                    raise
                cause = error.cause
            except _RepeatError:
                break
            if self._finite or self._slot.ended.is_set():
                return
            if self._lost_at is None:
                logger.warning("%s: %s Reconnecting.", source, cause)
                self._lost_at, pause_s = time.monotonic(), _FIRST_PAUSE_S
            self._give_up_if_due(cause)
            self._slot.ended.wait(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
        if self._rushed_opening is not None and self._slot.dropped_in_all:
            cause = f"it is a recording sent like a live stream, so {self._slot.dropped_in_all} frames were dropped"
            raise InputError(source, f"{cause}. Download it, and analyse the file.")

    def _connection(self) -> Connection:
        opened, self._opened = self._opened, None
        return opened or connect(self._entry.address or "", self._entry.source, self._entry.with_sound)

    def _of_connection(self, connection: Connection) -> Iterator[tuple[float, Picture]]:
        self._clock.disconnect()
        opening, began, began_s = None, 0.0, 0.0
        for stamp, image, sound in connection.pictures():
            if self._slot.ended.is_set():
                return
            time_s = stamp or 0.0 if self._finite else self._clock.advance(stamp)
            if opening is None:
                opening, began, began_s = zlib.crc32(image.data), time.monotonic(), time_s
                if opening == self._rushed_opening:
                    raise _RepeatError
                if self._lost_at != -math.inf:
                    logger.info("%s: reconnected.", self._entry.source)
                self._lost_at = None
            rushed = time_s - began_s > _FASTER_THAN_LIFE * (time.monotonic() - began) + 1e-3
            self._rushed_opening = opening if rushed or connection.finite else None
            yield time_s, Picture(time_s, image, sound and replace(sound, time_s=sound.time_s + time_s - (stamp or 0)))

    def _give_up_if_due(self, cause: str) -> None:
        if self._lost_at == -math.inf:
            raise InputError(self._entry.source, cause)
        if time.monotonic() - (self._lost_at or 0) >= self._entry.reconnect_s:
            raise InputError(self._entry.source, f"it was lost, and not back in {self._entry.reconnect_s:g} s: {cause}")


class _RepeatError(Exception):
    """The server started the same recording again."""
