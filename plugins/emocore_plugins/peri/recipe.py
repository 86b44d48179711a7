"""The weights of `peri`, from emotic/."""

from emocore.training.recipes import RecipeRun, designed
from emocore_plugins.shared.emotic import people_file


@designed
def make(run: RecipeRun) -> None:
    run.finish("peri", run.trainer_on(people_file(run.data), "peri")[0])
