"""The parts of a record that describe the whole frame."""

from typing import Literal

from pydantic import Field

from emocore.results.base import Part, Scores


class Scene(Part):
    """What the picture shows. A field is null or empty where the tagger is unsure, and lists start with the surest."""

    place: str | None = None
    environment: Literal["indoor", "outdoor"] | None = None
    attributes: list[str] = []
    pairs: list[str] = Field(default=[], description="An adjective and a noun each.")
    sentiments: Scores = Field(default={}, description="Of the words of each of `pairs`, from -1 to 1.")
    scores: Scores = Field(default={}, description="How well each term above matches, from 0 to 1; not calibrated.")


class Group(Part):
    """The mood that the people of a frame appear to share. One person counts as a group."""

    label: str | None = Field(default=None, description="Null where the evidence is too weak to name one.")
    scores: Scores | None = None
    method: str | None = Field(default=None, description="What gave the scores: faces, network, average or joined.")
    absent: str | None = Field(default=None, description="Why there are no scores.")
    faces: int = Field(default=0, description="How many faces were read.")
    face_scores: Scores | None = Field(default=None, description="The answer of the faces alone.")
    scene_scores: Scores | None = Field(default=None, description="The answer of the scene's tags alone.")
    tags: dict[str, Scores] = Field(
        default={}, description="The weightiest tags seen, with what each adds to each label's log-odds in the network."
    )
    explanation: str | None = None


class Shares(Part):
    """Each emotion's share among some people. Each person has one vote, and those with no emotion have none."""

    people: int
    shares: Scores
    emotion: str | None = Field(default=None, description="The most common one; null in a tie.")


class AverageEmotion(Part):
    """The other people's emotions. A part is null where nobody else had one."""

    frame: Shares | None = None
    window: Shares | None = Field(default=None, description="Over the last `window_s` seconds; null for a photo.")
    window_s: float | None = None
