"""Whole people with the seven emotions, from which the readers of bodies and scenes, and the fusions, are fitted.

Posed portraits bring the negative emotions. Everyday photos bring ordinary people, and close-ups bring surprise and
faces at rest. All are also shown with covered faces and before other backdrops, so that neither tells the class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from tqdm import tqdm

from emocore.geometry import areas
from emocore.plugin import Absent, Analysis, Evidence, Frame, Pose
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared import retouching
from emocore_plugins.shared.emotic import EmoticLabels, fold_of, read_people
from emocore_plugins.shared.picture_sets import NEGATIVE, Picture, allowed_by, among, pictures_of, read_labels

PLAIN, COVERED, MOVED, MOVED_AND_COVERED = "plain", "covered", "moved", "moved and covered"
CLOSE_UPS = {"nhfi": 900, "genki": 400, "mtfl": 500, "pointing": 100}  # training pictures; a third as many are held out
_SHARES = {  # of each set, in every fit
    "portraits": 0.42, "emotic": 0.17, "events": 0.12, "oasis": 0.05,
    "nhfi": 0.1, "genki": 0.05, "mtfl": 0.07, "pointing": 0.02,
}  # fmt: skip
_ORDINARY = among("happy", "neutral")
_AT_EVENTS = {"positive": _ORDINARY, "neutral": _ORDINARY, "negative": NEGATIVE + among("neutral")}
_UNORDINARY_TOPICS = "face|pose|Boxing|Intensity|Surprise"  # of OASIS
_WITHOUT_FACE = np.array([0.1, 0.02, 0.06, 0.2, 0.1, 0.02, 0.5])  # divides what a label leaves open
_MOST_PEOPLE = 3
_LEAST_HEIGHT, _LEAST_TO_RETOUCH = 48, 120  # pixels


@dataclass(frozen=True)
class Photo:
    source: str  # its set
    name: str
    group: str  # shared by its versions and its near copies
    picture: Picture
    shares: np.ndarray  # (N, 7)
    boxes: np.ndarray | None  # (N, 4); None until its people have been found
    is_held_out: bool  # from the training of the face and of posture
    version: str = PLAIN

    def frame(self) -> Frame:
        return Frame(self.picture(), self.name, boxes=self.boxes)


@dataclass(frozen=True)
class People:
    """Arrays and tables have a row for each person of each photo."""

    photos: Sequence[Photo]

    @cached_property
    def table(self) -> pd.DataFrame:
        columns = ["source", "name", "group", "is_held_out", "version"]
        return pd.DataFrame([vars(photo) for photo in self.photos for _ in photo.shares], columns=columns)

    @cached_property
    def shares(self) -> np.ndarray:
        return np.concatenate([photo.shares for photo in self.photos])

    @cached_property
    def weights(self) -> np.ndarray:
        """They give each set its share, and sum to the number of different people."""
        sources = self.table.source
        weights = (sources.map(_SHARES) / sources.map(sources.value_counts())).to_numpy()
        return weights * (self.table.version == PLAIN).sum() / weights.sum()

    @property
    def prior(self) -> np.ndarray:
        counts = self.weights @ self.shares + 0.5
        return counts / counts.sum()

    @property
    def held_out(self) -> People:
        return People([photo for photo in self.photos if photo.is_held_out])

    def in_progress(self) -> Iterator[Photo]:
        return iter(tqdm(self.photos, "Photos", disable=None, leave=False))

    def analyses(self, run: RecipeRun, modalities: Sequence[str], **settings: Any) -> Iterator[Analysis]:
        """Of each photo, with its boxes given."""
        with run.caching_pipeline(modalities, **settings) as pipeline:
            for photo in self.in_progress():
                yield pipeline.inspect(photo.picture(), boxes=photo.boxes)


def labelled_people(run: RecipeRun) -> People:
    """From the training and validation splits. Where a label leaves several emotions open, `face` chooses."""
    scenery = pd.read_csv(run.data / "oasis" / "ratings.csv").query("category == 'Object' and label != 'negative'")
    scenes = pictures_of(run.data / "oasis", scenery)
    photos: list[Photo] = []
    with run.caching_pipeline(["face", "posture"]) as pipeline:
        for photo in tqdm(list(_listed(run.data)), "People", disable=None, leave=False):
            if photo.source in CLOSE_UPS:
                photo = replace(photo, boxes=np.array([[0.0, 0.0, *photo.picture().shape[1::-1]]]))
            photos += _versions(photo, pipeline.inspect(photo.picture(), boxes=photo.boxes), scenes)
    return People(photos)


def _listed(data: Path) -> Iterator[Photo]:
    """Their `shares` are still what the labels allow."""

    def photos(source: str, table: pd.DataFrame, allowed: np.ndarray, groups: pd.Series) -> Iterator[Photo]:
        splits = table.split if "split" in table else ["val" if fold_of(str(one)) < 2 else "train" for one in groups]
        rows = zip(table.index, groups, pictures_of(data / source, table), allowed, splits, strict=True)
        for number, group, picture, own, split in rows:
            if own.any() and split != "test":
                yield Photo(source, f"{source}/{number}", f"{source}/{group}", picture, own[None], None, split == "val")

    table = read_labels(data / "portraits")
    yield from photos("portraits", table, allowed_by(table), table.group)
    table = read_labels(data / "events")
    yield from photos("events", table, np.array([_AT_EVENTS[label] for label in table.label]), table.file)
    table = pd.read_csv(data / "oasis" / "ratings.csv").query("category == 'Person'")
    table = table[~table.topic.astype(str).str.contains(_UNORDINARY_TOPICS)]
    yield from photos("oasis", table, np.tile(_ORDINARY, (len(table), 1)), table.topic)
    for source, count in CLOSE_UPS.items():
        shuffled = read_labels(data / source).sample(frac=1, random_state=0)
        parts = [shuffled[shuffled.split == split][:most] for split, most in (("train", count), ("val", count // 3))]
        table = pd.concat(parts).sort_index()
        if source == "pointing":  # its sitters show nothing
            yield from photos(source, table, np.tile(among("neutral"), (len(table), 1)), table.subject)
        else:
            yield from photos(source, table, allowed_by(table), table.group)
    for file, shown in read_people(data, "train").groupby("file"):
        (picture,), boxes = pictures_of(data / "emotic", shown[:1]), shown[["x1", "y1", "x2", "y2"]].to_numpy(float)
        yield Photo("emotic", f"emotic/{file}", str(file), picture, EmoticLabels.of(shown).emotions, boxes, True)


def _guess_of(face: Evidence | Absent) -> np.ndarray:
    return _WITHOUT_FACE if isinstance(face, Absent) or face.scores is None else face.scores + 1e-3


def _versions(photo: Photo, found: Analysis, scenes: Sequence[Picture]) -> Iterator[Photo]:
    figures = [row.figure for row in found.batch.rows]
    boxes = np.array([figure.box for figure in figures]).reshape(-1, 4)
    rows, heights = np.arange(len(figures)), boxes[:, 3] - boxes[:, 1]
    if photo.boxes is None:
        largest = [at for at in np.argsort(-areas(boxes)) if figures[at].has_body and heights[at] >= _LEAST_HEIGHT]
        rows = np.array(largest[: 1 if photo.source == "portraits" else _MOST_PEOPLE], int)
    if not len(rows):
        return
    shares = photo.shares * np.array([_guess_of(found.readings[at]["face"]) for at in rows.tolist()])
    shares = photo.shares if photo.source == "emotic" else shares / shares.sum(1, keepdims=True)
    plain = replace(photo, shares=shares, boxes=boxes[rows])
    yield plain

    seed = crc32(photo.name.encode())
    face_boxes = np.array([figure.face.box for figure in figures if figure.face]).reshape(-1, 4)
    has_face = np.array([figures[at].face is not None for at in rows])
    is_large = heights[rows] >= (0 if photo.source in ("portraits", *CLOSE_UPS) else _LEAST_TO_RETOUCH)
    poses: list[Any] = [found.batch.cues["pose"][at] for at in rows.tolist()]
    has_pose = is_large & [isinstance(pose, Pose) and photo.source not in CLOSE_UPS for pose in poses]
    width, height = found.batch.frames[0].width, found.batch.frames[0].height

    def version(name: str, kept: np.ndarray, turn: int = 0) -> Iterator[Photo]:
        def picture() -> np.ndarray:
            image, rng = photo.picture(), np.random.default_rng([seed, len(name), turn])
            if MOVED in name:
                mask = np.any([pose.mask(width, height) for pose in compress(poses, has_pose)], 0)
                image = retouching.on_backdrop(image, mask, scenes[int(rng.integers(len(scenes)))](), rng)
            return retouching.covered(image, face_boxes, rng) if COVERED in name else image

        if kept.any():
            own = retouching.waist_up(boxes[rows]) if MOVED in name and photo.source != "portraits" else boxes[rows]
            yield replace(plain, picture=picture, shares=shares[kept], boxes=own[kept], version=name)

    # A close-up without its face shows nothing, and a few are enough to teach that.
    yield from version(COVERED, is_large & has_face & (photo.source not in CLOSE_UPS or seed % 6 == 0))
    if photo.source == "portraits":
        yield from version(COVERED, has_face, turn=1)
    yield from version(MOVED, has_pose)
    yield from version(MOVED_AND_COVERED, has_pose & has_face)
