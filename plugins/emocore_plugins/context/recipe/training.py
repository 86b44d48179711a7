"""What the heads are fitted on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emocore.labels import DIMENSIONS
from emocore.plugin import Absent, Evidence
from emocore.training.emotic import EmoticLabels
from emocore.training.recipes import Workshop
from emocore_plugins.context.modalities import BodyModality, ContextModality
from emocore_plugins.context.recipe.fitting import GUESSES, Examples, Knowledge, fit_head, held_out_evidence, kinship_of
from emocore_plugins.context.recipe.photos import CachedEmbeddings, frames_of
from emocore_plugins.context.recipe.prompts import prompt_directions
from emocore_plugins.context.siglip_text import TextEmbedder


@dataclass(frozen=True)
class Training:
    """One modality's view of the people."""

    cues: list[np.ndarray | Absent]
    examples: Examples  # those whose cue is not absent
    knowledge: Knowledge

    def head(self) -> dict[str, np.ndarray]:
        return fit_head(self.examples, self.knowledge)

    def held_out(self, guesses: tuple[str, ...] = GUESSES) -> list[Evidence | Absent]:
        answers = iter(held_out_evidence(self.examples, self.knowledge, guesses))
        return [cue if isinstance(cue, Absent) else next(answers) for cue in self.cues]


def trainings(workshop: Workshop, people: pd.DataFrame) -> dict[str, Training]:
    """For `context` and for `body`."""
    data, embeddings = workshop.data, CachedEmbeddings(workshop)
    text = TextEmbedder(workshop.resources(), workshop.cache.folder)
    by_photo = [embeddings.cues(frame) for frame in frames_of(data, people)]
    labels, photos = EmoticLabels.of(people), people.file.to_numpy()
    others = pd.read_csv(data / "emotic" / "skeletons.csv.gz").dropna(subset=list(DIMENSIONS))
    kinship = kinship_of(EmoticLabels.of(others[(others.split == "train") & ~others.coco_id.isin(people.coco_id)]))

    def training(name: str, cue: str) -> Training:
        cues = [value for photo in by_photo for value in photo[cue]]
        rows = np.flatnonzero([not isinstance(value, Absent) for value in cues])
        examples = Examples(np.array([cues[row] for row in rows], np.float64), labels[rows], photos[rows])
        return Training(cues, examples, Knowledge(prompt_directions(name, text), kinship))

    return {one.model: training(one.model, one.needs[0]) for one in (ContextModality, BodyModality)}
