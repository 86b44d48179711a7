"""The mood of a group, and the average emotion of the people around someone."""

from emocore.hooks import Announcement, hookimpl

_EXPLAINERS = [
    ("group", "explainer:GroupExplainer", "Group mood from the faces and a Bayesian network over scene tags"),
    ("average", "average:Average", "Each emotion's share among the other people"),
]


@hookimpl
def emocore_components() -> list[Announcement]:
    return [
        Announcement(name, "explainer", f"{__name__}.{target}", 1, summary) for name, target, summary in _EXPLAINERS
    ]
