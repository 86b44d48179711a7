"""Every cue, alone and together, on whole people. The top score counts, and a person without scores is wrong."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.command import data_argument, print_table
from benchmarks.faces import accuracy_row
from emocore import Pipeline
from emocore.evaluation.metrics import bootstrap_interval
from emocore.geometry import areas, pixel_slices
from emocore.labels import EMOTIONS
from emocore.plugin import Readings, Verdict
from emocore_plugins.fusion.recipe import MODALITIES
from emocore_plugins.shared.face_sets import one_hot, read_set
from emocore_plugins.shared.picture_sets import NEGATIVE, pictures_of

_COVER = 1.3  # the side of the grey square, in face sizes
_UPSET = [name for name, is_negative in zip(EMOTIONS, NEGATIVE, strict=True) if is_negative]
CHOICES = {  # the fusion and its modalities
    **{f"`{name}`": ("pool", (name,)) for name in MODALITIES},
    "`face,posture`": ("pool", ("face", "posture")),
    "Default": ("pool", MODALITIES),
    "`adaptive`": ("adaptive", MODALITIES),
    "`concat`": ("concat", MODALITIES),
}


class Reader:
    def __init__(self, fusions: Sequence[str]) -> None:
        self.pipeline = Pipeline(MODALITIES, explainers=[])
        self._assemblies = {name: Pipeline(MODALITIES, fusion=name, explainers=[]).assembly for name in fusions}
        self.choices = {title: choice for title, choice in CHOICES.items() if choice[0] in fusions}

    def subjects(self, pictures: Iterable[np.ndarray]) -> list[Readings]:
        """Of each picture's largest person."""
        found = []
        for picture in pictures:
            seen = self.pipeline.inspect(picture)
            sizes = [float(areas(row.figure.box)) for row in seen.batch.rows]
            found.append(seen.readings[int(np.argmax(sizes))] if sizes else {})
        return found

    def verdicts(self, title: str, people: Sequence[Readings]) -> Sequence[Verdict]:
        fusion, names = self.choices[title]
        assembly = self._assemblies[fusion]
        chosen = [{name: one[name] for name in names if name in one} for one in people]
        return assembly.fusion.fuse(chosen, {name: assembly.modalities[name] for name in names}, EMOTIONS)

    def scores(self, title: str, people: Sequence[Readings]) -> np.ndarray:
        verdicts = self.verdicts(title, people)
        return np.array([np.zeros(len(EMOTIONS)) if one.scores is None else one.scores for one in verdicts])


def covered(picture: np.ndarray, x: float, y: float, size: float) -> np.ndarray:
    picture = picture.copy()
    if not np.isnan(size):
        square = np.array([x, y, x, y]) + _COVER * size / 2 * np.array([-1, -1, 1, 1])
        picture[pixel_slices(square, picture.shape[1], picture.shape[0])] = 128
    return picture


def labelled(data: Path, name: str, split: str | None, every: int = 1) -> tuple[pd.DataFrame, list[np.ndarray]]:
    table, pictures = read_set(data, name, split)
    rows, shown = np.flatnonzero(one_hot(table).any(1))[::every], list(pictures)
    return table.iloc[rows], [shown[row] for row in rows]


def interval(measure: Callable[[np.ndarray], float], count: int, form: str) -> str:
    low, high = bootstrap_interval(measure, count, 1000)
    return f"{measure(np.arange(count)):{form}} ({low:{form}} to {high:{form}})"


def ordinary(reader: Reader, data: Path) -> Iterator[list[object]]:
    def row(title: str, named: pd.Series) -> list[object]:
        return [title, len(named), f"{named.isin(_UPSET).mean():.1%}", f"{named.isna().mean():.1%}"]

    with Pipeline(explainers=[]) as pipeline:
        for source in (data / "coco" / "images", *sorted((data / "videos" / "tracking").glob("*.mp4"))):
            named = [person.emotion for result in pipeline.stream(source) for person in result.people]
            yield row(source.parent.name if source.is_dir() else source.stem, pd.Series(named))
    for topics in ("Depressed pose|Frustrated pose|Angry pose|Angry face|Sad face", "Sleepy pose|Neutral pose|Bored"):
        table = pd.read_csv(data / "oasis" / "ratings.csv")
        people = reader.subjects(one() for one in pictures_of(data / "oasis", table[table.topic.str.match(topics)]))
        yield row(topics.replace("|", ", "), pd.Series([one.emotion for one in reader.verdicts("Default", people)]))


@click.command(help=__doc__)
@data_argument
@click.option("--split", default="test", show_default=True, help="Of the portraits. Choose settings on `val`.")
@click.option("--every", default=1, help="Take only every Nth face of `lfw`.")
@click.option("--fusions", default="pool,adaptive,concat", show_default=True)
def main(data: Path, split: str, every: int, fusions: str) -> None:
    reader, (table, pictures) = Reader(fusions.split(",")), labelled(data, "portraits", split)
    sets = {
        "Portraits": (table, reader.subjects(pictures)),
        "Faces covered": (
            table,
            reader.subjects(map(covered, pictures, table.face_x, table.face_y, table.face_px, strict=True)),
        ),
    }
    for name, step in (("london", 1), ("lfw", every)):
        table, pictures = labelled(data, name, None, step)
        sets[name] = table, reader.subjects(pictures)
    truths = {name: one_hot(table).argmax(1) for name, (table, _) in sets.items()}

    def accuracy(title: str, name: str) -> object:
        return accuracy_row(name, truths[name], reader.scores(title, sets[name][1]), name not in ("london", "lfw"))[2]

    print_table(["", *sets], [[title, *(accuracy(title, name) for name in sets)] for title in reader.choices])

    (table, people), truth = sets["Portraits"], truths["Portraits"]
    default, face = (reader.scores(title, people) for title in ("Default", "`face`"))
    gains = 1.0 * (default.argmax(1) == truth) * default.any(1) - 1.0 * (face.argmax(1) == truth) * face.any(1)
    gain = interval(lambda rows: pd.Series(gains[rows]).groupby(truth[rows]).mean().mean(), len(truth), "+.1%")
    click.echo(f"Default less `face`, on the portraits: {gain}")
    roused = [one for one, label in zip(people, table.label, strict=True) if label in ("angry", "fear")]
    calm = [one for one, label in zip(sets["london"][1], sets["london"][0].label, strict=True) if label == "neutral"]
    arousals = np.array([one.dimensions.get("arousal", 0) for one in reader.verdicts("Default", roused + calm)])
    is_roused = np.arange(len(arousals)) < len(roused)
    area = interval(lambda rows: roc_auc_score(is_roused[rows], arousals[rows]), len(arousals), ".3f")
    click.echo(f"Arousal, angry and afraid portraits against neutral London faces: AUROC {area}\n")
    print_table(["", "Readings", "Angry, sad, afraid or disgusted", "No emotion named"], ordinary(reader, data))


if __name__ == "__main__":
    main()
