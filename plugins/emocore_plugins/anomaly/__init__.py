"""People whose cues contradict each other."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"anomaly": "recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement("anomaly", "explainer", f"{__name__}.explainer:Anomalies", 1, "Flags cues that disagree")]
