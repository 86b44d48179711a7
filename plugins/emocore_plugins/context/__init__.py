"""Emotion from the surroundings and from the look of the body, and the picture embeddings behind them."""

from emocore.hooks import Announcement, Kind, hookimpl

_COMPONENTS: list[tuple[str, Kind, str, str]] = [
    ("scene_embedding", "provider", "embeddings:Scenes", "SigLIP on the whole frame"),
    ("background_embedding", "provider", "embeddings:Backgrounds", "SigLIP on the frame with its people removed"),
    ("body_embedding", "provider", "embeddings:Crops", "SigLIP on each person's crop"),
    ("context", "modality", "modalities:ContextModality", "The surroundings, with the people removed"),
    ("body", "modality", "modalities:BodyModality", "The look of the person's crop"),
]

RECIPES = {"context": "recipe:make", "body": "recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement(name, kind, f"{__name__}.{target}", 1, summary) for name, kind, target, summary in _COMPONENTS]
