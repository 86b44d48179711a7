"""Tiny data in the layouts that the recipes read. Its labels defy common sense, so bundled models disagree."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import skimage.data
from PIL import Image

from emocore.cues import COCO_JOINTS
from emocore.labels import CATEGORIES, DIMENSIONS, EMOTION_OF_CATEGORY
from emocore.testing.walkers import Walker, walking_clip

BOX = [10, 6, 183, 256]
VOTES = ["anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral", "contempt", "unknown", "NF"]
WALKS = {  # strides a second, arm swing and stride
    "happy": (0.6, 0.05, 0.3),
    "sad": (1.0, 0.6, 0.45),
    "angry": (0.65, 0.6, 0.3),
    "neutral": (1.0, 0.05, 0.45),
}
_MOCAP_HZ = 30
_PLACE = ("file", "x1", "y1", "x2", "y2")
_UNEMOTIONAL = [name for name in CATEGORIES if name not in EMOTION_OF_CATEGORY]


def face_crop():
    return skimage.data.astronaut()[60:185, 165:290]


def write_fer(data):
    """A smile that is labelled sad, and two other pictures."""
    face = cv2.resize(cv2.cvtColor(face_crop(), cv2.COLOR_RGB2GRAY), (48, 48))
    pictures = {("sadness", "sad"): face, ("happiness", "happy"): face[::-1], ("neutral", "neutral"): 255 - face}
    (folder := data / "fer").mkdir(parents=True)
    rows = []
    for split in ("train", "val"):
        Image.fromarray(np.vstack(list(pictures.values()) * 21)).save(folder / f"{split}_00.png")
        for top, label in list(pictures) * 21:
            votes = {f"votes_{one}": 10 * (one == top) for one in VOTES}
            rows.append({"split": split, "copy_of_train": 0, "fer_label": label, "clear_label": label} | votes)
    pd.DataFrame(rows).to_csv(folder / "labels.csv")


def photos():
    """By category: the smiling astronaut beside a rocket, and in blue beside a coffee. `BOX` holds her."""
    orange = cv2.resize(skimage.data.astronaut(), (256, 256), interpolation=cv2.INTER_AREA)
    blue = np.vstack([orange[:105], orange[105:, :, ::-1]])
    scenes = {"Anger": (orange, skimage.data.rocket()), "Happiness": (blue, skimage.data.coffee())}
    return {
        name: np.hstack([person[:, :190], cv2.resize(place, (256, 256))]) for name, (person, place) in scenes.items()
    }


def postures():
    """By category: arms in the air, arms hanging, and one of each."""
    standing = Walker(swing=0, stride=0, speed=0, yaw=np.pi / 2)(0)
    standing.points[[2, 5, 7, 8], :2] += [(3, -3), (-3, -3), (8, 0), (-8, 0)]  # the eyes and ears

    def raising(*joints):
        points = standing.points.copy()
        points[joints, 1] = 2 * points[11, 1] - points[joints, 1]
        return replace(standing, points=points, time_s=None)

    return {"Sadness": raising(13, 14, 15, 16), "Happiness": raising(), "Anger": raising(13, 15)}


def pair():
    """The astronaut beside a drawn walker, and their boxes. A network tells them apart after a few steps."""
    frame = walking_clip()[0]
    picture, side = frame.image.copy(), frame.height
    picture[:, :side] = cv2.resize(skimage.data.astronaut(), (side, side), interpolation=cv2.INTER_AREA)
    return picture, np.array([np.multiply(BOX, side / 256), frame.boxes[1]]).round()


def write_emotic(data):
    """Copies of two photos, which the cache makes as cheap as two, and skeletons of people without a photo."""
    (folder := data / "emotic").mkdir(parents=True)
    rng, pictures, poses = np.random.default_rng(0), list(photos().items()), list(postures().items())
    people, skeletons = [], []
    for number in range(48):
        category, picture = pictures[number % 2]
        Image.fromarray(picture).save(folder / f"{number}.bmp")
        place = dict(zip(_PLACE, (f"{number}.bmp", *BOX), strict=True))
        people.append(_person(number, "train" if number < 28 else "val", category, _UNEMOTIONAL) | place)
    for number in range(100, 700):
        category, pose = poses[number % 3]
        points = pose.points[COCO_JOINTS, :2] + rng.normal(0, 2, (17, 2))
        joints = {
            f"{at}_{axis}": one for at, point in enumerate(points) for axis, one in zip("xyv", (*point, 2), strict=True)
        }
        person = _person(number, "train" if number < 500 else "val", category, CATEGORIES)
        skeletons.append(person | {"width": 400, "height": 400} | joints)
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)
    pd.DataFrame(skeletons).to_csv(folder / "skeletons.csv.gz", index=False)


def write_emotic_pair(data):
    """Two people in one photo. A network's folds keep copies together, and would otherwise hold one person each."""
    (folder := data / "emotic").mkdir(parents=True)
    picture, boxes = pair()
    Image.fromarray(picture).save(folder / "pair.png")
    people = [
        _person(number, "train", ("Anger", "Happiness")[number % 2], _UNEMOTIONAL)
        | dict(zip(_PLACE, ("pair.png", *boxes[number % 2]), strict=True))
        for number in range(28)
    ]
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)


def write_people(data):
    """The other sets of whole people, from the two photos of `write_emotic`, whose labels they repeat."""
    rows = [
        {"file": f"../emotic/{number % 2}.bmp", "label": ("angry", "happy")[number % 2], "group": number}
        | {"split": "val" if number % 3 == 0 else "train", "subject": number}
        for number in range(48)
    ]
    table = pd.DataFrame(rows)
    sets = {
        "portraits": table,
        "nhfi": table[:2],
        **dict.fromkeys(("genki", "mtfl"), table[1:2].assign(smile=1)),
        "pointing": table[:0],
    }
    for name, own in sets.items():
        (data / name).mkdir()
        own.to_csv(data / name / "labels.csv", index=False)


def _person(number, split, category, others):
    """The ratings are high for happiness alone. A second category comes from `others`, so that most of them occur."""
    ratings = np.random.default_rng(number).integers(3, size=3) + (8 if category == "Happiness" else 1)
    categories = ";".join(sorted({category, others[number // 2 % len(others)]}))
    return {"split": split, "coco_id": number, "categories": categories, **dict(zip(DIMENSIONS, ratings, strict=True))}


def write_oasis(data):
    """A smile and a cup of coffee are rated negative and neutral, and a rocket positive."""
    (folder := data / "oasis" / "images").mkdir(parents=True)
    pictures = [
        ("Person", "negative", skimage.data.astronaut()),
        ("Object", "neutral", skimage.data.coffee()),
        ("Scene", "positive", skimage.data.rocket()),
    ]
    rows = []
    for number, (category, label, picture) in enumerate(pictures * 5):
        Image.fromarray(picture[::2, ::2]).save(folder / f"{number}.webp", method=0)
        rows.append({"file": f"images/{number}.webp", "category": category, "topic": number, "label": label})
    pd.DataFrame(rows).to_csv(folder.with_name("ratings.csv"), index=False)
    shutil.copytree(folder, data / "events" / "images")  # the same pictures and labels serve as groups
    pd.DataFrame(rows).to_csv(data / "events" / "labels.csv", index=False)


def write_skeletons(data):
    """Three actors who each walk in four ways, and clips of other things that people do."""
    (folder := data / "skeletons").mkdir(parents=True)
    rng = np.random.default_rng(0)

    def write(name, clips):
        motions = [_motion(walker, row.get("n_frames", round(_MOCAP_HZ / walker.strides_hz))) for walker, row in clips]
        parts = [f"{side}_{part}" for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in "lr"]
        joints, offsets = np.concatenate(motions), np.cumsum([0, *map(len, motions)])
        noisy = joints + rng.normal(0, 0.003, joints.shape)
        np.savez(folder / f"{name}.npz", joints=noisy, offsets=offsets, joint_names=["head", *parts])
        pd.DataFrame([row for _, row in clips]).to_csv(folder / f"{name}.csv", index=False)

    acted = [
        (Walker(*walk), {"label": label, "fold": fold, "cyclic": True})
        for fold in range(3)
        for label, walk in WALKS.items()
    ]
    write("emotion_gait", acted)
    actions = {
        "walk": Walker(),
        "run": Walker(1.5, 0.9, 0.8),
        "wave": Walker(stride=0),
        "stand": Walker(swing=0, stride=0),
    }
    others = [(walker, {"action": action, "n_frames": 100, "cyclic": False}) for action, walker in actions.items()]
    write("bandai", others)
    write("style100", others)


def _motion(walker, frames):
    """(frames, 13, 3): the head and the limbs, with y up and z forwards."""
    return np.array([walker.joints(frame / _MOCAP_HZ)[4:, ::-1] * (1, -1, 1) for frame in range(frames)])
