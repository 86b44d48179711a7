"""One record per analysed frame, or per failed input."""

from io import BytesIO
from typing import TYPE_CHECKING, Any

from pydantic import Field

from emocore.results.base import SCHEMA_VERSION, Box, Part, Scores
from emocore.results.reasons import Anomaly, Picture, Reasons
from emocore.results.situation import AverageEmotion, Group, Scene

if TYPE_CHECKING:
    from pandas import DataFrame
    from PIL.Image import Image

_NOTEBOOK_SIDE = 1280


class ModalityResult(Part):
    """What one modality saw in one person."""

    emotion: str | None = None
    scores: Scores | None = None
    weight: float = Field(default=0.0, description="Share of the vote on this person's scores.")
    absent: str | None = Field(default=None, description="Why the modality has nothing to say.")
    valence: float | None = None
    arousal: float | None = None
    dominance: float | None = None
    details: dict[str, Any] = {}


class Person(Part):
    id: int
    box: Box
    face_box: Box | None = None
    emotion: str | None = Field(default=None, description="Null where the evidence is too weak to name one.")
    scores: Scores | None = None
    valence: float | None = None
    arousal: float | None = None
    dominance: float | None = None
    categories: Scores | None = None
    values: Scores | None = Field(
        default=None,
        description="With a trained model: its ratings, and the chance of each of its tags.",
    )
    modalities: dict[str, ModalityResult] = {}
    skeleton: list[tuple[float, float] | None] | None = Field(
        default=None, description="COCO's 17 keypoints; null for one that is hidden or out of the picture."
    )
    others: AverageEmotion | None = None
    anomaly: Anomaly | None = None
    explanation: str | None = None
    reasons: Reasons | None = None
    pictures: list[Picture] | None = Field(default=None, description="Visual evidence, from the `pictures` explainer.")


class Result(Part):
    schema_version: int = Field(default=SCHEMA_VERSION, alias="schema")
    source: str
    frame: int
    time_s: float | None
    width: int
    height: int
    people: list[Person]
    group: Group | None = None
    scene: Scene | None = None
    dropped: int | None = Field(default=None, description="Live input only: frames passed over since the last record.")

    def to_dataframe(self) -> "DataFrame":
        """One row per person."""
        from emocore.outputs.dataframe import to_dataframe

        return to_dataframe([self])

    def draw(self, image: object | None = None) -> "Image":
        """The result on `image`, or on the file that it came from."""
        from emocore.results.display import drawn

        return drawn(self, image)

    def _repr_png_(self) -> bytes:
        picture, encoded = self.draw(), BytesIO()
        picture.thumbnail((_NOTEBOOK_SIDE, _NOTEBOOK_SIDE))
        picture.save(encoded, "PNG")
        return encoded.getvalue()


class Failure(Part):
    schema_version: int = Field(default=SCHEMA_VERSION, alias="schema")
    source: str
    error: str


Record = Result | Failure
