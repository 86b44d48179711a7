"""The weights of `mcaer`, from emotic/."""

from emocore.training.recipes import RecipeRun, designed
from emocore_plugins.shared.emotic import people_file


@designed
def make(run: RecipeRun) -> None:
    run.finish("mcaer", run.trainer_on(people_file(run.data), "mcaer")[0])
