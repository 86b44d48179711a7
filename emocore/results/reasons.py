"""The parts of a record that say why."""

from emocore.results.base import Part


class Anomaly(Part):
    flagged: bool
    score: float


class Reasons(Part):
    """The facts behind a person's explanation."""
