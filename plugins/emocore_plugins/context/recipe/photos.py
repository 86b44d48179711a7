"""EMOTIC's people with photos, and their embeddings as the real providers make them."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from tqdm import tqdm

from emocore.plugin import Batch, Figure, Frame, Network, NetworkSpec, Resources, Row
from emocore.training.recipes import Workshop
from emocore_plugins.context.embeddings import BackgroundOptions, Backgrounds, CropOptions, Crops


def read_people(data: Path, split: str) -> pd.DataFrame:
    """One split of `emotic/people.csv`, with the people of a photo next to each other."""
    people = pd.read_csv(data / "emotic" / "people.csv")
    return people[people.split == split].sort_values("file", kind="stable", ignore_index=True)


def frames_of(data: Path, people: pd.DataFrame) -> Iterator[Frame]:
    """Each photo with its people's boxes, in the table's order."""
    for file, shown in tqdm(people.groupby("file"), "Photos", disable=None, leave=False):
        image = np.asarray(Image.open(data / "emotic" / str(file)).convert("RGB"))
        yield Frame(image, str(file), boxes=shown[["x1", "y1", "x2", "y2"]].to_numpy(np.float64))


class CachingResources(Resources):
    """Keeps a network's answers on disk, by their input, so a change to the cropping never meets a stale answer."""

    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop.lent.store, workshop.lent.device, workshop.lent.threads)
        self._cache = workshop.cache.folder

    def network(self, spec: NetworkSpec) -> Network:
        network = super().network(spec)
        folder = self._cache / f"embeddings-{self.digests[str(spec.weights[0])][:8]}-{spec.revision}"
        folder.mkdir(parents=True, exist_ok=True)

        def run(inputs: Sequence[Any]) -> list[np.ndarray]:
            path = folder / f"{hashlib.sha256(inputs[0][0].pixels().tobytes()).hexdigest()[:24]}.npy"
            if not path.exists():
                np.save(path, network(*inputs)[0])
            return [np.load(path)]

        return Network(lambda: run, 1)


class CachedEmbeddings:
    def __init__(self, workshop: Workshop) -> None:
        resources = CachingResources(workshop)
        self._providers = (Backgrounds(BackgroundOptions(), resources), Crops(CropOptions(), resources))

    def cues(self, frame: Frame) -> dict[str, list[Any]]:
        """`background_embedding` and `body_embedding` for each of a photo's given boxes."""
        boxes = np.zeros((0, 4)) if frame.boxes is None else frame.boxes
        batch = Batch([frame], [Row(frame, 0, Figure(number, box)) for number, box in enumerate(boxes)], {"shot": [0]})
        return {cue: values for one in self._providers for cue, values in one.provide(batch, one.new_memory()).items()}
