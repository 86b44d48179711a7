"""The weights of `pool`, from emotic/ and the modalities' bundled weights."""

from emocore.training.emotic import EmoticLabels
from emocore.training.recipes import Workshop
from emocore_plugins.context.recipe.photos import read_people
from emocore_plugins.context.recipe.training import trainings
from emocore_plugins.fusion.recipe.fitting import fit_weights
from emocore_plugins.fusion.recipe.readings import held_out_readings, modalities


def make(workshop: Workshop) -> None:
    people = read_people(workshop.data, "train")
    readings = held_out_readings(workshop, people, trainings(workshop, people))
    workshop.save("pool", fit_weights(readings, EmoticLabels.of(people), modalities(workshop)))
