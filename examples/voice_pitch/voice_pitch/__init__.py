"""The pitch and loudness of a voice: a provider that remembers, and a modality that only measures."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("recent_sound", "provider", "voice_pitch.recent:RecentSound", 1, "The last 0.1 s of sound"),
        Announcement("voice_pitch", "modality", "voice_pitch.pitch:VoicePitch", 1, "Pitch and loudness (not trained)"),
    ]
