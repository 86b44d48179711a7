"""Group emotion: events/ cross-validated, resized photos, lone people, and pgmpy against the closed form."""

import time
from dataclasses import dataclass, replace
from typing import get_args

import click
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore import Person
from emocore.evaluation.metrics import bootstrap_interval
from emocore.labels import GROUP_LABELS
from emocore.models.registry import registry
from emocore.plugin import Resources
from emocore_plugins.group.explainer import GroupExplainer, GroupOptions, Method, Setting
from emocore_plugins.group.fitting import fit
from emocore_plugins.group.folders import faces_by_frame
from emocore_plugins.group.graph import propagate
from emocore_plugins.group.model import NO_PARENT, NO_VOTE, GroupModel, Tables
from emocore_plugins.group.recipe import ordinary_scenes, photos_of, read_events
from emocore_plugins.shared.siglip_cache import embed_files

METHODS = get_args(Method)
GAF_PHOTOS = np.array([1273, 1200, 1160])


@dataclass(frozen=True)
class Sight:
    """What a run finds in a photo."""

    people: list[Person]
    faces: np.ndarray


class Observer:
    def __init__(self, run, quick):
        self.run, self._whole = run, run.caching_pipeline(registry().preset("default").modalities)
        self._faces = run.caching_pipeline("face") if quick else None

    def sight(self, file):
        analysis = self._faces.inspect(file) if self._faces else None
        if analysis is None or len(analysis.results[0].people) < 2:
            analysis = self._whole.inspect(file)
        return Sight(analysis.results[0].people, faces_by_frame(analysis)[0])


def groups(sights, settings, **options):
    explainer = GroupExplainer(GroupOptions(**options), Resources())
    return [
        explainer.group_of(sight.people, sight.faces, setting, "") if sight.people else None
        for sight, setting in zip(sights, settings, strict=True)
    ]


def labels(sights, settings, **options):
    return [group and group.label for group in groups(sights, settings, **options)]


def held_out_settings(photos, ordinary, tagger, seed, **options):
    settings = [None] * len(photos.labels)
    for train, test in photos.folds(seed):
        model = fit(tagger, photos[train] + ordinary, **options)
        for row in test:
            settings[row] = Setting(model, photos.embeddings[row])
    return settings


def figures(name, answers, truth):
    """`answers` has a row of labels for each repeat of the cross-validation."""
    answers = np.array(answers, object)
    named, right = pd.notna(answers), answers == truth
    low, high = bootstrap_interval(lambda rows: right[:, rows].mean(), len(truth), 2000)
    recalls = " / ".join(f"{100 * right[:, truth == one].mean():.0f}" for one in GROUP_LABELS)
    return [name, f"{named.mean():.1%}", f"{right.mean():.1%} ({100 * low:.0f} to {100 * high:.0f})", recalls]


def cross_validation(observer, tagger, repeats, linked):
    events = read_events(observer.run.data)
    sights, truth = [observer.sight(file) for file in events.file], events.label.to_numpy(object)
    photos = photos_of(observer.run, events, [sight.faces for sight in sights])

    ordinary = ordinary_scenes(observer.run)

    def line(name, splits, **options):
        return figures(name, [labels(sights, settings, **options) for settings in splits], truth)

    def splits(photos=photos, **options):
        return [held_out_settings(photos, ordinary, tagger, seed, **options) for seed in range(repeats)]

    usual = splits()
    lines = [figures("Majority", [[events.label.mode()[0]] * len(truth)], truth)]
    lines += [line(f"`{method}`", usual, method=method) for method in METHODS]
    lines += [line("`joined`, faces by size", usual, weighting="size")]
    lines += [line("`joined`, tables only counted", splits(refine=False))]
    lines += [
        line("`joined`, on kinds of event never seen", splits(replace(photos, groups=pd.factorize(events.event)[0])))
    ]
    if linked:
        lines += [line(f"`joined`, {linked} linked tags", splits(linked=linked))]
    print_table(["Method", "Labelled", "Right, of all (95% interval)", "Recall + / 0 / -"], lines)


def observed(observer, model, files):
    settings = [Setting(model, embedding) for embedding in embed_files(observer.run, files)]
    return [observer.sight(file) for file in files], settings


def made(observer, name, picture):
    (folder := observer.run.cache.folder / "group").mkdir(parents=True, exist_ok=True)
    picture.save(path := folder / f"{name}.png", compress_level=1)
    return path


def resizing(observer, model, count):
    files = sorted((observer.run.data / "wider" / "images").iterdir())[:count]
    whole, lines = groups(*observed(observer, model, files)), []
    for scale in (0.75, 0.5):
        pictures = [Image.open(file).convert("RGB") for file in files]
        smaller = [one.resize([round(side * scale) for side in one.size], Image.Resampling.LANCZOS) for one in pictures]
        copies = [made(observer, f"{file.stem}-{scale}", one) for file, one in zip(files, smaller, strict=True)]
        pairs = [pair for pair in zip(whole, groups(*observed(observer, model, copies)), strict=True) if all(pair)]
        for field in ("scene_scores", "scores"):
            moves = [np.ptp([[*getattr(one, field).values()] for one in pair], axis=0).max() for pair in pairs]
            lines.append([f"{scale:.0%}", f"`{field}`", *(f"{one:.3f}" for one in np.quantile(moves, [0.5, 0.95, 1]))])
    print_table([f"{len(files)} photos shrunk to", "Move of", "Median", "95th percentile", "Largest"], lines)


def pasted_smiles(observer, smiles, count):
    """Two smiling portraits in each of the grimmest pictures that show no person."""
    oasis = pd.read_csv(observer.run.data / "oasis" / "ratings.csv")
    grim = oasis[oasis.category.isin(["Scenery", "Object"])].nsmallest(count, "valence_mean").file
    for scene, *portraits in zip(grim, smiles[::2], smiles[1::2], strict=False):
        picture = Image.open(observer.run.data / "oasis" / scene).convert("RGB").resize((640, 512))
        for left, portrait in zip((20, 400), portraits, strict=True):
            face = Image.open(portrait).convert("RGB")
            face.thumbnail((220, 220))
            picture.paste(face, (left, 512 - face.height))
        yield made(observer, f"pasted-{portraits[0].stem}", picture)


def portraits(observer, model, count):
    folder = observer.run.data / "london"
    london = pd.read_csv(folder / "labels.csv")
    calm, smiles = (list(folder / london.file[(london.label == "neutral") == side]) for side in (True, False))
    sets = {
        "Two people smiling, pasted into grim scenes": list(pasted_smiles(observer, smiles, count)),
        "One person smiling, in a studio": smiles[:count],
        "One neutral person, in a studio": calm[:count],
    }
    lines = []
    for name, files in sets.items():
        cases = observed(observer, model, files)
        answers = [labels(*cases, method=method) for method in METHODS]
        tallies = [" / ".join(str(one.count(mood)) for mood in GROUP_LABELS) for one in answers]
        lines.append([name, len(files), *tallies])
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
@click.option("--linked", default=0, help="Tags in a variant with learned edges.")
@click.option("--resized", default=48, show_default=True, help="Photos to shrink.")
@click.option("--pasted", default=20, show_default=True, help="Pictures of each kind of portrait.")
@click.option("--quick", is_flag=True, help="Run only `face` where it finds two people or more.")
def main(data, cache, threads, repeats, linked, resized, pasted, quick):
    """DATA holds events/, emotic/, wider/, oasis/, london/ and vocab/."""
    model, observer = GroupModel.load(), Observer(recipe_run(data, cache, threads=threads), quick)
    cross_validation(observer, model.tagger, repeats, linked)
    resizing(observer, model, resized)
    portraits(observer, model, pasted)
    propagation(data, model.tables.confusion)


if __name__ == "__main__":
    main()
