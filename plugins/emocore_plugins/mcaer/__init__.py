"""MCAER-Net: the face, the context and the masked body, trained together and weighed for each person."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"mcaer": "recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement("mcaer", "modality", f"{__name__}.modality:McaerModality", 1, "MCAER-Net's three streams")]
