"""The mood of a group, and the average emotion of the people around someone."""

from emocore.hooks import Announcement, Kind, hookimpl

_COMPONENTS: list[tuple[str, Kind, str, str]] = [
    ("group", "explainer", "explainer:GroupExplainer", "Group mood from faces and a Bayesian network over scene tags"),
    ("average", "explainer", "average:Average", "Each emotion's share among the other people"),
    ("group", "command", "command:cli", "Refit or inspect the group network, or average recordings of one place."),
]
RECIPES = {"group-network": "recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement(name, kind, f"{__name__}.{target}", 1, summary) for name, kind, target, summary in _COMPONENTS]
