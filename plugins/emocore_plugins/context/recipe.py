"""The heads of `context` and `body`, from emotic/."""

from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.embedding_fit import trainings
from emocore_plugins.shared.emotic import read_people


def make(run: RecipeRun) -> None:
    for name, training in trainings(run, read_people(run.data, "train")).items():
        run.save(name, training.head())
