"""The `average` explainer: the emotions of the people around each person, with one vote for each."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence

from pydantic import Field

from emocore.plugin import Analysis, AverageEmotion, Explainer, Options, Shares


def usual_emotion(frames_by_emotion: Mapping[str, int]) -> str:
    """The emotion that a person showed in most frames."""
    return max(frames_by_emotion, key=frames_by_emotion.__getitem__)


class Poll:
    def __init__(self, votes: Mapping[Hashable, str], labels: Sequence[str]) -> None:
        self.votes, self._labels = votes, labels
        self._counts = Counter(votes.values())

    def shares(self, without: Hashable = None) -> Shares | None:
        """Among everyone, or everyone but one person. None where that leaves no vote."""
        own = self.votes.get(without)
        counts = {label: self._counts[label] - (label == own) for label in self._labels}
        if not (people := sum(counts.values())):
            return None
        most = max(counts.values())
        leaders = [label for label, count in counts.items() if count == most]
        shares = {label: round(count / people, 5) for label, count in counts.items()}
        return Shares(people=people, shares=shares, emotion=leaders[0] if len(leaders) == 1 else None)


class AverageOptions(Options):
    window_s: float = Field(default=5, gt=0, le=3600, description="How far back the time window reaches, in seconds.")


class _Window:
    """The emotions that each track has shown lately, within one shot."""

    def __init__(self, length_s: float) -> None:
        self._length_s = length_s
        self._shot = 0
        self._frames: deque[tuple[float, dict[Hashable, str]]] = deque()
        self._shown: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)

    def advance(self, time_s: float, shot: int, emotions: dict[Hashable, str]) -> dict[Hashable, str]:
        """Add a frame, and return each track's vote."""
        # After a cut the place may differ, and a person would count their own earlier track as someone else.
        while self._frames and (shot != self._shot or time_s - self._frames[0][0] > self._length_s):
            self._forget(self._frames.popleft()[1])
        self._shot = shot
        self._frames.append((time_s, emotions))
        for track, emotion in emotions.items():
            self._shown[track][emotion] += 1
        return {track: usual_emotion(counts) for track, counts in self._shown.items()}

    def _forget(self, emotions: dict[Hashable, str]) -> None:
        for track, emotion in emotions.items():
            self._shown[track][emotion] -= 1
            if not self._shown[track].total():
                del self._shown[track]


class Average(Explainer):
    Options = AverageOptions
    options: AverageOptions
    writes = ("others",)
    needs = ("shot",)

    def new_memory(self) -> _Window:
        return _Window(self.options.window_s)

    def explain(self, analysis: Analysis, memory: _Window) -> None:
        for result, shot in zip(analysis.results, analysis.batch.cues["shot"], strict=True):
            emotions: dict[Hashable, str] = {person.id: person.emotion for person in result.people if person.emotion}
            now = Poll(emotions, analysis.labels)
            lately = Poll(
                {} if result.time_s is None else memory.advance(result.time_s, shot, emotions), analysis.labels
            )
            window_s = None if result.time_s is None else self.options.window_s
            for person in result.people:
                frame, window = now.shares(without=person.id), lately.shares(without=person.id)
                if frame or window:
                    person.others = AverageEmotion(frame=frame, window=window, window_s=window_s)
