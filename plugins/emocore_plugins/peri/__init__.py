"""PERI: part-aware emotion recognition, from the picture, the body and the parts near its landmarks."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"peri": "recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement("peri", "modality", f"{__name__}.modality:PeriModality", 1, "PERI's two ResNet streams")]
