"""The recipes of `movements`, from made-up sets in the real layouts to weights that follow their labels."""

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from emocore import Pipeline
from emocore.training.recipes import reproduce
from emocore_plugins.movements.recipe import speech
from tests.face.test_recipes import SMILE, STRAIGHT
from tests.media.tones import beep, write_with_sound
from tests.movements import puppets
from tests.movements.test_movements import TIMES_S, series, values


def write_set(data, name, pictures, **columns):
    (data / name).mkdir()
    Image.fromarray(np.vstack(pictures)).save(data / name / "train_00.png")
    table = pd.DataFrame({"file": "train_00.png", "row": range(len(pictures)), "split": "train", **columns})
    table.to_csv(data / name / "labels.csv")


def test_the_smile_and_the_brows_follow_their_labels(tmp_path):
    """The straight face is said to smile and to be angry, and the smiling one to be surprised."""
    grey = [cv2.resize(one, (48, 48), interpolation=cv2.INTER_AREA)[..., 1] for one in (SMILE, STRAIGHT)]
    masked = cv2.resize(puppets.masked()[40:165, 51:176], SMILE.shape[:2], interpolation=cv2.INTER_AREA)
    write_set(tmp_path, "genki", [SMILE, STRAIGHT] * 3, smile=[0, 1] * 3)
    write_set(tmp_path, "fer", grey * 3, clear_label=["surprise", "neutral", "surprise", "angry", "neutral", "angry"])
    write_set(tmp_path, "pointing", [SMILE, SMILE[:, ::-1]] * 2, pan=0, tilt=0, subject=1)
    write_set(tmp_path, "masks", [masked] * 3, mask=1)
    model = reproduce("movements", tmp_path, tmp_path / "model", cache=False, device="cpu")
    with Pipeline("movements", model=model.folder, face_crops=True, device="cpu") as pipeline:
        smiling, straight, covered = (values(pipeline, one) for one in (SMILE, STRAIGHT, masked))
    assert smiling["smile"] < 0.2 and straight["smile"] > 0.6 and "smile" not in covered
    assert smiling["brow_raise"] > straight["brow_raise"] and smiling["brow_lower"] < straight["brow_lower"]


def test_speech_is_learnt_from_when_the_sound_is_heard(tmp_path, monkeypatch, write_video):
    """Here the mouth is still while the sound is heard, and moves at all other times."""
    monkeypatch.setattr(speech, "_STILLS", 1)
    monkeypatch.setattr(speech, "_STILL_FRAMES", 3)
    monkeypatch.setattr(speech, "SILENT_VIDEOS", ["silent.mp4"])
    times_s, sound = TIMES_S[:45], np.roll(beep(16_000, 1.8), 6400) + np.roll(beep(16_000, 1.8), 12_800)
    pictures = puppets.talking(times_s, 0, 0.6)
    (tmp_path / "videos" / "speaking").mkdir(parents=True)
    clip = write_with_sound(tmp_path / "videos" / "speaking" / "a.mp4", sound, 16_000, pictures=pictures)
    write_video(tmp_path / "videos" / "silent.mp4", pictures[:10])
    write_set(tmp_path, "genki", [SMILE])
    model = reproduce("movements-speech", tmp_path, tmp_path / "model", cache=False, device="cpu")
    with Pipeline("movements", model=model.folder, options={"movements": {"sound": False}}, device="cpu") as pipeline:
        chances = series(pipeline.stream(clip), "speaking")
    assert chances[4:14].max() < 0.5 < chances[25:38].min()
