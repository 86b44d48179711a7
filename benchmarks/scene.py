"""How often the words that are named for a photo are right.

scene_labels.csv is model-labelled: a model looked at each photo in a contact sheet, and marked each candidate word as
right or wrong. A detail that the picture does not bear out is wrong. The `dev` photos chose the thresholds and the
lists in vocabulary.yaml; the `test` photos were drawn and labelled afterwards.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore.evaluation.metrics import bootstrap_interval
from emocore_plugins.group.model import GroupModel, Tagger
from emocore_plugins.scene.explainer import Describer, SceneOptions, Vocabulary
from emocore_plugins.shared.siglip_cache import embed_files


def words_of(
    embedding: np.ndarray, vocabulary: Vocabulary, describer: Describer, tagger: Tagger
) -> dict[str, list[str]]:
    """For each row of the table, words as the labels spell them."""
    scene, logits = describer.describe(embedding), vocabulary.logits(embedding)
    place, attributes = [f"place:{scene.place}"] * bool(scene.place), [f"attribute:{one}" for one in scene.attributes]
    best = [f"{kind[:-1]}:{vocabulary.terms[kind].names[logits[kind].argmax()]}" for kind in ("places", "attributes")]
    return {
        "Places and attributes": place + attributes,
        "Baseline: always the best match of each": best,
        "Places": place,
        "Attributes": attributes,
        "Indoor or outdoor": [f"environment:{scene.environment}"] * bool(scene.environment),
        "Pairs": [f"pair:{pair}" for pair in scene.pairs],
        "The group's tags": [f"tag:{tagger.tags[tag]}" for tag in np.flatnonzero(tagger.nameable(embedding))],
    }


def figures(counts: np.ndarray) -> list[str]:
    """`counts` has, for each photo, the words that are named, right and wrong."""
    named, right, wrong = counts.T
    low, high = bootstrap_interval(lambda rows: right[rows].sum() / named[rows].sum(), len(counts), 2000)
    share = f"{right.sum() / named.sum():.1%} ({100 * low:.0f} to {100 * high:.0f})"
    return [f"{(named > 0).mean():.0%}", str(named.sum()), share, str((named - right - wrong).sum())]


@click.command()
@data_argument
@cache_option
@click.option("--split", type=click.Choice(["test", "dev"]), default="test", show_default=True)
def main(data: Path, cache: Path, split: str) -> None:
    """DATA holds the photos that scene_labels.csv names. A word without a label counts as wrong."""
    run, labels = recipe_run(data, cache), pd.read_csv(Path(__file__).with_name("scene_labels.csv"), na_filter=False)
    labels, vocabulary = labels[labels.split == split], Vocabulary.load(run.bundled.file("scene-vocabulary"))
    describer, tagger = Describer(vocabulary, SceneOptions()), GroupModel.load().tagger
    counts = defaultdict(list)
    for photo, embedding in zip(labels.itertuples(), embed_files(run, data / labels.file), strict=True):
        for name, words in words_of(embedding, vocabulary, describer, tagger).items():
            judged = (len(set(words) & set(some.split(";"))) for some in (photo.right, photo.wrong))
            counts[name].append([len(words), *judged])
    headers = [f"{len(labels)} photos", "Photos with a word", "Words", "Right (95% interval)", "Without a label"]
    print_table(headers, [[name, *figures(np.array(some))] for name, some in counts.items()])


if __name__ == "__main__":
    main()
