"""Motion capture, and bodies of BlazePose's proportions that act it out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from emocore_plugins.gait.features import ANKLES, EARS, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS

RATE_HZ = 30
_PARTS = ("head", "{}_shoulder", "{}_elbow", "{}_wrist", "{}_hip", "{}_knee", "{}_ankle")
# Metres, for a leg of 0.85. Rigs differ in these, and a model would learn the rig from them.
_TORSO, _NECK, _HALF_SHOULDERS, _HALF_HIPS = 0.63, 0.245, 0.185, 0.1
_LIMBS = {ELBOWS: 0.33, WRISTS: 0.26, KNEES: 0.43, ANKLES: 0.42}


@dataclass(frozen=True)
class Clip:
    joints: np.ndarray  # (frames, 7 parts, 2 sides, 3), y up
    cyclic: bool

    def at(self, times_s: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(V, T, 7, 2, 3) joints at (V, T) times that end at 0, each row from a random place in the clip."""
        count = len(self.joints)
        earliest = 0 if self.cyclic else min(-times_s.min() * RATE_HZ, count - 1)
        frames = rng.uniform(earliest, count - 1, (len(times_s), 1)) + times_s * RATE_HZ
        frames = frames if self.cyclic else np.maximum(frames, 0)
        before, share = np.floor(frames).astype(int), (frames % 1)[..., None, None, None]
        return self.joints[before % count] * (1 - share) + self.joints[(before + 1) % count] * share


def read_clips(folder: Path, name: str) -> pd.DataFrame:
    """The set's table, with a `motion` column of clips."""
    table = pd.read_csv(folder / f"{name}.csv")
    with np.load(folder / f"{name}.npz") as arrays:
        names = arrays["joint_names"].tolist()
        joints = arrays["joints"][:, [[names.index(part.format(side)) for side in "lr"] for part in _PARTS]]
        pieces = np.split(joints.astype(np.float32), arrays["offsets"][1:-1])
    return table.assign(motion=np.array(list(map(Clip, pieces, table.cyclic, strict=True))))


def retargeted(joints: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    """The same bone directions on new bodies, whose bones vary in length by `spread`."""

    def bone(vectors: np.ndarray, length: float) -> np.ndarray:
        lengths = length * rng.normal(1, spread, (len(joints), 1, 1, 1))
        return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6) * lengths

    old = np.moveaxis(joints, 2, 0)
    chest, pelvis = old[SHOULDERS].mean(2, keepdims=True), old[HIPS].mean(2, keepdims=True)
    new, new_chest = np.empty_like(old), bone(chest - pelvis, _TORSO)
    new[EARS] = new_chest + bone(old[EARS] - chest, _NECK)
    new[SHOULDERS] = new_chest + bone(old[SHOULDERS] - chest, _HALF_SHOULDERS)
    new[HIPS] = bone(old[HIPS] - pelvis, _HALF_HIPS)
    for part, length in _LIMBS.items():
        new[part] = new[part - 1] + bone(old[part] - old[part - 1], length)
    return np.moveaxis(new, 0, 2)


def restyled(joints: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    """With the arms and the legs moving more, or less, than they did."""
    gains = np.ones((len(joints), 1, joints.shape[2], 1, 1))
    gains[:, :, [ELBOWS, WRISTS]] = rng.lognormal(0, 2 * spread, (len(joints), 1, 1, 1, 1))
    gains[:, :, [KNEES, ANKLES]] = rng.lognormal(0, spread, (len(joints), 1, 1, 1, 1))
    rest = joints.mean(1, keepdims=True)
    return rest + gains * (joints - rest)


def traits_of(joints: np.ndarray) -> np.ndarray:
    """(V, 3) for walks that head along +z: the logs of the arm swing and of the stride, and how high the head is."""
    arms, legs = joints[:, :, WRISTS] - joints[:, :, SHOULDERS], joints[:, :, ANKLES] - joints[:, :, HIPS]
    neck = (joints[:, :, EARS] - joints[:, :, SHOULDERS]).mean(2)
    swing, stride = (limbs[..., 2].std(1).mean(1) for limbs in (arms, legs))
    return np.column_stack(
        [np.log(swing + 0.01), np.log(stride + 0.01), (neck[..., 1] / np.linalg.norm(neck, axis=-1)).mean(1)]
    )
