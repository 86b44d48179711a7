"""The labelled faces, and how the product sees them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from tqdm import tqdm

from emocore.labels import EMOTIONS
from emocore.plugin import Cut
from emocore.training.recipes import RecipeRun, code_digest
from emocore_plugins.shared.anchors import RATINGS
from emocore_plugins.shared.facemesh import MeshFitter
from emocore_plugins.shared.ferplus import read_split
from emocore_plugins.shared.framing import views_of
from emocore_plugins.shared.head import Head
from emocore_plugins.shared.picture_sets import pictures_of, read_labels

WHOLE_PHOTOS = ("portraits", "london", "lfw")  # the others hold faces that are cut out


def read_set(data: Path, name: str, split: str | None = None) -> tuple[pd.DataFrame, Iterator[np.ndarray]]:
    """The rows, with any ratings moved from -1..1 to 1..10, and their RGB pictures."""
    if name == "fer":
        fer = read_split(data / name, split or "test")
        return fer.table, (cv2.cvtColor(face, cv2.COLOR_GRAY2RGB) for face in fer.faces)
    table = read_labels(data / name, split)
    if name == "diffusionfer":
        table[RATINGS] = 5.5 + 4.5 * table[RATINGS]
    return table, (picture() for picture in pictures_of(data / name, table))


def emotion_places(data: Path) -> np.ndarray:
    """(7, 2): the mean valence and arousal of each emotion's training faces in DiffusionFER."""
    return read_set(data, "diffusionfer", "train")[0].groupby("label")[RATINGS].mean().loc[list(EMOTIONS)].to_numpy()


def one_hot(table: pd.DataFrame) -> np.ndarray:
    """(N, 7); zeros for a label that is none of the seven."""
    return (table.label.to_numpy(str)[:, None] == np.array(EMOTIONS)).astype(np.float64)


@dataclass(frozen=True)
class Faces:
    table: pd.DataFrame
    pictures: list[np.ndarray]
    meshes: list[np.ndarray | None]
    is_cut: bool

    @classmethod
    def of(cls, run: RecipeRun, name: str, split: str, most: int | None = None) -> Faces:
        """Each picture, or the first `most`, with the mesh of its largest face."""
        table, pictures = read_set(run.data, name, split)
        table, shown = table[:most], list(islice(pictures, most))
        is_cut, fitter = name not in WHOLE_PHOTOS, MeshFitter(run.bundled)

        def meshes() -> list[np.ndarray | None]:
            progress = tqdm(shown, name, disable=None, leave=False)
            if is_cut:
                return [fit.mesh if fit else None for fit in map(fitter.fit_cut_face, progress)]
            with run.pipeline("face") as pipeline:
                found = [pipeline.inspect(picture).batch.cues["faces"][0] for picture in progress]
            return [max(some, key=lambda face: face.box[3] - face.box[1]).mesh if some else None for some in found]

        code = code_digest(fitter if is_cut else run.provider("faces", run.bundled))
        return cls(table, shown, run.cache.remembered(meshes, is_cut, code, digest_of(*shown)), is_cut)

    @property
    def has_mesh(self) -> np.ndarray:
        return np.array([mesh is not None for mesh in self.meshes], bool)

    @property
    def heads(self) -> list[Head | None]:
        return [None if mesh is None else Head.of(mesh) for mesh in self.meshes]

    def views(self, framing: np.ndarray, views: list[int]) -> list[list[Cut]]:
        paired = zip(self.pictures, self.heads, strict=True)
        return [views_of(picture, head, framing, views, is_cut=self.is_cut) for picture, head in paired]

    def crops(self, framing: np.ndarray) -> np.ndarray:
        """(N, 48, 48): what the network is given in video."""
        return np.array([first.pixels() for (first,) in self.views(framing, [0])])

    def __getitem__(self, kept: np.ndarray | pd.Series) -> Faces:
        rows = np.flatnonzero(kept)
        pictures, meshes = [self.pictures[row] for row in rows], [self.meshes[row] for row in rows]
        return Faces(self.table.iloc[rows].reset_index(drop=True), pictures, meshes, self.is_cut)


def digest_of(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
