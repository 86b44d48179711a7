"""The heads of `context` and `body`, from emotic/."""

from emocore.training.recipes import Workshop
from emocore_plugins.context.recipe.photos import read_people
from emocore_plugins.context.recipe.training import trainings


def make(workshop: Workshop) -> None:
    for name, training in trainings(workshop, read_people(workshop.data, "train")).items():
        workshop.save(name, training.head())
