"""Facial movements, as measures."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"movements": "recipe.faces:make", "movements-speech": "recipe.speech:make"}

_PROVIDERS = [
    ("eye_state", "eyes:EyeStates", "Eyelids and irises, from MediaPipe Iris"),
    ("lip_speech", "speech:LipSpeech", "Whether each person's lips move as in speech"),
    ("sound", "sound:SoundTrack", "Each frame's stretch of the sound track"),
    ("sound_heard", "sound:SoundHeard", "Whether anything is heard above the room's noise"),
]


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("movements", "modality", f"{__name__}.modality:Movements", 1, "Smile, brows, eyes and speaking"),
        *(Announcement(name, "provider", f"{__name__}.{target}", 1, summary) for name, target, summary in _PROVIDERS),
    ]
