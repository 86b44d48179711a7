"""Emotion from how the body is held."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"posture": "recipe:make", "posture-emersk": "emersk_recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement("posture", "modality", f"{__name__}.modality:PostureModality", 1, "How the body is held")]
