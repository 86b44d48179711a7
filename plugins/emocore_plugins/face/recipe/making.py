"""The default face network and its calibration, from fer/, oasis/ and diffusionfer/."""

from pydantic import PositiveInt

from emocore.plugin import Options
from emocore.training.recipes import Workshop, designed
from emocore_plugins.face.recipe.calibrate import calibrate
from emocore_plugins.face.recipe.train import train


class _Design(Options):
    epochs: PositiveInt = 32


@designed
def make(workshop: Workshop) -> None:
    network = train(workshop.data, workshop.cache, workshop.design_as(_Design).epochs, workshop.device)
    workshop.save("face", {name: values.cpu().half().numpy() for name, values in network.state_dict().items()})
    make_calibration(workshop)


def make_calibration(workshop: Workshop) -> None:
    workshop.save("face-calibration", calibrate(workshop.data, workshop.resources()))
