"""`emocore eval`, from Python."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from emocore.cues import Absent
from emocore.datasets.examples import TEST, TRAIN, VAL, Dataset, Example, folded, split_named
from emocore.datasets.layouts import read_dataset
from emocore.datasets.observing import Observation, Observer, absence, by_file, report_problems
from emocore.datasets.splits import LEAK, contents_of, groups_of, leaks
from emocore.errors import UsageError, unknown_name
from emocore.evaluation.costs import Stopwatch
from emocore.evaluation.metrics import Outcomes, class_figures, confusion_of, figures_of, mean_answers, metrics_of
from emocore.evaluation.report import Report, Slice
from emocore.hooks import Announcement
from emocore.labels import CATEGORIES, GROUP_LABELS
from emocore.pipeline.assembly import Assembly
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.trained.folder import Model
from emocore.trained.space import LabelSpace

_PERSONAL = re.compile(r"(^|[_ ])(gender|sex|age|eth|ethnicity|race|skin)($|[_ ])")
_MOST_SUBGROUPS = 12
_LEFT_OUT = Absent("left out")

logger = logging.getLogger(__name__)
_OTHER_FORMS = {
    "anger": "angry",
    "disgusted": "disgust",
    "fearful": "fear",
    "happiness": "happy",
    "sadness": "sad",
    "surprised": "surprise",
}


def evaluate(
    data: Dataset | str | os.PathLike[str],
    *,
    split: str | None = None,
    by: Sequence[str] | None = None,
    progress: bool = False,
    plugins: Iterable[Announcement] = (),
    **settings: Any,
) -> Report:
    """Run the pipeline that `settings` describe on labelled data, and measure it.

    `split` is by default the test split, or else the validation split, or else everything. `by` names the columns
    whose subgroups are measured apart: by default those of gender, age and ethnicity.
    """
    dataset = data.tidied() if isinstance(data, Dataset) else read_dataset(data)
    columns = _columns(dataset, by)
    with Pipeline(plugins=plugins, progress=progress, **settings) as pipeline:
        dataset, space = matched(dataset, pipeline.assembly)
        of_groups = space.classes == GROUP_LABELS != pipeline.assembly.labels
        if not of_groups:  # explainers change no score
            pipeline.assembly = replace(pipeline.assembly, explainers={})
        elif not any("group" in one.writes for one in pipeline.assembly.explainers.values()):
            name = pipeline.catalog.writer_of("group")
            raise UsageError(f"These are a group's labels. Add the explainer `{name}`, or name a model with --model.")
        model = Model.load(pipeline.settings.model.expanduser()) if pipeline.settings.model else None
        chosen = _Selection(dataset, space, _split(dataset, split), model, progress)
        examples, assembly = chosen.dataset.examples, pipeline.load().assembly
        stopwatch, observer = Stopwatch(assembly), Observer(assembly, pipeline.settings)
        observations = _observed(observer, examples, progress)
        names = list(assembly.modalities)

        def outcomes_of(kept: Sequence[str]) -> Outcomes:
            predicted = _of_groups(observations, space) if of_groups else _fused(observations, assembly, kept, space)
            return Outcomes(space, chosen.dataset.targets(space), predicted, chosen.groups)

        def cost_of(kept: Sequence[str]) -> float:
            return 1000 * stopwatch.seconds(kept) / max(observer.frames, 1)

        whole = outcomes_of(names)
        subsets = _subsets(names) if len(names) > 1 and not of_groups else {}
        ablation = {title: _ablated(outcomes_of(kept), whole, cost_of(kept)) for title, kept in subsets.items()}
    return Report(
        data=dataset.name,
        split=chosen.split,
        model=str(model.folder) if model else None,
        held_out=chosen.held_out,
        modalities=names,
        fusion=assembly.fusion_name,
        weights=dict(pipeline.resources.digests),
        examples=len(examples),
        left_out=chosen.left_out,
        coverage=whole.answered.mean(),
        unanswered=Counter(
            absence(one, names) for one, got in zip(observations, whole.answered, strict=True) if not got
        ),
        figures=figures_of(whole),
        classes=class_figures(whole),
        confusion=confusion_of(whole),
        subgroups={column: _subgroups(whole, examples, column) for column in columns},
        ablation=ablation,
        cost_ms=cost_of(names),
    )


class _Selection:
    """The examples to measure on: labelled, of the split, and unknown to the model."""

    def __init__(
        self, dataset: Dataset, space: LabelSpace, split: str | None, model: Model | None, progress: bool
    ) -> None:
        examples = dataset.examples
        contents = contents_of(examples, None, progress)
        groups = groups_of(examples, contents)
        wanted = np.array([split in (None, example.split) for example in examples])
        unfit = {"no label to score": np.isnan(dataset.targets(space)).all(1), LEAK: leaks(examples, groups)}
        trained = np.isin(groups, groups[model.has_seen([one.digest for one in contents]) if model else []])
        self.held_out = bool((wanted & ~trained & ~np.any(list(unfit.values()), 0)).any())
        if self.held_out:
            unfit["the model was trained on it or its subject"] = trained
        self.left_out: dict[str, int] = {}
        for reason, rows in unfit.items():
            self.left_out |= {reason: int((wanted & rows).sum())} if (wanted & rows).any() else {}
            wanted &= ~rows
        if not wanted.any():
            why = "; ".join(f"{reason}: {count}" for reason, count in self.left_out.items())
            raise UsageError(f"{dataset.name} has no example to measure on. Left out: {why}.")
        self.dataset, self.groups, self.split = dataset.only(wanted), groups[wanted], split


def _split(dataset: Dataset, typed: str | None) -> str | None:
    present = [name for name in (TEST, VAL, TRAIN) if any(example.split == name for example in dataset.examples)]
    if typed is not None and split_named(typed) not in present:
        raise unknown_name("split", typed, present)
    return split_named(typed) if typed else next(iter(present), None)


def _columns(dataset: Dataset, by: Sequence[str] | None) -> list[str]:
    present = list(dict.fromkeys(name for example in dataset.examples for name in example.attributes))
    for name in by or ():
        if name.lower() not in present:
            raise unknown_name("column", name, present)
    return list(filter(_PERSONAL.search, present)) if by is None else [name.lower() for name in by]


def _observed(observer: Observer, examples: Sequence[Example], progress: bool) -> list[Observation]:
    found: dict[int, Observation] = {}
    for rows in tqdm(by_file(examples), "Evaluating", unit="file", leave=False, disable=None if progress else True):
        found.update(zip(rows, observer.observe([examples[row] for row in rows]), strict=True))
    report_problems(list(found.values()))
    if all(one.problem for one in found.values()):
        raise UsageError(f"No file could be analysed. The first: {found[0].problem}")
    return [found[row] for row in range(len(examples))]


def _fused(
    observations: Sequence[Observation], assembly: Assembly, kept: Sequence[str], space: LabelSpace
) -> np.ndarray:
    """Each example's targets: the pipeline's own verdicts, or its fusion's without some of the modalities."""
    moments = [moment for one in observations for moment in one.moments]
    verdicts = [moment.verdict for moment in moments]
    if len(kept) < len(assembly.modalities):
        people = [{n: one if n in kept else _LEFT_OUT for n, one in moment.readings.items()} for moment in moments]
        with blamed_on(assembly.fusion_name):
            verdicts = list(assembly.fusion.fuse(people, assembly.modalities, assembly.labels))
    answers = np.reshape([space.read(verdict, assembly.labels) for verdict in verdicts], (-1, space.width))
    owners = np.repeat(np.arange(len(observations)), [len(one.moments) for one in observations])
    return mean_answers(answers, owners, len(observations))


def _of_groups(observations: Sequence[Observation], space: LabelSpace) -> np.ndarray:
    names = (*space.classes, *space.ratings)
    answers = [[scores.get(name, np.nan) for name in names] for one in observations for scores in one.group_scores]
    owners = np.repeat(np.arange(len(observations)), [len(one.group_scores) for one in observations])
    return mean_answers(np.reshape(answers, (-1, space.width)), owners, len(observations))


def _subsets(names: Sequence[str]) -> dict[str, Sequence[str]]:
    without = {f"without {name}": [other for other in names if other != name] for name in names if len(names) > 2}
    return {"all": names, **{f"{name} alone": [name] for name in names}, **without}


def _slice(outcomes: Outcomes, measured: Outcomes) -> Slice:
    headlines = {name: one for name, one in metrics_of(outcomes.space).items() if one.headline}
    figures = {name: one.figure(measured) for name, one in headlines.items() if not np.isnan(one(measured))}
    return Slice(examples=len(outcomes.truth), coverage=outcomes.answered.mean(), figures=figures)


def _ablated(outcomes: Outcomes, whole: Outcomes, cost_ms: float) -> Slice:
    """On every example, so that the rows compare although their coverage differs."""
    part, everything = outcomes.with_gaps_filled(), whole.with_gaps_filled()
    first = next(one for one in metrics_of(whole.space).values() if not np.isnan(one(everything)))
    change = part.interval(lambda rows: first(part[rows]) - first(everything[rows]))
    return _slice(outcomes, part).model_copy(update={"change": change, "cost_ms": cost_ms})


def _subgroups(outcomes: Outcomes, examples: Sequence[Example], column: str) -> dict[str, Slice]:
    cells = pd.Series([example.attributes.get(column, "").casefold() for example in examples])
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if numbers.nunique() > _MOST_SUBGROUPS:
        thirds = numbers.groupby(pd.qcut(numbers, 3, duplicates="drop"), observed=True)
        cells = thirds.transform(lambda third: f"{third.min():g} to {third.max():g}").fillna("")
    parts = {name or "not given": outcomes[(cells == name).to_numpy()] for name in sorted(set(cells))}
    return {name: _slice(part, part) for name, part in parts.items()}


def matched(dataset: Dataset, assembly: Assembly) -> tuple[Dataset, LabelSpace]:
    """The dataset in the pipeline's spelling, and the space to compare them in. Other labels are left out."""
    own = dataset.space()
    candidates = [CATEGORIES] * own.is_emotic + [assembly.labels] + ([CATEGORIES] if own.multiple else [GROUP_LABELS])
    classes = max(candidates, key=lambda labels: len(_names(own.classes, labels)))
    names = _names(own.classes, classes)
    ratings = {name: scale for name, scale in own.ratings.items() if name in (*assembly.values, *own.dimensions)}
    if not names and not ratings:
        raise UsageError(
            f"None of the labels of {dataset.name} ({', '.join([*own.classes, *own.ratings][:10])}) is one that the "
            f"pipeline answers in ({', '.join(dict.fromkeys([*assembly.labels, *assembly.values]))}, or ratings of "
            "valence, arousal and dominance from 1 to 10). Name a model that was trained on them with --model."
        )
    unknown = Counter(label for one in dataset.examples for label in one.labels or () if label not in names)
    if unknown:
        listed = ", ".join(f"{label} ({count})" for label, count in unknown.most_common(10))
        logger.warning("The pipeline does not answer in these labels, so they are not scored: %s", listed)
    for name in own.ratings.keys() - ratings.keys():
        logger.warning("The pipeline gives no rating '%s' on this scale, so it is not scored", name)
    multiple = bool(names) and (own.multiple or classes[0] in assembly.values)
    space = LabelSpace(classes=classes if names else (), multiple=multiple, ratings=ratings)
    return dataset.relabelled(names), space


def _names(labels: tuple[str, ...], known: tuple[str, ...]) -> dict[str, str]:
    def root(label: str) -> str:
        return _OTHER_FORMS.get(folded(label), folded(label))

    spelled = {root(label): label for label in known} | {folded(label): label for label in known}
    return {label: name for label in labels if (name := spelled.get(folded(label)) or spelled.get(root(label)))}
