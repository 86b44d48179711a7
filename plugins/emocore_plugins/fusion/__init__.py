"""Ways to join the modalities."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement(
            "pool", "fusion", f"{__name__}.pool:Pool", 1, "Weighted log-ratios; a new modality joins with no training"
        )
    ]
