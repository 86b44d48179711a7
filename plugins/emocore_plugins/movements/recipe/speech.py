"""The weights of `speaking`, from sentences whose sound tells when they are spoken, and from faces that say nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from emocore import Pipeline
from emocore.hooks import Announcement
from emocore.plugin import Absent, Batch, Frame, Modality, Sound
from emocore.training.recipes import SEED, RecipeRun
from emocore_plugins.movements.sound import BLOCK_S, block_levels_db
from emocore_plugins.movements.speech import Window, moment_of
from emocore_plugins.shared.face_sets import read_set

SILENT_VIDEOS = ("people/intel_two_faces.mp4", "emotion/pexels_crying_to_smiling.mp4")
_STILLS, _STILL_FRAMES = 40, 30
_LONGEST_PAUSE_S = 0.3  # inside a sentence
_SILENT_WEIGHT, _SLOW_WEIGHT = 0.4, 0.4


class _Watching(Modality):
    """Makes a pipeline compute the cues."""

    needs = ("face_mesh", "sound")

    def predict(self, batch: Batch) -> list[Absent]:
        return [Absent("only watching")] * len(batch.rows)


@dataclass(frozen=True)
class Track:
    """One person in one clip. The first frame, which shows no motion, is left out."""

    person: str
    motions: np.ndarray
    is_speaking: np.ndarray
    weight: float


def make(run: RecipeRun) -> None:
    run.save("movements-speech", fitted(tracks_of(run)))


def fitted(tracks: Sequence[Track]) -> dict[str, np.ndarray]:
    motions, truth = np.vstack([one.motions for one in tracks]), np.concatenate([one.is_speaking for one in tracks])
    scaler, shares = StandardScaler().fit(motions), [one.weight for one in tracks for _ in one.motions]
    model = LogisticRegression(alpha=100 / 3, max_iter=1000).fit(scaler.transform(motions), truth, shares)
    weights = model.coef_[0] / scaler.scale_
    return {"weights": weights, "bias": model.intercept_ - scaler.mean_ @ weights}


def sentences(data: Path) -> dict[Path, str]:
    """Each clip's speaker. CREMA-D's are one actor's, and each of GRID's has its own."""
    clips = sorted(path for path in (data / "videos" / "speaking").iterdir() if path.suffix == ".mp4")
    return {path: "cremad" if path.stem.startswith("cremad") else path.stem for path in clips}


def watching(run: RecipeRun) -> Pipeline:
    return run.pipeline("watching", plugins=[Announcement("watching", "modality", f"{__name__}:_Watching", 1)])


def read_clip(pipeline: Pipeline, path: Path) -> tuple[list[Frame], list[Sound]]:
    batches = []
    for outcome in pipeline.analyse([path]):
        if isinstance(outcome, Exception):
            raise outcome
        batches.append(outcome.batch)
    sounds = [sound for batch in batches for sound in batch.cues["sound"] if isinstance(sound, Sound)]
    return [frame for batch in batches for frame in batch.frames], sounds


def is_spoken(sounds: Sequence[Sound], times_s: np.ndarray) -> np.ndarray:
    """Whether frames fall in a clip's one sentence: its longest loud stretch, with the pauses inside it."""
    levels = block_levels_db(np.concatenate([one.samples for one in sounds]), sounds[0].rate)
    noise, voice = np.percentile(levels, [15, 95])
    loud = np.flatnonzero(np.convolve(levels > noise + 0.35 * (voice - noise), np.ones(3), "same") == 3)
    longest = max(np.split(loud, np.flatnonzero(np.diff(loud) > _LONGEST_PAUSE_S / BLOCK_S) + 1), key=len)
    blocks = (times_s - sounds[0].time_s) / BLOCK_S + 1  # at about the middle of each frame
    return (blocks >= longest[0] - 1) & (blocks <= longest[-1] + 2)


def tracks_of(run: RecipeRun) -> list[Track]:
    rng, clips, tracks = np.random.default_rng(SEED), sentences(run.data), list[Track]()
    with watching(run) as pipeline:
        for path, speaker in clips.items():
            frames, sounds = read_clip(pipeline, path)
            weight = list(clips.values()).count(speaker) ** -0.4  # one actor's many clips must not decide it
            small = [replace(one, image=worsened(one.image, rng)) for one in frames]
            for copy in (frames, small, swaying(frames, 1, 1, rng)):
                tracks += _tracks(pipeline, copy, speaker, sounds, weight, also_slow=copy is frames)
        for name in SILENT_VIDEOS:
            frames, _ = read_clip(pipeline, run.data / "videos" / name)
            tracks += _tracks(pipeline, frames, name, (), _SILENT_WEIGHT)
        for _, face in zip(range(_STILLS), read_set(run.data, "genki", "train")[1], strict=False):
            tracks += _tracks(pipeline, _still_clip(face, rng), "stills", (), _SILENT_WEIGHT)
    return tracks


def worsened(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At half the size, with a camera's noise."""
    return _noisy(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 3, rng)


def swaying(frames: Sequence[Frame], sway: float, noise: float, rng: np.random.Generator) -> list[Frame]:
    """The clips' speakers hold their heads still, and a model must not learn that a moving head is silent."""
    (height, width), phases, moved = frames[0].image.shape[:2], rng.uniform(0, 2 * np.pi, 4), []
    for frame in frames:
        tilt, nod, *shift = sway * np.sin(phases + (frame.time_s or 0) * np.array([4, 7, 3, 5]))
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 8 * tilt, 1)
        matrix[1] = matrix[1] * (1 + 0.04 * nod) - (0, 0, 0.02 * nod * height)
        matrix[:, 2] += 0.06 * height * np.array(shift)
        image = cv2.warpAffine(frame.image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
        moved.append(replace(frame, image=_noisy(image, noise, rng)))
    return moved


def _still_clip(face: np.ndarray, rng: np.random.Generator) -> list[Frame]:
    """Of a photo, from steady and clean to moving and noisy."""
    scale, (sway, noise) = rng.uniform(0.5, 1.5), rng.uniform(-0.3, 1, 2).clip(min=0)
    image = cv2.resize(np.pad(face, [(len(face) // 4,)] * 2 + [(0,)], "edge"), None, fx=scale, fy=scale)
    return swaying([Frame(image, "still", index, index / 25) for index in range(_STILL_FRAMES)], sway, 6 * noise, rng)


def _noisy(image: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    return (image + spread * rng.standard_normal(image.shape, np.float32)).clip(0, 255).astype(np.uint8)


def _tracks(
    pipeline: Pipeline,
    frames: Sequence[Frame],
    person: str,
    sounds: Sequence[Sound],
    weight: float,
    also_slow: bool = True,
) -> Iterator[Track]:
    """Everyone in the frames, and with `also_slow` again at half the frame rate."""
    seen: dict[int, list[tuple[float, np.ndarray]]] = {}
    for row in pipeline.session().analyse(frames).batch.rows:
        if row.figure.face and (mesh := row.figure.face.mesh) is not None:
            seen.setdefault(row.figure.id, []).append((row.frame.time_s or 0.0, moment_of(row.frame.image, mesh)))
    for moments in seen.values():
        for some, share in [(moments, 1.0), *[(moments[::2], _SLOW_WEIGHT)] * also_slow]:
            window, motions = None, []
            for time_s, moment in some:
                motions.append((window := Window.after(window, time_s, moment)).motion())
            if len(times_s := np.array([time_s for time_s, _ in some[1:]])):
                truth = is_spoken(sounds, times_s) if sounds else np.zeros(len(times_s), bool)
                yield Track(person, np.array(motions[1:]), truth, weight * share)
