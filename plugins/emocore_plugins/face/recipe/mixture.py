"""What the face network learns from: each set's share, its targets, and how far its labels are believed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from emocore.labels import EMOTIONS
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.face_sets import Faces, one_hot
from emocore_plugins.shared.ferplus import FerSplit, read_split
from emocore_plugins.shared.picture_sets import allowed_by

Teacher = Callable[[np.ndarray], np.ndarray]  # crops (N, 48, 48) to scores (N, 7)

_ANY = np.ones(len(EMOTIONS))
_FER_DRAWS = (1.4, 3.5, 2.5, 0.55, 1.3, 1.0, 0.75)  # by emotion: the base network knows smiles and blank faces
_MOST_POSED_TURN, _FRONTAL = 60, 15  # degrees


@dataclass(frozen=True)
class Source:
    """The training faces of one set."""

    faces: np.ndarray  # (N, 48, 48) uint8
    targets: np.ndarray  # (N, 7) shares; zeros for a face in a mask
    weights: np.ndarray  # (N,) how often each is drawn, as a share of all draws
    noise: float  # the share of its labels that are taken to be random

    @classmethod
    def of(
        cls, faces: np.ndarray, targets: np.ndarray, share: float, noise: float, weights: np.ndarray | None = None
    ) -> Source:
        weights = np.ones(len(faces)) if weights is None else weights
        return cls(faces, targets, share * weights / weights.sum(), noise)


def vote_shares(split: FerSplit) -> tuple[np.ndarray, np.ndarray]:
    """The faces that have five votes or more, and their shares. A lone vote is often a slip, so it counts half."""
    usable = split.votes.sum(1) >= 5
    votes = (split.votes[usable] - 0.5).clip(0)
    return split.faces[usable], votes / votes.sum(1, keepdims=True)


def sources(run: RecipeRun, framing: np.ndarray, teacher: Teacher) -> list[Source]:
    """FER comes first. Where a label only rules emotions out, the teacher chooses among the rest."""

    def among(crops: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        scores = (teacher(crops) + 1e-6) * allowed
        return scores / scores.sum(1, keepdims=True)

    def meshed(name: str) -> Faces:
        faces = Faces.of(run, name, "train")
        return faces[faces.has_mesh]

    def labelled(faces: Faces, share: float, noise: float) -> Source:
        faces = faces[one_hot(faces.table).any(1) & (faces.table.get("like_fer_eval", 0) == 0)]
        targets = one_hot(faces.table)
        return Source.of(faces.crops(framing), targets, share, noise, (targets @ targets.mean(0)) ** -0.5)

    def smiles(faces: Faces, share: float, noise: float) -> Source:
        crops = faces.crops(framing)
        return Source.of(crops, among(crops, allowed_by(faces.table)), share, noise)

    def portraits(faces: Faces) -> Source:
        crops, pain = faces.crops(framing), (faces.table.label == "pain").to_numpy()
        return Source.of(crops, among(crops, allowed_by(faces.table)), 0.065, 0.05, np.where(pain, 0.4, 1))

    def turned_heads(faces: Faces) -> Source:
        """A turned head is to read as the same sitter does from the front."""
        turns = faces.table[["pan", "tilt"]].abs().max(axis=1)
        frontal, faces = faces[turns <= _FRONTAL], faces[turns <= _MOST_POSED_TURN]
        resting = pd.DataFrame(among(frontal.crops(framing), _ANY)).groupby(frontal.table.subject).mean()
        return Source.of(faces.crops(framing), resting.loc[faces.table.subject].to_numpy(), 0.03, 0.1)

    def masks(faces: Faces) -> Source:
        crops = faces.crops(framing)
        return Source.of(crops, among(crops, _ANY) * (faces.table["mask"] == 0).to_numpy()[:, None], 0.015, 0.1)

    fer_faces, shares = vote_shares(read_split(run.data / "fer", "train"))
    return [
        Source.of(fer_faces, shares, 0.48, 0.0, shares @ _FER_DRAWS),
        labelled(Faces.of(run, "nhfi", "train"), 0.13, 0.12),  # cut so tightly that a face is there, mesh or not
        labelled(meshed("expw"), 0.10, 0.35),
        labelled(meshed("diffusionfer"), 0.015, 0.1),
        portraits(meshed("portraits")),
        smiles(meshed("genki"), 0.07, 0.02),
        smiles(meshed("mtfl"), 0.095, 0.08),
        turned_heads(meshed("pointing")),
        masks(Faces.of(run, "masks", "train")),
    ]
