"""The weights of `peri`, from emotic/."""

from emocore.training.recipes import Workshop, designed


@designed
def make(workshop: Workshop) -> None:
    workshop.finish("peri", workshop.course_on(workshop.data / "emotic" / "people.csv", "peri")[0])
