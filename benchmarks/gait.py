"""Gait on Emotion-Gait's actor folds, and on the real pedestrians of the tracking videos."""

from contextlib import closing
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.command import data_argument, print_table
from emocore import Pipeline
from emocore.evaluation.metrics import bootstrap_interval, calibration_error
from emocore.geometry import ious
from emocore.labels import GAIT_EMOTIONS
from emocore.plugin import Evidence
from emocore_plugins.gait import features as at
from emocore_plugins.gait.modality import under_prior
from emocore_plugins.gait.recipe.default import EVERYDAY, Folds
from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.gait.recipe.simulation import Examples, clean_views, noisy_views
from emocore_plugins.gait.window import PoseWindow

VIDEOS = {"TUD-Campus": 71, "PETS09-S2L1": 200}  # frames
UNLABELLED = ("intel_two_walking", "intel_worker_walking", "intel_store_aisle")
WALKS_FROM, STANDS_BELOW = 0.3, 0.1  # box heights a second


def fold_row(name, folds, clips, scores):
    truth = folds.labels[clips]
    right, counts = np.bincount(clips, scores.argmax(1) == truth), np.bincount(clips)

    def balanced(rows):
        return np.mean(np.bincount(folds.labels[rows], right[rows]) / np.bincount(folds.labels[rows], counts[rows]))

    low, high = bootstrap_interval(balanced, len(counts))
    recalls = recall_score(truth, scores.argmax(1), average=None)
    # The scores are calibrated for equal shares, so the classes are drawn equally often.
    odds = 1 / np.bincount(truth)[truth]
    even = np.random.default_rng(0).choice(len(truth), 20_000, p=odds / odds.sum())
    accuracy = f"{recalls.mean():.1%} ({low:.0%} to {high:.0%})"
    return [name, accuracy, *(f"{one:.0%}" for one in recalls), f"{calibration_error(truth[even], scores[even]):.2f}"]


def bone_directions(folder):
    """Their mean and spread in each clip, over the whole rig."""
    with np.load(folder / "emotion_gait.npz") as arrays:
        bones = (arrays["joints"].astype(float) - arrays["joints"][:, arrays["parents"]])[:, 1:]
        clips = np.split(bones / (np.linalg.norm(bones, axis=-1, keepdims=True) + 1e-9), arrays["offsets"][1:-1])
    return np.array([np.concatenate([clip.mean(0), clip.std(0)], axis=None) for clip in clips])


def fold_rows(directions, folds, clean, noisy):
    def scores(traits, clips):
        held_out = np.empty((len(clips), len(GAIT_EMOTIONS)))
        for fold in folds.networks:
            rows = folds.of_clip[clips] == fold
            held_out[rows] = folds.emotions(folds.of_clip != fold).predict_proba(traits[rows])
        return clips, held_out

    def linear(features, strength):
        model = make_pipeline(
            StandardScaler(), LogisticRegression(alpha=1 / strength, class_weight="balanced", max_iter=500)
        )
        split = PredefinedSplit(folds.of_clip)
        return cross_val_predict(model, features, folds.labels, cv=split, method="predict_proba")

    _, through_noise = scores(folds.held_out_traits(noisy), noisy.clips)
    everyday = under_prior(through_noise, EVERYDAY["emotion.prior"])
    every = np.arange(len(directions))
    seen = folds.held_out_traits(clean)
    all_round = pd.DataFrame(seen).groupby(clean.clips).mean().to_numpy()
    exact = pd.DataFrame(clean.traits).groupby(clean.clips).mean().to_numpy()
    return [
        fold_row("Clean 3-D: linear baseline on bone directions", folds, every, linear(directions, strength=0.05)),
        fold_row("Clean 3-D: the four traits, measured exactly", folds, every, linear(exact, strength=1)),
        fold_row("`gait`, mean of 8 clean views", folds, *scores(all_round, every)),
        fold_row("`gait`, one clean view", folds, *scores(seen, clean.clips)),
        fold_row("`gait`, one noisy view", folds, noisy.clips, through_noise),
        fold_row("The same under the everyday shares", folds, noisy.clips, everyday),
    ]


def sightings(pipeline, video, frames):
    """Frame number, time, box, pose window and gait's answer for each person found."""
    with closing(pipeline.analyse([video])) as analyses:
        for analysis in analyses:
            batch = analysis.batch
            for row, window, reading in zip(batch.rows, batch.cues["pose_window"], analysis.readings, strict=True):
                if row.frame.index >= frames:
                    return
                yield row.frame.index, row.frame.time_s, row.figure.box, window, reading["gait"]


def matched(seen, truth_file):
    """A row for each annotated person and frame: their speed over the last 1.5 s, and the scores if there are any."""
    names = ["frame", "person", "left", "top", "width", "height", "flag"]
    truth = pd.read_csv(truth_file, names=names, usecols=range(7)).query(f"flag != 0 and frame <= {seen[-1][0] + 1}")
    frame_rate = seen[-1][0] / seen[-1][1]
    back = round(1.5 * frame_rate)
    feet = truth.assign(x=truth.left + truth.width / 2, y=truth.top + truth.height).groupby("person")[["x", "y"]]
    truth["speed"] = np.hypot(*feet.diff(back).to_numpy().T) / truth.height * frame_rate / back
    boxes = np.column_stack([truth.left, truth.top, truth.left + truth.width, truth.top + truth.height])
    scores = np.full((len(truth), len(GAIT_EMOTIONS)), np.nan)
    for frame, _, box, _, answer in seen:
        overlaps = ious(box[None], boxes)[0] * (truth.frame.to_numpy() == frame + 1)
        if overlaps.max() >= 0.5 and isinstance(answer, Evidence):
            scores[overlaps.argmax()] = answer.scores
    return truth.assign(read=~np.isnan(scores[:, 0]), **dict(zip(GAIT_EMOTIONS, scores.T, strict=True)))


def pedestrian_row(name, people):
    walking, standing = people[people.speed > WALKS_FROM], people[people.speed < STANDS_BELOW]
    walkers = people[people.person.isin(walking.person)].groupby("person")[list(GAIT_EMOTIONS)].mean()
    labels = walkers.dropna().idxmax(axis=1)
    stood = f"{standing.read.mean():.0%} of {len(standing)}" if len(standing) else "none stand"
    counts = [(labels == emotion).sum() for emotion in GAIT_EMOTIONS]
    return [name, f"{len(labels)} of {len(walkers)}", *counts, f"{walking.read.mean():.0%} of {len(walking)}", stood]


def noise_row(name, windows):
    distinct = {id(window): window for window in windows if isinstance(window, PoseWindow)}.values()
    points = at.Walks.of([window for window in distinct if at.shortfall(window) is None]).points
    posed = ~np.isnan(points).all((2, 3))
    shown = (~np.isnan(points[posed])).mean((0, 2))[[at.WRISTS, at.KNEES, at.ANKLES]]
    bones = np.abs(points[:, :, [at.WRISTS, at.ANKLES]] - points[:, :, [at.ELBOWS, at.KNEES]])
    jitter = np.nanpercentile(np.abs(np.diff(bones, axis=1)), (50, 90), axis=(0, 1, 3)).T
    changes = [f"{median:.1%} / {tail:.1%}" for median, tail in jitter]
    return [name, f"{posed.sum(1).mean():.0f}", *(f"{share:.0%}" for share in shown), *changes]


def reading_row(name, seen, prior):
    scores = np.reshape([one[4].scores for one in seen if isinstance(one[4], Evidence)], (-1, len(GAIT_EMOTIONS)))
    shares, equal = (np.bincount(one.argmax(1), minlength=4) / max(len(one), 1) for one in (scores, scores / prior))
    negative = np.isin(GAIT_EMOTIONS, ("angry", "sad"))
    return [name, len(scores), *(f"{one:.0%}" for one in (*shares, shares[negative].sum(), equal[negative].sum()))]


def print_readings(videos, prior):
    fresh = [one for name, seen in videos.items() if not name.startswith("PETS") for one in seen]
    rows = [reading_row(name, seen, prior) for name, seen in (videos | {"All but PETS09": fresh}).items()]
    print_table(["Video", "Readings", *GAIT_EMOTIONS, "Angry or sad", "The same under equal shares"], rows)


def print_real(videos, folder, simulated):
    rows = [pedestrian_row(name, matched(seen, folder / f"{name}.gt.txt")) for name, seen in videos.items()]
    print_table(["Video", "Walkers read", *GAIT_EMOTIONS, "Walking frames read", "Standing frames read"], rows)
    windows = {"Simulated": simulated} | {name: [one[3] for one in seen] for name, seen in videos.items()}
    headers = ["Windows", "Poses", "Wrists seen", "Knees seen", "Ankles seen", "Forearm jitter", "Shin jitter"]
    print_table(headers, [noise_row(*source) for source in windows.items()])


def print_folds(walks, folds, directions):
    rng = np.random.default_rng(2)  # cameras and noise that no training saw
    clean, noisy = (
        Examples.of(walks.motion, partial(film, count=count, rng=rng))
        for film, count in ((clean_views, 8), (noisy_views, 16))
    )
    headers = ["Input", "Balanced accuracy (95% interval)", *GAIT_EMOTIONS, "Calibration error"]
    print_table(headers, fold_rows(directions, folds, clean, noisy))


def simulated_windows(walks):
    rng = np.random.default_rng(3)
    return [window for clip in walks.motion for window in noisy_views(clip, 2, rng).windows]


@click.command(help=__doc__)
@data_argument
@click.option("--only", type=click.Choice(["folds", "videos"]), help="Run one of the two parts.")
def main(data: Path, only: str | None):
    walks, folder = read_clips(data / "skeletons", "emotion_gait"), data / "videos" / "tracking"
    if only != "videos":
        print_folds(walks, Folds(walks), bone_directions(data / "skeletons"))
    if only != "folds":
        with Pipeline(["gait"], explainers=[], smoothing_s=0) as pipeline:
            videos = {name: list(sightings(pipeline, folder / f"{name}.mp4", count)) for name, count in VIDEOS.items()}
            others = {
                name: list(sightings(pipeline, folder.parent / "people" / f"{name}.mp4", 200)) for name in UNLABELLED
            }
            print_readings(videos | others, pipeline.assembly.modalities["gait"].prior)
        print_real(videos, folder, simulated_windows(walks))


if __name__ == "__main__":
    main()
