"""EMERSK's gait network, from silhouettes rendered of the walks in skeletons/."""

import cv2
import numpy as np
import pandas as pd

from emocore.labels import GAIT_EMOTIONS
from emocore.plugin import LabelledRows, LabelSpace
from emocore.training.recipes import SEED, RecipeRun, designed
from emocore_plugins.gait.emersk.modality import FRAMES, EmerskGait, centred
from emocore_plugins.gait.features import ANKLES, EARS, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS
from emocore_plugins.gait.recipe.motion import Clip, read_clips, retargeted
from emocore_plugins.gait.recipe.simulation import FRAME_RATES, MOST_PITCH, turned
from emocore_plugins.gait.window import PERIOD_S

_CANVAS, _PIXELS_PER_METRE = 128, 56
_FRACTION_BITS = 3
_LIMBS = {ELBOWS: 0.11, WRISTS: 0.085, KNEES: 0.18, ANKLES: 0.13}  # thickness in metres, by the joint at the far end
_TRUNK, _NECK, _HEAD = 0.2, 0.11, 0.21

TEST_FOLD = 4  # its actors are left for the benchmark
VIEWS = 32


def rendered(clip: Clip, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, FRAMES, SIDE, SIDE): from any side and up to 35° above, at any frame rate, on bodies of any build."""
    rates = rng.choice(FRAME_RATES, (count, 1))
    times_s = np.floor((np.arange(FRAMES) + 1 - FRAMES) * PERIOD_S * rates + 1e-6) / rates
    joints = retargeted(clip.at(times_s, rng), 0.05, rng)
    seen = turned(joints, rng.uniform(0, 2 * np.pi, (count, 1)), MOST_PITCH * rng.random((count, 1)) ** 1.5)[..., :2]
    points = (seen + rng.normal(0, 0.008, seen.shape)) * _PIXELS_PER_METRE + _CANVAS / 2
    builds, blurs = rng.uniform(0.85, 1.4, count), rng.uniform(0.5, 1.5, count)
    return np.array([[_mask(pose, *look) for pose in film] for film, *look in zip(points, builds, blurs, strict=True)])


def _mask(pose: np.ndarray, build: float, blur: float) -> np.ndarray:
    canvas = np.zeros((_CANVAS, _CANVAS), np.uint8)

    def stroke(points: np.ndarray, metres: float) -> None:
        fixed = (points * 2**_FRACTION_BITS).astype(np.int32)
        cv2.polylines(canvas, [fixed], False, 255, round(metres * _PIXELS_PER_METRE), shift=_FRACTION_BITS)

    for part, thickness in _LIMBS.items():
        for side in (0, 1):
            stroke(pose[part - 1 : part + 1, side], build * thickness)
    head, chest, pelvis = pose[[EARS, SHOULDERS, HIPS]].mean(1)
    for side in (0, 1):
        stroke(np.array([(pose[SHOULDERS, side] + 0.8 * chest + 0.2 * pelvis) / 2, pose[HIPS, side]]), build * _TRUNK)
    stroke(pose[SHOULDERS], build * _LIMBS[ELBOWS])
    stroke(np.array([chest, head]), _NECK)
    stroke(np.array([head, head]), _HEAD)
    return centred(cv2.GaussianBlur(canvas, (0, 0), blur))


def films_of(clips: pd.DataFrame, views: int) -> np.ndarray:
    """`views` for each clip in turn."""
    rng = np.random.default_rng(SEED)
    return np.concatenate([rendered(clip, views, rng) for clip in clips.motion])


@designed
def make(run: RecipeRun) -> None:
    clips = read_clips(run.data / "skeletons", "emotion_gait").query("fold != @TEST_FOLD")
    labels, folds = (np.repeat(column.to_numpy(), VIEWS) for column in (clips.label, clips.fold))
    targets = (labels[:, None] == np.array(GAIT_EMOTIONS)).astype(np.float64)
    labelled = LabelledRows(LabelSpace(classes=GAIT_EMOTIONS), targets, np.full(len(targets), 1 / VIEWS), folds)
    run.finish("gait-emersk", run.trainer(EmerskGait, [films_of(clips, VIEWS)], labelled))
