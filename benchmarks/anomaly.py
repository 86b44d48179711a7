"""How many ordinary people are flagged, and how well a face on another person's body is told from its own."""

from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

import click
import numpy as np
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import roc_auc_score

from benchmarks.coco_people import coco_frames
from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore.evaluation.metrics import bootstrap_interval
from emocore.plugin import Evidence, Readings, Resources
from emocore_plugins.anomaly.recipe import Reader, with_faces
from emocore_plugins.shared.emotic import frames_of, read_people


def largest_distance(readings: Readings) -> float:
    """The baseline: Jensen-Shannon distance between the scores, whatever their priors."""
    scores = [one.scores for one in readings.values() if isinstance(one, Evidence)]
    return max((jensenshannon(*pair) for pair in combinations(scores, 2)), default=0.0)


def flagged_share(conflicts: Sequence[float], threshold: float) -> str:
    flagged = np.greater(conflicts, threshold)
    return f"{flagged.sum()} of {len(flagged)} ({flagged.mean():.1%})"


def mismatch_row(
    people: Sequence[Readings], measure: Callable[[Readings], float], happy: int
) -> tuple[str, np.ndarray]:
    """Each happy face goes on the body and scene of each person whose face is not happy, and the other way round."""
    smiles = np.array([one["face"].scores.argmax() == happy for one in people])
    swapped = smiles[:, None] != smiles
    table = np.array([[measure({**body, "face": face["face"]}) for body in people] for face in people])

    def auroc(rows: np.ndarray) -> float:
        own, mixed = table[rows, rows], table[np.ix_(rows, rows)][swapped[np.ix_(rows, rows)]]
        return roc_auc_score(np.arange(len(own) + len(mixed)) >= len(own), np.concatenate([own, mixed]))

    low, high = bootstrap_interval(auroc, len(people))
    return f"{auroc(np.arange(len(people))):.2f} ({low:.2f} to {high:.2f})", table[swapped]


@click.command()
@data_argument
@cache_option
def main(data: Path, cache: Path) -> None:
    """DATA holds coco/ and emotic/."""
    reader, threshold = Reader(recipe_run(data, cache)), Resources().arrays("anomaly")["threshold"].item()
    sets = {
        "COCO validation (held out)": reader.read(coco_frames(data)),
        "EMOTIC validation (sets the threshold)": reader.read(frames_of(data, read_people(data, "val"))),
    }
    rows = [
        [name, *(flagged_share(list(map(reader.conflict, some)), threshold) for some in (people, with_faces(people)))]
        for name, people in sets.items()
    ]
    print_table(["People", f"Flagged (conflict over {threshold:.2f})", "Among those whose face was read"], rows)

    people, happy = with_faces([one for some in sets.values() for one in some]), reader.labels.index("happy")
    auroc, conflicts = mismatch_row(people, reader.conflict, happy)
    rows = [
        ["conflict", auroc, f"{(conflicts > threshold).mean():.1%}"],
        ["Jensen-Shannon distance", mismatch_row(people, largest_distance, happy)[0], ""],
        ["chance", "0.50", ""],
    ]
    print_table([f"Measure, on {len(people)} people", "AUROC (95%)", "Mismatches flagged"], rows)


if __name__ == "__main__":
    main()
