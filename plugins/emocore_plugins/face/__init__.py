"""Emotion from the face."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("face", "modality", f"{__name__}.modality:FaceModality", 1, "Expression and head pose"),
        Announcement("face_geometry", "modality", f"{__name__}.geometry:FaceGeometry", 1, "Expression, from CC0 data"),
    ]
