"""Facial movements, as measures."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return []
