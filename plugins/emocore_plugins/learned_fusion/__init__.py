"""Fusions that are trained: `adaptive` (MCAER-Net) and `concat` (EMERSK)."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("adaptive", "fusion", f"{__name__}.fusions:Adaptive", 1, "Learned weights for each person"),
        Announcement("concat", "fusion", f"{__name__}.fusions:Concat", 1, "Two dense layers on the joined features"),
    ]
