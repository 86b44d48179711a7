"""One record per analysed frame, or per failed input."""

from __future__ import annotations  # so that `inspect.signature` works without the imports that are only for types

import pkgutil
from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

SCHEMA_VERSION = 1
Box = tuple[float, float, float, float]
Scores = dict[str, float]

# How a `skeleton` joins up. The head's keypoints are left out, so that a drawn face stays visible.
COCO_BONES = (
    (5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12), (11, 12), (11, 13), (13, 15), (12, 14), (14, 16),
)  # fmt: skip

if TYPE_CHECKING:
    from pandas import DataFrame
    from PIL.Image import Image

_NOTEBOOK_SIDE = 1280

Cells = dict[str, Any]  # a row of a table, by column name; an empty cell is missing or None


class Part(BaseModel):
    # Unknown fields are kept, so plugins can add their own and newer files open whole.
    model_config = ConfigDict(extra="allow", serialize_by_alias=True, validate_by_name=True)


def named(labels: Sequence[str], values: np.ndarray) -> Scores:
    """Scores by label, rounded as records hold them."""
    return dict(zip(labels, values.astype(np.float64).round(5).tolist(), strict=True))


class Anomaly(Part):
    """A mismatch between cues. It is no sign of deceit."""

    flagged: bool
    score: float = Field(description="From 0, where no two modalities conflict, to 1, where two exclude each other.")
    modalities: list[str] = Field(default=[], description="Those that conflict beyond the threshold.")


class Influence(Part):
    """What one modality did to the fused answer."""

    contribution: Scores | None = Field(
        default=None, description="Added to each label's log score. Null where the fusion is not additive."
    )
    emotion_without: str | None = Field(default=None, description="The fused emotion had this modality been absent.")
    score_without: float | None = Field(default=None, description="The leading label's score in that case, if any.")


class Reasons(Part):
    """The facts behind a person's explanation."""

    label: str = Field(description="The leading label, even where it is too weak to be the person's emotion.")
    prior: Scores | None = Field(default=None, description="softmax(log(prior) + contributions) gives the scores.")
    modalities: dict[str, Influence] = {}
    thin: str | None = Field(default=None, description="Why the evidence is thin, where it is.")


class Picture(Part):
    """A small piece of visual evidence."""

    name: str = Field(description="The modality that it explains, or `pas` or `skeleton`.")
    caption: str
    image: str = Field(description="A JPEG, as a `data:` URL.")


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


class ModalityResult(Part):
    """What one modality saw in one person."""

    emotion: str | None = None
    scores: Scores | None = None
    weight: float = Field(default=0.0, description="Share of the vote on this person's scores.")
    absent: str | None = Field(default=None, description="Why the modality has nothing to say.")
    valence: float | None = None
    arousal: float | None = None
    dominance: float | None = None
    values: Scores | None = Field(default=None, description="The measures that the modality declares, by name.")
    details: dict[str, Any] = {}


class Person(Part):
    """One person in one frame. Boxes are x1, y1, x2, y2 in pixels, and what was not computed is null."""

    id: int
    name: str | None = Field(default=None, description="Only ever one that the user gave.")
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
        description="A trained model's ratings and the chance of each of its tags; a fusion's or explainer's measures.",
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
    """One analysed frame or photo. `time_s` counts from the first frame, and is null for a photo."""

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
    damaged: bool | None = Field(default=None, description="True in a damaged stretch of a video; otherwise null.")
    shot: int | None = Field(default=None, description="Video only: it goes up by one at each cut.")

    # Tables and pictures are made of records, so these two are looked up by name: a record imports neither.
    def to_dataframe(self) -> DataFrame:
        """One row per person."""
        return pkgutil.resolve_name("emocore.outputs.dataframe:to_dataframe")([self])

    def draw(self, image: object | None = None) -> Image:
        """The result on `image`, an (H, W, 3) RGB uint8 array or a PIL image, or on the file that it came from."""
        return pkgutil.resolve_name("emocore.drawing.overlay:drawn")(self, image)

    def _repr_png_(self) -> bytes:
        picture, encoded = self.draw(), BytesIO()
        picture.thumbnail((_NOTEBOOK_SIDE, _NOTEBOOK_SIDE))
        picture.save(encoded, "PNG")
        return encoded.getvalue()


class Failure(Part):
    """An input that could not be analysed, or not to its end."""

    schema_version: int = Field(default=SCHEMA_VERSION, alias="schema")
    source: str
    error: str


Record = Result | Failure
