"""Both learned fusions, from emotic/ and the modalities' bundled weights."""

from pathlib import Path
from tempfile import TemporaryDirectory

from emocore.training.fusing import Learned
from emocore.training.recipes import Workshop
from emocore_plugins.context.recipe.photos import read_people
from emocore_plugins.context.recipe.training import trainings
from emocore_plugins.fusion.recipe.readings import MODALITIES, held_out_readings
from emocore_plugins.learned_fusion.bundle import packed
from emocore_plugins.learned_fusion.fusions import Adaptive, Concat, LearnedOptions
from emocore_plugins.learned_fusion.recipe.lesson import lesson_of


def make(workshop: Workshop) -> None:
    people = read_people(workshop.data, "train")
    readings, lesson = held_out_readings(workshop, people, trainings(workshop, people)), lesson_of(people)
    with workshop.pipeline(MODALITIES) as pipeline, TemporaryDirectory() as scratch:
        modalities, providers = pipeline.assembly.modalities, pipeline.assembly.providers
        for kind in (Adaptive, Concat):
            fusion = kind(LearnedOptions(), pipeline.resources)
            arrays, _ = fusion.fit(readings, modalities, lesson, 0, Path(scratch, kind.name))
            learned = Learned(lesson.space, tuple(modalities), arrays)
            workshop.save(kind.name, packed(learned, {**providers, **modalities}))
