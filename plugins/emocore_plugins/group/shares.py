"""Counting people's emotions, with one vote for each person."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from emocore.results.situation import Shares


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
