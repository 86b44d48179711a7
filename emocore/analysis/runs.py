"""Debouncing: from a value in each frame to the stretches in which it held."""

from dataclasses import dataclass

from emocore.analysis.tally import ROUNDING_S, Span
from emocore.results.record import Person, Result


@dataclass
class Run:
    what: str
    start_s: float
    end_s: float
    score: float = 0.0
    peak: tuple[Result, Person] | None = None  # the first frame with the highest score


@dataclass
class _Rival:
    run: Run
    follows_s: float  # where the current run ends if this one takes over
    lead_s: float = 0.0
    frames: int = 0


class Runs:
    """A new value takes over once it has been there `hold_s` longer than the current one, and counts from its start.

    So a flicker changes nothing, and neither does it put off a real change for long. A run ends once there has been no
    value for `pause_s`. Either takes at least `frames` frames.
    """

    def __init__(self, hold_s: float = 0.0, pause_s: float = 0.0, frames: int = 1) -> None:
        self._hold_s, self._pause_s = hold_s - ROUNDING_S, pause_s - ROUNDING_S
        self._frames = frames
        self.current: Run | None = None
        self._rivals: dict[str, _Rival] = {}
        self._last_s = 0.0  # when there last was a value
        self._paused_s, self._paused_frames = 0.0, 0  # since then

    @property
    def is_idle(self) -> bool:
        return not (self.current or self._rivals)

    def add(self, what: str, span: Span, person: Person | None = None, score: float = 0.0) -> Run | None:
        """Gives the run that this ends, if any."""
        rival, self._paused_s, self._paused_frames = None, 0.0, 0
        if self.current and what == self.current.what:
            run = self.current
            self._set_back(span.seconds)
        else:
            rival = self._rivals.setdefault(what, _Rival(Run(what, span.start_s, span.end_s), self._last_s))
            rival.lead_s, rival.frames, run = rival.lead_s + span.seconds, rival.frames + 1, rival.run
        self._last_s = run.end_s = span.end_s
        if person and (run.peak is None or score > run.score):
            run.score, run.peak = score, (span.result, person)
        if rival is None:
            return None
        counted = [rival] if self.current else self._rivals.values()  # to begin, any value will do
        if sum(one.lead_s for one in counted) < self._hold_s or sum(one.frames for one in counted) < self._frames:
            return None
        return self._hand_over()

    def pause(self, start_s: float, end_s: float) -> Run | None:
        """Some time without a value. Gives the run that this ends, if any."""
        if self.current is None:
            self._set_back(end_s - start_s)
            return None
        self._paused_s, self._paused_frames = self._paused_s + end_s - start_s, self._paused_frames + 1
        return self.finish() if self._paused_s >= self._pause_s and self._paused_frames >= self._frames else None

    def finish(self) -> Run | None:
        ended, self.current, self._rivals = self.current, None, {}
        if ended:
            ended.end_s = self._last_s
        return ended

    def settle(self, whole_s: float) -> None:
        """At the end of a video of `whole_s`, which may be too short for any value to have held."""
        if not self.current and sum(one.lead_s for one in self._rivals.values()) > max(whole_s - ROUNDING_S, 0):
            self._hand_over()

    def _set_back(self, seconds: float) -> None:
        for what, rival in list(self._rivals.items()):
            rival.lead_s -= seconds
            if rival.lead_s <= ROUNDING_S:
                del self._rivals[what]

    def _hand_over(self) -> Run | None:
        ended, winner = self.current, max(self._rivals.values(), key=lambda rival: rival.lead_s)
        if ended:
            ended.end_s = winner.follows_s
        else:
            winner.run.start_s = min(rival.run.start_s for rival in self._rivals.values())
        self.current, self._rivals = winner.run, {}
        return ended
