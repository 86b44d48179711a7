"""The weights of `mcaer`, from emotic/."""

from emocore.training.recipes import Workshop, designed


@designed
def make(workshop: Workshop) -> None:
    workshop.finish("mcaer", workshop.course_on(workshop.data / "emotic" / "people.csv", "mcaer")[0])
