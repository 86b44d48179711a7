"""How long each frame counts, and sums weighted by that time. Summaries and the report's timelines both use these."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from emocore.core.measures import column_of, values_of
from emocore.results.record import Person, Result

ROUNDING_S = 1e-4  # times that differ by less are the same
_LONE_FRAME_S = 0.04
_LEAST_S = 1e-6  # frames may share a timestamp
# A wait for the next frame is a gap if it is longer than this, and this many times the usual wait around it.
_GAP_S, _GAP_STEPS = 1.0, 4
_AROUND = 8  # frames on either side
_column_of = lru_cache(1024)(column_of)  # asked for each value of each frame


def measured(person: Person) -> dict[str, float]:
    """By column."""
    return {_column_of(modality, name): value for modality, name, value in values_of(person)}


class Span(NamedTuple):
    """A frame and the time that it stands for."""

    result: Result
    start_s: float
    seconds: float

    @property
    def end_s(self) -> float:
        return self.start_s + self.seconds


class Spans:
    """Takes one input's results in order, and gives each back, a few frames later, with how long it lasted.

    A frame lasts until the next. Before a gap, as in a frozen call, it lasts only as long as its neighbours.
    """

    def __init__(self, end_s: float | None = None, ahead: int = _AROUND) -> None:
        """The last frame ends by `end_s`, the video's length. `ahead` is how many frames are waited for."""
        self._end_s, self._ahead = end_s or math.inf, ahead
        self._waiting: deque[Result] = deque()
        self._times_s: deque[float] = deque(maxlen=2 * _AROUND + 1)
        self._seconds = _LONE_FRAME_S

    def is_continued_by(self, result: Result) -> bool:
        last = self._waiting[-1] if self._waiting else None
        return last is None or (result.source == last.source and result.frame > last.frame)

    def add(self, result: Result) -> Iterator[Span]:
        self._waiting.append(result)
        self._times_s.append(result.time_s or 0.0)
        return self._released(self._ahead)

    def finish(self) -> Iterator[Span]:
        return self._released(0)

    def _released(self, kept: int) -> Iterator[Span]:
        while len(self._waiting) > kept:
            result = self._waiting.popleft()
            start_s = result.time_s or 0.0
            if self._waiting:
                self._seconds = self._capped(max((self._waiting[0].time_s or 0.0) - start_s, _LEAST_S))
            elif start_s < self._end_s:  # the last frame lasts as long as the one before, if the video does
                self._seconds = min(self._seconds, self._end_s - start_s)
            yield Span(result, start_s, self._seconds)

    def _capped(self, step_s: float) -> float:
        if step_s <= _GAP_S:
            return step_s
        usual_s = median_low(later - earlier for earlier, later in pairwise(self._times_s) if later > earlier)
        return usual_s if step_s > _GAP_STEPS * usual_s else step_s


class Tally:
    """Of one person, or the group, over some time."""

    def __init__(self) -> None:
        self.seen_s = 0.0
        self.named_s: dict[str, float] = {}  # by emotion
        self.totals: dict[str, float] = {}  # each number times its seconds
        self.known_s: dict[str, float] = {}  # how long each number was known

    def add(self, seconds: float, emotion: str | None, numbers: Mapping[str, float]) -> None:
        self.seen_s += seconds
        if emotion:
            self.named_s[emotion] = self.named_s.get(emotion, 0.0) + seconds
        for name, number in numbers.items():
            self.totals[name] = self.totals.get(name, 0.0) + seconds * number
            self.known_s[name] = self.known_s.get(name, 0.0) + seconds

    def absorb(self, other: Tally) -> None:
        self.seen_s += other.seen_s
        for own, more in ((self.named_s, other.named_s), (self.totals, other.totals), (self.known_s, other.known_s)):
            for name, amount in more.items():
                own[name] = own.get(name, 0.0) + amount

    def mean(self, name: str) -> float | None:
        """Over the time in which the number was known."""
        return self.totals[name] / self.known_s[name] if name in self.totals else None

    @property
    def unnamed_s(self) -> float:
        return max(self.seen_s - sum(self.named_s.values()), 0.0)

    @property
    def emotion(self) -> str | None:
        """The one named for longest."""
        return max(self.named_s, key=self.named_s.__getitem__, default=None)
