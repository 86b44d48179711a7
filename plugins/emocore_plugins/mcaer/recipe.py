"""The weights of `mcaer`, from emotic/."""

from emocore.training.recipes import RecipeRun, designed


@designed
def make(run: RecipeRun) -> None:
    run.finish("mcaer", run.trainer_on(run.data / "emotic" / "people.csv", "mcaer")[0])
