"""Providers that find people, faces and poses."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"statues": "recipe:make"}

_PROVIDERS = [
    ("shot", "shots:Shots", "Counts the cuts in a video"),
    ("faces", "faces:Faces", "BlazeFace and Face Mesh"),
    ("bodies", "bodies:Bodies", "DETR on key frames, optical flow in between"),
    ("people", "people:People", "Joins faces to bodies and tracks them"),
    ("face_mesh", "people:FaceMesh", "Each person's face and its 468 points"),
    ("pose", "pose:Poses", "BlazePose joints and body mask"),
    ("living", "statues:Living", "Tells people from statues, mannequins and dolls"),
    ("mediapipe", "holistic:Holistic", "Pose and face mesh from the mediapipe library, in its own environment"),
]


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement(name, "provider", f"{__name__}.{target}", 1, summary) for name, target, summary in _PROVIDERS]
