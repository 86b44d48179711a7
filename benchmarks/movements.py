"""The figures of docs/movements.md."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np
import pandas as pd
import yaml
from safetensors.numpy import save_file
from scipy.ndimage import binary_dilation, label
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore import Pipeline
from emocore.plugin import Frame
from emocore.training.recipes import RecipeRun
from emocore_plugins.movements.modality import MEASURES
from emocore_plugins.movements.recipe import speech
from emocore_plugins.movements.speech import LipSpeech
from emocore_plugins.shared.face_sets import read_set

_NAMES = [one.name for one in MEASURES]
_LABELS = yaml.safe_load(Path(__file__).with_name("movements_labels.yaml").read_text())
_SIDEWAYS = 10  # degrees


def measured(pipeline: Pipeline, pictures: Iterable[np.ndarray]) -> pd.DataFrame:
    people = (pipeline(picture).people[0] for picture in pictures)
    return pd.DataFrame([person.modalities["movements"].values or {} for person in people], columns=_NAMES)


def watched(pipeline: Pipeline, frames: Sequence[Frame], name: str, people: int = 1) -> np.ndarray:
    """(people, frames), from the picture's left; NaN where there is no value."""
    values = np.full((people, len(frames)), np.nan)
    for at, result in enumerate(pipeline.session().analyse(frames).results):
        for person in result.people:
            place = int(people * (person.box[0] + person.box[2]) / 2 / result.width)
            values[place, at] = (person.modalities["movements"].values or {}).get(name, np.nan)
    return values


def faces(run: RecipeRun) -> None:
    def auroc(name: str, title: str, table: pd.DataFrame, truth: pd.Series) -> list[str]:
        area = roc_auc_score(truth, table[name].fillna(table[name].median()))  # a face without a value counts too
        return [name, title, f"{len(table)} ({table[name].isna().sum()})", f"{area:.3f}"]

    with run.pipeline("movements", face_crops=True) as pipeline:
        genki, pictures = read_set(run.data, "genki", "test")
        values = measured(pipeline, pictures)
        rows = [auroc("smile", "GENKI: smile or none", values, genki.smile == 1)]
        fer, pictures = read_set(run.data, "fer", "test")
        wanted = fer.clear_label.isin(["neutral", "surprise", "angry"])
        shown = fer.clear_label[wanted].reset_index(drop=True)
        on_fer = measured(pipeline, (one for one, is_wanted in zip(pictures, wanted, strict=True) if is_wanted))
        for name, emotion in (("brow_raise", "surprise"), ("mouth_open", "surprise"), ("brow_lower", "angry")):
            some = shown.isin([emotion, "neutral"])
            rows.append(auroc(name, f"FER+ clear labels: {emotion} or neutral", on_fer[some], shown[some] == emotion))
        masks, pictures = read_set(run.data, "masks", "test")
        has_smile = measured(pipeline, pictures).smile.notna()
    print_table(["Measure", "Test faces", "Faces (without a value)", "AUROC"], rows)
    click.echo(f"A smile is given for {has_smile[masks['mask'] == 1].sum()} of {masks['mask'].sum()} masked faces.\n")


def gaze(run: RecipeRun) -> None:
    labelled = dict(sorted((row, side) for side, rows in _LABELS["gaze"].items() for row in rows))
    pictures = (one for row, one in enumerate(read_set(run.data, "mtfl", "test")[1]) if row in labelled)
    with run.pipeline("movements", face_crops=True) as pipeline:
        values, sides = measured(pipeline, pictures), pd.Series(labelled.values())
    called = pd.cut(values.gaze_yaw, [-np.inf, -_SIDEWAYS, _SIDEWAYS, np.inf], labels=["left", "ahead", "right"])
    signs = sides.map({"left": -1, "right": 1})
    hits = {
        "Left or right, by the sign": (np.sign(values.gaze_yaw) == signs)[signs.notna()],
        f"Left, ahead or right, cut at {_SIDEWAYS}°": (called.astype(object) == sides)[sides != "shut"],
        "Shut eyes are shut": values.blink[sides == "shut"] == 1,
        "Open eyes are open": values.blink[sides != "shut"] == 0,
    }
    print_table(["Eyes in photos", "Right"], [[title, f"{one.sum()} of {len(one)}"] for title, one in hits.items()])


def drift(run: RecipeRun) -> None:
    table, pictures = read_set(run.data, "pointing", "test")
    near = (table.pan.abs() <= 60) & (table.tilt.abs() <= 30)
    shown, table = [one for one, is_near in zip(pictures, near, strict=True) if is_near], table[near].reset_index()
    with run.pipeline("movements", face_crops=True) as pipeline:
        values = measured(pipeline, shown)
        halved = measured(
            pipeline, (cv2.resize(one, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for one in shown)
        )
    pan, tilt = table.pan.abs(), table.tilt.abs()
    ahead = values[(pan == 0) & (tilt == 0)].set_index(table.subject[(pan == 0) & (tilt == 0)])
    change = (values - ahead.loc[table.subject].to_numpy()).abs()
    parts = {f"Turned {angle}°": change[(pan == angle) & (tilt <= 15)] for angle in (15, 30, 45, 60)}
    parts |= {f"Nodded {angle}°": change[(tilt == angle) & (pan <= 15)] for angle in (15, 30)}
    parts["Half the size"] = (halved - values).abs()[(pan <= 30) & (tilt <= 15)]
    names = [name for name in _NAMES if name not in ("blink", "speaking")]
    rows = [
        [name, *(f"{part[name].mean():.{1 if 'gaze' in name else 2}f}" for part in parts.values())] for name in names
    ]
    print_table([f"Mean change, in {table.subject.nunique()} people", *parts], rows)


def blinks(run: RecipeRun) -> None:
    truths, calls, found, missed, false = [], [], 0, 0, 0
    with speech.watching(run) as reader, run.pipeline("movements") as pipeline:
        for name, people in _LABELS["eyes"].items():
            frames, _ = speech.read_clip(reader, run.data / "videos" / name)
            for labels, values in zip(people, watched(pipeline, frames, "blink", len(people)), strict=True):
                shut, unclear = np.zeros((2, len(frames)), bool)
                for marks, kind in ((shut, "shut"), (unclear, "unclear")):
                    for first, last in labels.get(kind, ()):
                        marks[first : last + 1] = True
                called, near = values >= 0.5, binary_dilation(shut) | unclear
                truths.append(shut[shut | ~near])
                calls.append(called[shut | ~near])
                (closures, count), (runs, called_count) = label(binary_dilation(shut)), label(called)
                hits = sum(called[closures == at + 1].any() for at in range(count))
                strays = sum(not near[runs == at + 1].any() for at in range(called_count))
                found, missed, false = found + hits, missed + count - hits, false + strays
    truth, called = np.concatenate(truths), np.concatenate(calls)
    shares = [
        f"{one:.1%}" for one in ((truth == called).mean(), balanced_accuracy_score(truth, called), 1 - truth.mean())
    ]
    headers = ["Frames", "Right", "Balanced", "Always open", "Closures found", "False blinks"]
    print_table(headers, [[len(truth), *shares, f"{found} of {found + missed}", false]])


def speaking(run: RecipeRun) -> None:
    """Each speaker meets a model that was fitted without them."""
    tracks, clips, rng = speech.tracks_of(run), speech.sentences(run.data), np.random.default_rng(1)
    hits: dict[str, list[np.ndarray]] = {}
    with speech.watching(run) as reader, run.pipeline("movements") as pipeline, TemporaryDirectory() as folder:
        for path, speaker in clips.items():
            weights = Path(folder, f"{speaker}.safetensors")
            if not weights.exists():
                save_file(speech.fitted([one for one in tracks if one.person != speaker]), weights)
            resources = replace(run, made={"movements-speech": weights}).resources()
            pipeline.assembly.providers["lip_speech"] = LipSpeech(LipSpeech.Options(), resources)
            frames, sounds = speech.read_clip(reader, path)
            truth = speech.is_spoken(sounds, np.array([frame.time_s for frame in frames]))
            mute = [replace(frame, sound=None) for frame in frames]
            cases = {
                "Mouth alone": (mute, truth),
                "Mouth alone, at half the size with noise": (
                    [replace(one, image=speech.worsened(one.image, rng)) for one in mute],
                    truth,
                ),
                "Mouth alone, with a swaying camera": (speech.swaying(mute, 1, 1, rng), truth),
                "Mouth alone, at half the frame rate": (mute[::2], truth[::2]),
                "With sound": (frames, truth),
            }
            for title, (some, right) in cases.items():
                hits.setdefault(title, []).append((watched(pipeline, some, "speaking")[0] >= 0.5) == right)
            hits.setdefault("Never speaking (the baseline)", []).append(~truth)
            # The same person after the sentence, forwards and backwards, is the neighbour who listens.
            quiet = frames[np.flatnonzero(truth)[-1] + 10 :]
            loop = (quiet + quiet[-2:0:-1]) * len(frames)
            pair = [replace(one, image=np.hstack([one.image, loop[at].image])) for at, one in enumerate(frames)]
            neighbour = watched(pipeline, pair, "speaking", 2)[1] >= 0.5
            hits.setdefault("A silent neighbour, with the speaker's sound", []).append(~neighbour)
    rows = [[title, len(np.concatenate(some)), f"{np.concatenate(some).mean():.1%}"] for title, some in hits.items()]
    print_table(["Speaking", "Frames", "Right"], rows)


_PARTS = {part.__name__: part for part in (faces, gaze, drift, blinks, speaking)}


@click.command()
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
@cache_option
def main(data: Path, parts: tuple[str, ...], cache: Path) -> None:
    """DATA holds genki/, fer/, masks/, mtfl/, pointing/ and videos/. By default, all PARTS are measured."""
    run = recipe_run(data, cache)
    for part in parts or _PARTS:
        _PARTS[part](run)


if __name__ == "__main__":
    main()
