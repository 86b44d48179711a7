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

from emocore.core.evidence import Evidence
from emocore.cues import Absent
from emocore.datasets.examples import Dataset, Example, folded
from emocore.datasets.layouts import read_dataset
from emocore.datasets.observing import Observation, Observer, absence, by_file, report_problems
from emocore.errors import UsageError, unknown_name
from emocore.evaluation.costs import Stopwatch
from emocore.evaluation.cross_validation import cross_validated
from emocore.evaluation.metrics import Outcomes, class_figures, confusion_of, figures_of, mean_answers, metrics_of
from emocore.evaluation.predictions import predictions_of
from emocore.evaluation.report import Report, Slice
from emocore.evaluation.selection import TRAINED, Selection
from emocore.hooks import Announcement
from emocore.labels import CATEGORIES, GROUP_LABELS
from emocore.pipeline.assembly import Assembly
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import validated
from emocore.trained.folder import Model
from emocore.trained.heads import WithValues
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
        chosen = Selection(dataset, space, split, model, progress)
        assembly = pipeline.load().assembly
        stopwatch, observer = Stopwatch(assembly), Observer(assembly, pipeline.settings)
        names, heads = list(assembly.modalities), [n for n, one in assembly.modalities.items() if one.retrained]
        observations = _observed(observer, chosen.dataset.examples, progress)
        # Training passes over what it cannot read, and that must not pass for a held-out set.
        if TRAINED in chosen.left_out and not _is_any_read(observations, heads or names):
            chosen.choose(with_trained=True)
            observations = _observed(observer, chosen.dataset.examples, progress)
        _check_problems(observations)
        examples = chosen.dataset.examples

        def outcomes_of(predicted: np.ndarray) -> Outcomes:
            return Outcomes(space, chosen.dataset.targets(space), predicted, chosen.groups)

        def cost_of(kept: Sequence[str]) -> float:
            return 1000 * stopwatch.seconds(kept) / max(observer.frames, 1)

        whole = outcomes_of(_of_groups(observations, space) if of_groups else _fused(observations, assembly, space))
        folded = None
        # The features of a network that was trained whole have seen the labels, whatever head is put on them.
        if model and heads and not (chosen.held_out or of_groups or model.description.training.get("design")):
            folded = cross_validated(observations, chosen.dataset, chosen.groups, model, heads)
        ablated, joining = (folded[0], _untrained(pipeline, model)) if folded and model else (observations, assembly)
        subsets = _subsets(names) if (len(names) > 1 or folded) and not of_groups else {}
        parts = {title: outcomes_of(_fused(ablated, joining, space, kept)) for title, kept in subsets.items()}
        ablation = {title: _ablated(part, parts["all"], cost_of(subsets[title])) for title, part in parts.items()}
    absences = [None if got else absence(one, names) for one, got in zip(observations, whole.answered, strict=True)]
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
        unanswered=Counter(filter(None, absences)),
        figures=figures_of(whole),
        classes=class_figures(whole),
        confusion=confusion_of(whole),
        subgroups={column: _subgroups(whole, examples, column) for column in columns},
        ablation=ablation,
        cost_ms=cost_of(names),
        ablation_folds=folded[1] if folded else None,
        ablation_fusion=joining.fusion_name if joining.fusion_name != assembly.fusion_name else None,
        predictions=predictions_of(examples, whole, absences, parts["all"] if folded else None),
    )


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
    return [found[row] for row in range(len(examples))]


def _check_problems(observations: Sequence[Observation]) -> None:
    report_problems(observations)
    if all(one.problem for one in observations):
        raise UsageError(f"No file could be analysed. The first: {observations[0].problem}")


def _is_any_read(observations: Sequence[Observation], names: Sequence[str]) -> bool:
    answers = (moment.readings[name] for one in observations for moment in one.moments for name in names)
    return any(isinstance(answer, Evidence) for answer in answers)


def _untrained(pipeline: Pipeline, model: Model) -> Assembly:
    """With the preset's fusion in place of one that was learned from the model's examples."""
    assembly, space = pipeline.assembly, model.description.space
    if assembly.fusion_name != model.description.fusion:
        return assembly
    name = pipeline.resources.store.registry.preset(pipeline.settings.preset).fusion
    kind = pipeline.catalog.load(name, "fusion")
    fusion = kind(validated(kind.Options, pipeline.settings.options.get(name, {}), name), pipeline.resources)
    return replace(assembly, fusion_name=name, fusion=WithValues(fusion, space))


def _fused(
    observations: Sequence[Observation], assembly: Assembly, space: LabelSpace, kept: Sequence[str] | None = None
) -> np.ndarray:
    """Each example's targets: the pipeline's own verdicts, or its fusion's of the readings of `kept`."""
    moments = [moment for one in observations for moment in one.moments]
    verdicts = [moment.verdict for moment in moments]
    if kept is not None:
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
    return {"all": names, **{f"{name} alone": [name] for name in names if len(names) > 1}, **without}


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
