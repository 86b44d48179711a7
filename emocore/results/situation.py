"""The parts of a record that describe the whole frame."""

from emocore.results.base import Part, Scores


class Scene(Part):
    place: str | None = None
    attributes: list[str] = []
    pairs: list[str] = []


class Group(Part):
    label: str | None = None
    scores: Scores | None = None
    explanation: str | None = None


class AverageEmotion(Part):
    """Each emotion's share among the other people."""
