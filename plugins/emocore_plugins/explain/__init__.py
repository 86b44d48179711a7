"""Why a result came out as it did, in words and in pictures."""

from emocore.hooks import Announcement, hookimpl


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement("explanation", "explainer", f"{__name__}.explainer:Explanation", 1, "Says what drove each score"),
        Announcement("pictures", "explainer", f"{__name__}.pictures:Pictures", 1, "Heat maps, PAS image and skeleton"),
    ]
