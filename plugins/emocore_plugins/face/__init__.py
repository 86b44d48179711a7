"""Emotion from the face."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {
    "face": "recipe.default:make",
    "face-calibration": "recipe.default:make_calibration",
    "face-geometry": "recipe.geometry:make",
    "face-emersk": "recipe.papers:make_emersk",
    "face-group": "recipe.papers:make_group",
}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("face", "modality", f"{__name__}.modality:FaceModality", 1, "Expression and head pose"),
        Announcement("face_geometry", "modality", f"{__name__}.geometry:FaceGeometry", 1, "Expression, from CC0 data"),
    ]
