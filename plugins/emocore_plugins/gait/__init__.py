"""Emotion from the way of walking."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"gait": "recipe.default:make", "gait-emersk": "recipe.emersk:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("pose_window", "provider", f"{__name__}.window:PoseWindows", 1, "Each track's recent poses"),
        Announcement(
            "silhouettes", "provider", f"{__name__}.emersk.modality:Silhouettes", 1, "Each track's recent body masks"
        ),
        Announcement("gait", "modality", f"{__name__}.modality:GaitModality", 1, "The way of walking, in video"),
    ]
