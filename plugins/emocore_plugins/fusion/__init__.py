"""Ways to join the modalities."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"pool": "recipe:make_pool", "adaptive": "recipe:make_learned", "concat": "recipe:make_learned"}


_FUSIONS = [
    ("pool", "pool:Pool", "Weighted log-ratios; a new modality joins with no training"),
    ("adaptive", "learned:Adaptive", "Learned weights for each person"),
    ("concat", "learned:Concat", "Two dense layers on the joined features"),
]


@hookimpl
def emocore_components() -> list[Announcement]:
    return [Announcement(name, "fusion", f"{__name__}.{target}", 1, summary) for name, target, summary in _FUSIONS]
