"""Sets the anomaly threshold on people that no modality was trained on: EMOTIC's validation photos."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from safetensors.numpy import save_file

from emocore import Pipeline
from emocore.plugin import Evidence, Frame, Readings
from emocore_plugins.anomaly.conflict import Comparison
from emocore_plugins.anomaly.explainer import AnomalyOptions
from emocore_plugins.context.recipe.photos import CachedEmbeddings, cache_option, frames_of, read_people

WEIGHTS = Path(__file__).with_name("weights") / "anomaly.safetensors"
MODALITIES = ("face", "posture", "context", "body")  # gait needs video
_SHARE = 0.05


class Reader:
    """The modalities' readings of given people, with the slow embeddings cached."""

    def __init__(self, cache: Path) -> None:
        self._embeddings = CachedEmbeddings(cache)
        self._pipeline = Pipeline(MODALITIES, explainers=[])
        self.modalities, self.labels = self._pipeline.assembly.modalities, self._pipeline.assembly.labels
        self._comparison = Comparison(self.modalities, self.labels)

    def read(self, frames: Iterable[Frame]) -> list[Readings]:
        cued = (replace(frame, cues=self._embeddings.cues(frame)) for frame in frames)
        return [readings for frame in cued for readings in self._pipeline.session().analyse([frame]).readings]

    def conflict(self, readings: Readings) -> float:
        return max(self._comparison.conflicts(readings, AnomalyOptions().least_information).values(), default=0.0)


def with_faces(people: Iterable[Readings]) -> list[Readings]:
    return [readings for readings in people if isinstance(readings["face"], Evidence)]


def threshold_of(conflicts: list[float], share: float = _SHARE) -> float:
    """The conformal quantile: a new person of the same kind exceeds it with a chance of at most `share`."""
    return sorted([*conflicts, 1.0])[math.ceil((len(conflicts) + 1) * (1 - share)) - 1]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@cache_option
def main(data: Path, cache: Path) -> None:
    """Fit the threshold. DATA holds emotic/. Run it again whenever a modality's weights change."""
    reader = Reader(cache)
    # People whose face was read conflict most often, so a threshold set on them also holds for portraits.
    people = with_faces(reader.read(frames_of(data, read_people(data, "val"))))
    conflicts = [reader.conflict(readings) for readings in people]
    threshold = threshold_of(conflicts)
    WEIGHTS.parent.mkdir(exist_ok=True)
    save_file({"threshold": np.array([threshold])}, WEIGHTS)
    click.echo(
        f"Threshold {threshold:.3f}; {np.count_nonzero(conflicts)} of {len(conflicts)} people have any conflict."
    )


if __name__ == "__main__":
    main()
