"""The default face network and its calibration, from fer/, oasis/ and diffusionfer/."""

from emocore.training.recipes import Workshop
from emocore_plugins.face.recipe.calibrate import calibrate
from emocore_plugins.face.recipe.train import train

_EPOCHS = 32


def make(workshop: Workshop) -> None:
    epochs = workshop.design.get("epochs", _EPOCHS)
    network = train(workshop.data, workshop.cache.path(f"face-{epochs}"), epochs, workshop.device)
    workshop.save("face", {name: values.cpu().half().numpy() for name, values in network.state_dict().items()})
    make_calibration(workshop)


def make_calibration(workshop: Workshop) -> None:
    workshop.save("face-calibration", calibrate(workshop.data, workshop.resources()))
