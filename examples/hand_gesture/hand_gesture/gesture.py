"""The `gesture` modality. Its scores come from geometry: they are neither trained nor calibrated."""

import numpy as np

from emocore.plugin import Absent, Batch, Evidence, Modality
from emocore.scores import sigmoid
from hand_gesture.hands import MIDDLE_KNUCKLE, WRIST, Hand

KNUCKLES, TIPS = [5, 9, 13, 17], [8, 12, 16, 20]  # from the index finger to the little one
STRETCHED = {"open": (1, 1, 1, 1), "fist": (0, 0, 0, 0), "pointing": (1, 0, 0, 0), "victory": (1, 1, 0, 0)}


class Gesture(Modality):
    """Its labels are no emotions, so it is reported beside the other modalities and does not vote."""

    needs = ("hands",)
    labels = (*STRETCHED, "other")

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        return [hands if isinstance(hands, Absent) else read(highest(hands)) for hands in batch.cues["hands"]]


def highest(hands: list[Hand]) -> Hand:
    return min(hands, key=lambda hand: hand.points[:, 1].mean())


def read(hand: Hand) -> Evidence:
    points = hand.points - hand.points[WRIST]
    reach = np.linalg.norm(points[TIPS], axis=1) / np.linalg.norm(points[KNUCKLES], axis=1)
    stretched = sigmoid(12 * (reach - 1.35))
    matches = np.where(list(STRETCHED.values()), stretched, 1 - stretched).prod(1)
    shape = points / np.linalg.norm(points[MIDDLE_KNUCKLE]) * (-1 if hand.side == "left" else 1, 1, 1)
    return Evidence(
        np.append(matches, max(1 - matches.sum(), 0)),
        features=np.concatenate([reach, shape.ravel()]),  # what `emocore train` fits a head on
        details={"hand": hand.side},
    )
