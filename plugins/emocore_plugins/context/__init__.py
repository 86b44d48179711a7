"""Emotion from the surroundings and from the look of the body, and the picture embeddings behind them."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("scene_embedding", "provider", f"{__name__}.embeddings:Scenes", 1, "SigLIP on the whole frame"),
    ]
