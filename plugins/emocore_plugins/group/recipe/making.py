"""The group network, from oasis/ and the bundled face weights."""

from emocore.training.recipes import Workshop
from emocore_plugins.group.fitting import fit
from emocore_plugins.group.recipe.oasis import Oasis, make_tagger


def make(workshop: Workshop) -> None:
    resources, cache = workshop.resources(), workshop.cache.folder
    tagger = make_tagger(resources, cache)
    fit(tagger, Oasis.read(workshop.data, resources, cache).photos(tagger)).save(workshop.path("group-network"))
