"""Emotion from the face."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {
    "face-base": "recipe.train:make_base",
    "face": "recipe.train:make",
    "face-calibration": "recipe.calibrate:make",
    "face-geometry": "recipe.geometry:make",
    "face-siglip": "recipe.siglip:make",
    "face-emersk": "recipe.papers:make_emersk",
    "face-group": "recipe.papers:make_group",
}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("face", "modality", f"{__name__}.modality:FaceModality", 1, "Expression and head pose"),
        Announcement("face_geometry", "modality", f"{__name__}.geometry:FaceGeometry", 1, "Expression, from CC0 data"),
        Announcement("face_siglip", "modality", f"{__name__}.siglip:FaceSiglip", 1, "Expression, for commercial use"),
        Announcement("face_embedding", "provider", f"{__name__}.siglip:FaceEmbeddings", 1, "SigLIP on each face"),
    ]
