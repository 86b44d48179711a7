from pathlib import Path

import click
from safetensors.numpy import save_file

from emocore.training.emotic import EmoticLabels
from emocore_plugins.context.recipe.photos import cache_option, read_people
from emocore_plugins.context.recipe.training import trainings
from emocore_plugins.fusion.recipe.fitting import fit_weights
from emocore_plugins.fusion.recipe.readings import held_out_readings, modalities

WEIGHTS = Path(__file__).parents[1] / "weights" / "pool.safetensors"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@cache_option
def main(data: Path, cache: Path) -> None:
    """Fit the weights of `pool`. DATA holds emotic/. Run it again after a change to any modality's weights."""
    people = read_people(data, "train")
    readings = held_out_readings(data, people, trainings(data, people, cache), cache)
    save_file(fit_weights(readings, EmoticLabels.of(people), modalities()), WEIGHTS)


if __name__ == "__main__":
    main()
