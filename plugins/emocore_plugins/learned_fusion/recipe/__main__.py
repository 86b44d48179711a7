from pathlib import Path
from tempfile import TemporaryDirectory

import click
from safetensors.numpy import save_file

from emocore import Pipeline
from emocore.training.fusing import Learned
from emocore_plugins.context.recipe.photos import cache_option, read_people
from emocore_plugins.context.recipe.training import trainings
from emocore_plugins.fusion.recipe.readings import MODALITIES, held_out_readings
from emocore_plugins.learned_fusion.bundle import packed
from emocore_plugins.learned_fusion.fusions import Adaptive, Concat, LearnedOptions
from emocore_plugins.learned_fusion.recipe.lesson import lesson_of

WEIGHTS = Path(__file__).parents[1] / "weights"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@cache_option
def main(data: Path, cache: Path) -> None:
    """Train both fusions. DATA holds emotic/. Run it again after a change to any modality's weights."""
    people = read_people(data, "train")
    readings, lesson = held_out_readings(data, people, trainings(data, people, cache), cache), lesson_of(people)
    with Pipeline(MODALITIES, explainers=[]) as pipeline, TemporaryDirectory() as scratch:
        modalities, providers = pipeline.assembly.modalities, pipeline.assembly.providers
        for kind in (Adaptive, Concat):
            fusion = kind(LearnedOptions(), pipeline.resources)
            arrays, _ = fusion.fit(readings, modalities, lesson, 0, Path(scratch, kind.name))
            learned = Learned(lesson.space, tuple(modalities), arrays)
            save_file(packed(learned, {**providers, **modalities}), WEIGHTS / f"{kind.name}.safetensors")


if __name__ == "__main__":
    main()
