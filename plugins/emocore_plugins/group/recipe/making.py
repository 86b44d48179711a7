"""The group network, from oasis/ and the bundled face weights."""

from emocore.training.recipes import Workshop
from emocore_plugins.group.fitting import fit
from emocore_plugins.group.recipe.oasis import Oasis, make_tagger


def make(workshop: Workshop) -> None:
    tagger = make_tagger(workshop.resources(), workshop.cache.folder)
    fit(tagger, Oasis.read(workshop).photos(tagger)).save(workshop.path("group-network"))
