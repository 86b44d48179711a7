"""Situational knowledge: where a picture was taken, and what it is like."""

from emocore.hooks import Announcement, hookimpl

RECIPES = {"scene-vocabulary": "recipe:make"}


@hookimpl
def emocore_components() -> list[Announcement]:
    summary = "Place, indoor or outdoor, attributes and adjective-noun pairs"
    return [Announcement("scene", "explainer", f"{__name__}.explainer:SceneExplainer", 1, summary)]
