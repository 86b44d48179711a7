"""Identities in video: IDF1 on pedestrians, one id on one face, and new ids after cuts."""

from collections.abc import Iterable
from itertools import islice, pairwise
from pathlib import Path
from statistics import mode

import click
import motmetrics
import numpy as np

from benchmarks.command import data_argument, print_table
from emocore import Pipeline, Result
from emocore.geometry import ious

MONTAGE_CUTS = (30, 60, 90, 120)


def identity_scores(results: Iterable[Result], truth_file: Path) -> str:
    truth = np.loadtxt(truth_file, delimiter=",")
    truth = truth[truth[:, 6] != 0]
    truth[:, 4:6] += truth[:, 2:4]
    tally = motmetrics.MOTAccumulator(auto_id=True)
    for result in results:
        rows = truth[truth[:, 0] == result.frame + 1]
        overlaps = ious(rows[:, 2:6], np.reshape([person.box for person in result.people], (-1, 4)))
        tally.update(
            rows[:, 1], [person.id for person in result.people], np.where(overlaps < 0.5, np.nan, 1 - overlaps)
        )
    scores = motmetrics.metrics.create().compute(tally, metrics=["idf1", "recall", "precision", "num_switches"]).iloc[0]
    return (
        f"IDF1 {scores.idf1:.3f}, recall {scores.recall:.2f}, precision {scores.precision:.2f}, "
        f"{scores.num_switches:.0f} id switches"
    )


def one_face(results: Iterable[Result]) -> str:
    people = [person for result in results for person in result.people]
    labels = [person.emotion for person in people]
    changes = sum(before != after for before, after in pairwise(labels))
    first, last = mode(labels[: len(labels) // 3]), mode(labels[-len(labels) // 3 :])
    ids = len({person.id for person in people})
    return f"{ids} id, mostly {first} in the first third and {last} in the last, {changes} changes of label"


def across_cuts(results: Iterable[Result]) -> str:
    shots: dict[int, set[int]] = {}
    for result in results:
        for person in result.people:
            shots.setdefault(person.id, set()).add(sum(result.frame >= cut for cut in MONTAGE_CUTS))
    return f"{sum(len(seen) > 1 for seen in shots.values())} of {len(shots)} ids survive a cut"


@click.command()
@data_argument
@click.option("--frames", type=click.IntRange(1), help="Score only the first so many frames of the pedestrians.")
def main(data: Path, frames: int | None) -> None:
    """DATA holds videos/."""
    videos = data / "videos"
    crying = videos / "emotion" / "pexels_crying_to_smiling.mp4"
    # Poses play no part in tracking, so none is measured.
    with Pipeline(["face", "posture"], options={"pose": {"least_size": 1e6}}) as pipeline:
        rows = [
            [path.stem, identity_scores(islice(pipeline.stream(path), frames), path.with_suffix(".gt.txt"))]
            for path in sorted((videos / "tracking").glob("*.mp4"))
        ]
        rows.append(["intel_montage_cuts", across_cuts(pipeline.stream(videos / "people" / "intel_montage_cuts.mp4"))])
    for modalities, smoothing_s in (("face,posture", 0.25), ("face", 0.25), ("face", 0)):
        with Pipeline(modalities, smoothing_s=smoothing_s) as pipeline:
            rows.append([f"{crying.stem}, {modalities}, smoothing {smoothing_s} s", one_face(pipeline.stream(crying))])
    print_table(["Video", "Result"], rows)


if __name__ == "__main__":
    main()
