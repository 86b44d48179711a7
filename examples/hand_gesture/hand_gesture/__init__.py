"""Hand gestures: a provider for a new cue, and a modality with labels of its own."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("hands", "provider", "hand_gesture.hands:Hands", 1, "21 points on each hand"),
        Announcement("gesture", "modality", "hand_gesture.gesture:Gesture", 1, "Hand shape, by geometry (not trained)"),
    ]
