import logging
from pathlib import Path

import click
import numpy as np
from platformdirs import user_cache_path
from safetensors.numpy import save_file

from emocore_plugins.face.network import FaceNet
from emocore_plugins.face.recipe.calibrate import calibrate
from emocore_plugins.face.recipe.train import train

WEIGHTS = Path(__file__).parents[1] / "weights"


def save(network: FaceNet) -> None:
    halved = {name: values.cpu().half() for name, values in network.state_dict().items()}
    save_file({name: values.contiguous().numpy() for name, values in halved.items()}, WEIGHTS / "face.safetensors")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache", type=click.Path(path_type=Path), default=user_cache_path("emocore-recipes"))
@click.option("--epochs", default=32, show_default=True)
@click.option("--device", default="cpu", show_default=True)
def main(data: Path, cache: Path, epochs: int, device: str) -> None:
    """Train and calibrate the face weights. DATA holds fer/, oasis/ and diffusionfer/. Run it again to resume."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("emocore").setLevel(logging.INFO)
    save(train(data, cache / "face.pt", epochs, device))
    fitted = {name: np.ascontiguousarray(values) for name, values in calibrate(data).items()}
    save_file(fitted, WEIGHTS / "calibration.safetensors")


if __name__ == "__main__":
    main()
