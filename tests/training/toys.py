"""A third party's modalities, which give features and no scores."""

import numpy as np

from emocore.hooks import Announcement
from emocore.plugin import Absent, Evidence, Modality, NetworkInput, NetworkModality, Options


class TintOptions(Options):
    channels: int = 3


class Tint(Modality):
    """The mean colour of the upper half of a person's box."""

    Options = TintOptions
    half = 0
    calls = 0

    def predict(self, batch):
        type(self).calls += 1
        return [self._read(row) for row in batch.rows]

    def _read(self, row):
        left, top, right, bottom = row.figure.box.astype(int)
        colour = np.array_split(row.frame.image[top:bottom, left:right], 2)[self.half].mean((0, 1))
        return Evidence(features=colour[: self.options.channels] / 255) if colour.max() > 20 else Absent("too dark")


class Hem(Tint):
    """The same of the lower half."""

    half = 1


class Mute(Modality):
    def predict(self, batch):
        return [Evidence() for _ in batch.rows]


class Swatch(NetworkModality):
    """Comes without weights."""

    architecture = "tests.training.toy_network:SwatchNet"
    weights = "swatch"
    inputs = (NetworkInput((4, 4, 3)), NetworkInput((1,), "float32"))

    def samples(self, batch):
        images = [row.frame.image for row in batch.rows]
        return [(one[::8, ::8], np.float32([one.mean() / 255])) if one.any() else Absent("black") for one in images]


PLUGINS = [
    Announcement(kind.__name__.lower(), "modality", f"{__name__}:{kind.__name__}", 1)
    for kind in (Tint, Hem, Mute, Swatch)
]
TOY = {"plugins": PLUGINS, "face_crops": True, "device": "cpu", "threads": 1}
RED, GREEN, BLUE = (190, 60, 60), (60, 190, 60), (60, 60, 190)


def picture(upper, lower=None, seed=0):
    """32x32, with enough noise that no two are copies."""
    rng = np.random.default_rng(seed)
    colours = np.repeat([upper, upper if lower is None else lower], 16, 0)[:, None]
    return (colours + rng.integers(-15, 16, 3) + rng.integers(-40, 41, (32, 32, 1))).clip(0, 255).astype(np.uint8)
