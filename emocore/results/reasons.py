"""The parts of a record that say why."""

from pydantic import Field

from emocore.results.base import Part, Scores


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
