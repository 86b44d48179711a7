"""The posture weights, from emotic/."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from emocore.training.recipes import Workshop, designed
from emocore_plugins.posture.measurements import measure
from emocore_plugins.posture.reader import EMOTION_OUTPUTS, inputs_for, member_outputs
from emocore_plugins.posture.recipe.calibrate import scaling, validated
from emocore_plugins.posture.recipe.people import People
from emocore_plugins.posture.recipe.train import stacked, train
from emocore_plugins.posture.skeleton import shortfall, skeletons_of

_MEMBERS = 4


def fitted(training: pd.DataFrame, validation: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each network leaves out a fold of the photos, and its answers there calibrate the ensemble."""
    people, judges = People.of(training), People.of(validation)
    ranges = np.nanpercentile(measure(skeletons_of(people.visible)), (0.5, 99.5), axis=0)
    folds = list(GroupKFold(_MEMBERS).split(training, groups=training.coco_id))
    arrays = stacked([train(people[rows], ranges, seed) for seed, (rows, _) in enumerate(folds)])

    def logits_of(whom: People) -> np.ndarray:
        return member_outputs(arrays, inputs_for(whom.visible, ranges)[1])[..., EMOTION_OUTPUTS]

    shares = people.labels.emotions.astype(np.float64)
    held_out = np.empty_like(shares)
    for member, (_, rows) in enumerate(folds):
        held_out[rows] = logits_of(people[rows])[member]
    passed = validated(held_out, shares) & validated(logits_of(judges).mean(0), judges.labels.emotions)
    calibration = scaling(held_out[:, passed], shares[:, passed])
    return {**arrays, **calibration, "ranges": ranges, "prior": shares.sum(0) / shares.sum(), "validated": passed}


def make(workshop: Workshop) -> None:
    emotic = workshop.data / "emotic"
    table = pd.read_csv(emotic / "skeletons.csv.gz")
    table = table[[shortfall(skeleton) is None for skeleton in skeletons_of(People.of(table).visible)]]
    # The people whose photos we have stay unseen: they test the real pose estimator, and fusions are fitted on them.
    has_photo = table.coco_id.isin(pd.read_csv(emotic / "people.csv").coco_id)
    workshop.save("posture", fitted(table[(table.split == "train") & ~has_photo], table[table.split == "val"]))


@designed
def make_emersk(workshop: Workshop) -> None:
    course, _ = workshop.course_on(workshop.data / "emotic" / "people.csv", "posture", architecture="emersk")
    workshop.finish("posture-emersk", course)
