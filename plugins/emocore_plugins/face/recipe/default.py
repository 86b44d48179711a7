"""The default face network and its calibration, from fer/, oasis/ and diffusionfer/."""

from pydantic import PositiveInt

from emocore.plugin import Options
from emocore.training.recipes import RecipeRun, designed
from emocore_plugins.face.recipe.calibrate import calibrate
from emocore_plugins.face.recipe.train import train


class _Design(Options):
    epochs: PositiveInt = 32


@designed
def make(run: RecipeRun) -> None:
    network = train(run.data, run.cache, run.design_as(_Design).epochs, run.device)
    run.save("face", {name: values.cpu().half().numpy() for name, values in network.state_dict().items()})
    make_calibration(run)


def make_calibration(run: RecipeRun) -> None:
    run.save("face-calibration", calibrate(run.data, run.resources()))
