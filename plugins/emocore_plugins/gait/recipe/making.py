"""The default gait weights, from skeletons/."""

import numpy as np
import pandas as pd

from emocore.training.recipes import Workshop
from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.gait.recipe.train import Folds
from emocore_plugins.gait.recipe.walking import fit_walking


def fitted(folds: Folds, others: pd.DataFrame) -> dict[str, np.ndarray]:
    everyone = np.ones(len(folds.labels), bool)
    networks, emotions = folds.trait_networks(everyone), folds.emotions(everyone)
    arrays = {
        **networks.rhythm.arrays("rhythm"),
        **networks.traits.arrays("traits"),
        **fit_walking([folds.varied, folds.clean], others, networks.rhythm).arrays("walking"),
        "emotion.weights": emotions.coef_.T,
        "emotion.bias": emotions.intercept_,
    }
    return {name: values.astype(np.float32) for name, values in arrays.items()}


def make(workshop: Workshop) -> None:
    folder = workshop.data / "skeletons"
    others = pd.concat([read_clips(folder, "bandai"), read_clips(folder, "style100")])
    workshop.save("gait", fitted(Folds(read_clips(folder, "emotion_gait")), others))
