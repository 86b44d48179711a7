from pathlib import Path

import click
import numpy as np
from safetensors.numpy import save_file

from emocore_plugins.context.recipe.photos import cache_option, read_people
from emocore_plugins.context.recipe.training import trainings

WEIGHTS = Path(__file__).parents[1] / "weights"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@cache_option
def main(data: Path, cache: Path) -> None:
    """Fit the heads of `context` and `body`. DATA holds emotic/."""
    for name, training in trainings(data, read_people(data, "train"), cache).items():
        arrays = {key: np.ascontiguousarray(values) for key, values in training.head().items()}
        save_file(arrays, WEIGHTS / f"{name}.safetensors")


if __name__ == "__main__":
    main()
