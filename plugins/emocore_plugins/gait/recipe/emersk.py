"""EMERSK's gait network, from silhouettes rendered of the walks in skeletons/."""

import numpy as np
import pandas as pd

from emocore.labels import GAIT_EMOTIONS
from emocore.training.fusing import Lesson
from emocore.training.recipes import SEED, Workshop, designed
from emocore.training.space import LabelSpace
from emocore_plugins.gait.emersk.modality import EmerskGait
from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.gait.recipe.rendering import rendered

TEST_FOLD = 4  # its actors are left for the benchmark
VIEWS = 32


def films_of(clips: pd.DataFrame, views: int) -> np.ndarray:
    """`views` for each clip in turn."""
    rng = np.random.default_rng(SEED)
    return np.concatenate([rendered(clip, views, rng) for clip in clips.motion])


@designed
def make(workshop: Workshop) -> None:
    clips = read_clips(workshop.data / "skeletons", "emotion_gait").query("fold != @TEST_FOLD")
    labels, folds = (np.repeat(column.to_numpy(), VIEWS) for column in (clips.label, clips.fold))
    targets = (labels[:, None] == np.array(GAIT_EMOTIONS)).astype(np.float64)
    lesson = Lesson(LabelSpace(classes=GAIT_EMOTIONS), targets, np.full(len(targets), 1 / VIEWS), folds)
    workshop.finish("gait-emersk", workshop.course(EmerskGait, [films_of(clips, VIEWS)], lesson))
