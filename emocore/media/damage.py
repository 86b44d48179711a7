"""Which stretches of a video are damaged: from a lost or broken packet to the next whole key frame."""

from typing import Any

import av

_MOST_NAMED = 10  # stretches in a message
_MOST_FRAMING_BYTES = 512  # between two blocks of a whole Matroska file


class Damage:
    """Tell it of each packet before it is decoded, and ask it of each frame that comes out."""

    def __init__(self) -> None:
        self.is_open = False
        self._stretches: list[tuple[float, float]] = []
        self._since_s: float | None = None  # of the open stretch's first frame
        self._last_s = 0.0
        self._awaits_key_packet = False  # a key frame that the decoder already holds mends nothing
        self._flagged = (False, False)  # the last two packets

    def note_loss(self) -> None:
        self.is_open = self._awaits_key_packet = True

    def note_packet(self, packet: av.Packet[Any]) -> None:
        # MPEG-TS flags the packet before the one that lacks a piece. It does so at the seam of two whole recordings
        # too, where a key frame comes next.
        if packet.is_keyframe:
            self._awaits_key_packet = False
        elif self._flagged[0]:
            self.note_loss()
        self._flagged = (self._flagged[1], packet.is_corrupt)

    def covers(self, frame: av.VideoFrame, time_s: float) -> bool:
        if frame.is_corrupt:
            self.is_open = True
        elif self.is_open and frame.key_frame and not self._awaits_key_packet:
            self._stretches.append((self._start_s, time_s))
            self.is_open, self._since_s = False, None
        if self.is_open and self._since_s is None:
            self._since_s = time_s
        self._last_s = time_s
        return self.is_open

    def in_words(self) -> str:
        """Empty for a whole video."""
        parts = [f"from {start_s:.2f} to {end_s:.2f} s" for start_s, end_s in self._stretches]
        parts += [f"from {self._start_s:.2f} s to its end"] * self.is_open
        rest = f" and in {len(parts) - _MOST_NAMED} more places" if len(parts) > _MOST_NAMED else ""
        return ", ".join(parts[:_MOST_NAMED]) + rest

    @property
    def _start_s(self) -> float:
        return self._last_s if self._since_s is None else self._since_s


class Skips:
    """FFmpeg passes over a broken part of a Matroska file without an error. Only the unread bytes give it away."""

    def __init__(self) -> None:
        self._read_to: int | None = None

    def precede(self, packet: av.Packet[Any]) -> bool:
        """Ask of every stream's packets."""
        if (start := packet.pos) is None:  # an attached cover
            return False
        expected = start if self._read_to is None else self._read_to
        self._read_to = max(expected, start) + packet.size + sum(side.data_size for side in packet.iter_sidedata())
        return start - expected > _MOST_FRAMING_BYTES
