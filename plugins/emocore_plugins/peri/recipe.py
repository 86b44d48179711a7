"""The weights of `peri`, from emotic/."""

from emocore.training.recipes import RecipeRun, designed


@designed
def make(run: RecipeRun) -> None:
    run.finish("peri", run.trainer_on(run.data / "emotic" / "people.csv", "peri")[0])
