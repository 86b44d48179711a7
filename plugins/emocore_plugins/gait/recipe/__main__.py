from pathlib import Path

import click
import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.gait.recipe.train import Folds
from emocore_plugins.gait.recipe.walking import fit_walking

WEIGHTS = Path(__file__).parents[1] / "weights" / "gait.safetensors"


def save(folds: Folds, others: pd.DataFrame) -> None:
    everyone = np.ones(len(folds.labels), bool)
    networks, emotions = folds.trait_networks(everyone), folds.emotions(everyone)
    arrays = {
        **networks.rhythm.arrays("rhythm"),
        **networks.traits.arrays("traits"),
        **fit_walking([folds.varied, folds.clean], others, networks.rhythm).arrays("walking"),
        "emotion.weights": emotions.coef_.T,
        "emotion.bias": emotions.intercept_,
    }
    save_file({name: np.ascontiguousarray(values, np.float32) for name, values in arrays.items()}, WEIGHTS)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Train and calibrate the gait weights. DATA holds skeletons/."""
    folder = data / "skeletons"
    others = pd.concat([read_clips(folder, "bandai"), read_clips(folder, "style100")])
    save(Folds(read_clips(folder, "emotion_gait")), others)


if __name__ == "__main__":
    main()
