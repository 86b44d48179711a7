"""Group emotion: OASIS by topic, smiling faces in grim settings, and pgmpy against the closed form at 809 tags."""

import time
from typing import get_args

import click
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore.evaluation.metrics import bootstrap_interval
from emocore.labels import GROUP_LABELS
from emocore_plugins.group.explainer import GroupOptions, Method, Setting, answer, label_of, mean_of
from emocore_plugins.group.fitting import by_counting, fit
from emocore_plugins.group.graph import propagate
from emocore_plugins.group.model import NO_PARENT, NO_VOTE, GroupModel, Tables
from emocore_plugins.group.recipe import Oasis, read_faces_of
from emocore_plugins.shared.siglip_cache import embed_files

DEFAULTS = GroupOptions()
METHODS = get_args(Method)
GAF_PHOTOS = np.array([1273, 1200, 1160])


def label(method, faces, setting, weighting="plain"):
    given = answer(method, mean_of(faces, weighting), setting)
    return given and label_of(given.scores, DEFAULTS.least_score)


def someone_found(run, oasis, rows):
    """A default run gives no group where it finds neither a face nor a body."""
    with run.caching_pipeline("posture") as pipeline:
        return [bool(len(oasis.faces[row]) or pipeline(run.data / oasis.table.file[row]).people) for row in rows]


def held_out_settings(oasis, tagger, seed, **options):
    photos, settings = oasis.photos(tagger), {}
    for train, test in photos.folds(seed):
        model = fit(tagger, photos[train], estimator=by_counting, **options)
        settings |= {row: Setting(model, oasis.embeddings[row]) for row in test}
    return settings


def figures(name, answers, truth):
    """`answers` has a row of labels for each repeat of the cross-validation."""
    named, right = pd.notna(answers), answers == truth
    low, high = bootstrap_interval(lambda rows: right[:, rows].sum() / named[:, rows].sum(), len(truth))
    recalls = " / ".join(f"{100 * right[:, truth == one].mean():.0f}" for one in GROUP_LABELS)
    accuracy = f"{right.sum() / named.sum():.1%} ({100 * low:.0f} to {100 * high:.0f})"
    return [name, f"{named.mean():.1%}", accuracy, f"{right.mean():.1%}", recalls]


def cross_validation(oasis, tagger, rows, found, repeats, linked):
    truth = oasis.table.label.to_numpy(object)[rows]

    def line(name, method, splits, weighting="plain"):
        answers = [[label(method, oasis.faces[row], one[row], weighting) for row in rows] for one in splits]
        return figures(name, np.where(found, np.array(answers, object), None), truth)

    def splits(**options):
        return [held_out_settings(oasis, tagger, seed, **options) for seed in range(repeats)]

    star = splits()
    lines = [figures("Majority", np.full((1, len(rows)), pd.Series(truth).mode()[0], object), truth)]
    lines += [line(f"`{method}`", method, star) for method in METHODS]
    lines += [line("`faces`, by size", "faces", star, "size")]
    lines += [line("`network`, no leanings", "network", splits(lean=1))]
    if linked:
        lines += [line(f"`network`, {linked} linked tags", "network", splits(linked=linked))]
    headers = ["Method", "Labelled", "Right, of those (95% interval)", "Right, of all", "Recall + / 0 / -"]
    print_table(headers, lines)


def pasted_smiles(data, oasis, london, cache, count):
    """Smiling portraits pasted into the grimmest pictures that show no person. Their names below `cache`."""
    grim = oasis.table[oasis.table.category.isin(["Scenery", "Object"])].nsmallest(count, "valence_mean").file
    (cache / "pasted").mkdir(parents=True, exist_ok=True)
    names = []
    for scene, portrait in zip(grim, london.file[london.label != "neutral"], strict=False):
        picture = Image.open(data / scene).convert("RGB").resize((640, 512))
        face = Image.open(data / "london" / portrait).convert("RGB")
        face.thumbnail((220, 220))
        picture.paste(face, (60, 512 - face.height))
        names.append(f"pasted/{scene.split('/')[-1]}-{portrait.split('/')[-1]}.png")
        picture.save(cache / names[-1], compress_level=1)
    return names


def portraits(run, oasis, model, count):
    data, cache = run.data, run.cache.folder
    london = pd.read_csv(data / "london" / "labels.csv")
    sampled = london.iloc[::5]
    sets = {
        "Smiling, pasted into grim scenes": (cache, pasted_smiles(data, oasis, london, cache, count)),
        "Smiling, in a studio": (data, ["london/" + file for file in sampled.file[sampled.label != "neutral"]]),
        "Neutral, in a studio": (data, ["london/" + file for file in sampled.file[sampled.label == "neutral"]]),
    }
    lines = []
    for name, (folder, files) in sets.items():
        paths = [folder / file for file in files]
        settings = [Setting(model, embedding) for embedding in embed_files(run, paths)]
        cases = list(zip(read_faces_of(run, paths), settings, strict=True))
        answers = [[label(method, *case) for case in cases] for method in METHODS]
        lines.append(
            [name, len(files), *(" / ".join(str(one.count(mood)) for mood in GROUP_LABELS) for one in answers)]
        )
    print_table(["Called + / 0 / -", "Pictures", *(f"`{method}`" for method in METHODS)], lines)


def propagation(data, confusion):
    counts = pd.read_csv(data / "vocab" / "group_scene_tag_counts.csv")[list(GROUP_LABELS)].to_numpy()
    chances = (counts + 1) / (GAF_PHOTOS + 2)
    tables = Tables(
        GAF_PHOTOS / GAF_PHOTOS.sum(), np.full(len(counts), NO_PARENT), np.stack([chances] * 2, 1), confusion
    )
    rng, lines = np.random.default_rng(0), []
    for name, chance in {"none": 0, "as in GAF": chances.mean(1), "half": 0.5, "all": 1}.items():
        queries = [(rng.random(len(counts)) < chance, int(rng.integers(NO_VOTE, 3))) for _ in range(100)]
        started = time.process_time()
        propagated = np.array([propagate(tables, *query) for query in queries])
        each_ms = 1000 * (time.process_time() - started) / len(queries)
        gap = np.abs(propagated - [tables.posterior(*query) for query in queries]).max()
        lines.append([name, f"{gap:.0e}", np.isnan(propagated).sum(), f"{each_ms:.1f}"])
    print_table([f"Tags seen, of {len(counts)}", "Largest gap to the closed form", "NaN", "CPU ms a query"], lines)


@click.command()
@data_argument
@cache_option
@click.option("--threads", type=click.IntRange(1))
@click.option("--repeats", default=3, show_default=True, help="Of the cross-validation, each with other folds.")
@click.option("--linked", default=16, show_default=True, help="Tags in the variant with learned edges.")
@click.option("--pasted", default=20, show_default=True, help="Grim scenes to paste a smile into.")
def main(data, cache, threads, repeats, linked, pasted):
    """DATA holds oasis/, london/ and vocab/."""
    run = recipe_run(data, cache, threads=threads)
    model, oasis = GroupModel.load(), Oasis.read(run)
    rows = np.flatnonzero(oasis.table.category == "Person")
    cross_validation(oasis, model.tagger, rows, someone_found(run, oasis, rows), repeats, linked)
    portraits(run, oasis, model, pasted)
    propagation(data, model.tables.confusion)


if __name__ == "__main__":
    main()
