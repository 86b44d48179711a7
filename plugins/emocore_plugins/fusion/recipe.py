"""The fusions' weights, from what each modality makes of EMOTIC's people without having been fitted on them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit

from emocore.labels import EMOTIONS
from emocore.plugin import Evidence, Learned, Modality, Readings
from emocore.training.recipes import RecipeRun
from emocore_plugins.fusion.learned import Adaptive, Concat, LearnedOptions, packed
from emocore_plugins.fusion.pool import (
    CATEGORY_COLUMNS,
    COLUMNS,
    DIMENSION_COLUMNS,
    EMOTION_COLUMN,
    VALENCE,
    PoolOptions,
    clarities,
    leanings,
    led_valence,
    mean_of,
    tabulated,
)
from emocore_plugins.shared.embedding_fit import Training, trainings
from emocore_plugins.shared.emotic import EmoticLabels, frames_of, labelled_rows, read_people

MODALITIES = ("face", "posture", "context", "body")
_NEVER_SAW_THEM = ("face", "posture")  # the posture recipe leaves out every person who has a photo
_UNFITTED = {"pool": {"fitted": False}}

_LEAST_WEIGHT = 0.02  # above zero, so that a modality that is left alone still speaks
_MOST_SUPPORT = 0.9  # on the emotions; a weight of 1 would make it a leader
_MOST_WEIGHT = 3.0


def modalities(run: RecipeRun) -> Mapping[str, Modality]:
    return run.pipeline(MODALITIES, options=_UNFITTED).assembly.modalities


def held_out_readings(run: RecipeRun, people: pd.DataFrame, heads: Mapping[str, Training]) -> list[Readings]:
    with run.caching_pipeline(_NEVER_SAW_THEM, options=_UNFITTED) as pipeline:
        frames = frames_of(run.data, people)
        direct = [one for frame in frames for one in pipeline.inspect(frame.image, boxes=frame.boxes).readings]
    folded = {name: training.held_out() for name, training in heads.items()}
    return [{**one, **{name: answers[row] for name, answers in folded.items()}} for row, one in enumerate(direct)]


def fit_weights(
    people: Sequence[Readings], labels: EmoticLabels, modalities: Mapping[str, Modality]
) -> dict[str, np.ndarray]:
    """For each modality, `weights` (29 ratings, then the emotions) and `offsets` (29); for a leader also `nudge`."""
    own = np.array([modality.weight for modality in modalities.values()])
    values, reliabilities = tabulated(people, list(modalities))
    truth = labels.targets
    offsets = np.array([_offsets(values[:, at], truth) for at in range(len(own))])
    leaders = {name: modality for name, modality in modalities.items() if modality.weight >= 1}
    clear = clarities(people, leaders, list(modalities))
    leant = np.reshape([leanings(people, *leader) for leader in leaders.items()], (-1, *labels.categories.shape))

    def joined(columns: slice, weights: np.ndarray) -> np.ndarray:
        return mean_of(values[..., columns], (reliabilities * weights)[..., None], offsets[:, columns])

    def category_loss(weights_and_nudges: np.ndarray) -> float:
        weights, nudges = np.split(weights_and_nudges, [len(own)])
        logits = joined(CATEGORY_COLUMNS, weights) + np.tensordot(nudges, leant, 1)
        return np.nansum(np.log1p(np.exp(logits)) - labels.categories * logits)

    def rating_loss(column: int, weights: np.ndarray) -> float:
        ratings = joined(slice(column, column + 1), weights)[:, 0]
        if column == VALENCE:
            ratings = led_valence(ratings, values[..., VALENCE], clear, PoolOptions().valence_lead)
        return np.nansum(np.square(ratings - truth[:, column])) / (2 * truth[:, column].var())

    weights = np.tile(own[:, None], COLUMNS + 1)
    on_categories, nudges = np.split(_best(category_loss, np.r_[own, np.ones(len(leaders))], _MOST_WEIGHT), [len(own)])
    weights[:, CATEGORY_COLUMNS] = on_categories[:, None]
    for column in range(DIMENSION_COLUMNS.start, DIMENSION_COLUMNS.stop):
        weights[:, column] = _best(partial(rating_loss, column), own, _MOST_WEIGHT)
    supporters = {name: modality for name, modality in modalities.items() if modality.weight < 1}
    weights[own < 1, EMOTION_COLUMN] = _best(_emotion_loss(people, labels, supporters), own[own < 1], _MOST_SUPPORT)
    return {
        f"{name}.{kind}": np.ascontiguousarray(table[at])
        for at, name in enumerate(modalities)
        for kind, table in (("weights", weights), ("offsets", offsets))
    } | {f"{name}.nudge": np.array([nudge]) for name, nudge in zip(leaders, nudges, strict=True)}


def _offsets(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What brings one modality's means to those of the labels."""
    offsets = np.zeros(COLUMNS)
    known = ~np.isnan(values)
    if (rows := known[:, CATEGORY_COLUMNS.start]).any():
        rates = (truth[:, CATEGORY_COLUMNS].sum(0) + 0.5) / (len(truth) + 1)
        offsets[CATEGORY_COLUMNS] = logit(rates) - logit(expit(values[rows, CATEGORY_COLUMNS]).mean(0))
    gaps = np.nansum(truth - values, 0) / np.maximum(known.sum(0), 1)
    offsets[DIMENSION_COLUMNS] = gaps[DIMENSION_COLUMNS]
    return offsets


def _emotion_loss(
    people: Sequence[Readings], labels: EmoticLabels, supporters: Mapping[str, Modality]
) -> Callable[[np.ndarray], float]:
    """With the leaders left out: they are calibrated on their own labels, which EMOTIC's only approximate."""
    ratios = np.zeros((len(people), len(EMOTIONS), len(supporters)))
    for row, readings in enumerate(people):
        for at, (name, modality) in enumerate(supporters.items()):
            if isinstance(answer := readings[name], Evidence) and answer.scores is not None:
                ratios[row, :, at] = answer.reliability * np.log(answer.scores / modality.prior)
    usual = np.log(labels.emotions.sum(0) + 0.5)
    return lambda weights: -(labels.emotions * log_softmax(usual + ratios @ weights, 1)).sum()


def _best(loss: Callable[[np.ndarray], float], own: np.ndarray, most: float) -> np.ndarray:
    """`loss` is in nats. A log-normal prior around the modalities' own weights settles what the data leaves open."""

    def cost(logs: np.ndarray) -> float:
        return loss(np.exp(logs)) + np.square(logs - np.log(own)).sum() / 2

    return np.exp(minimize(cost, np.log(own), bounds=[np.log((_LEAST_WEIGHT, most))] * len(own), tol=1e-7).x)


def make_pool(run: RecipeRun) -> None:
    people = read_people(run.data, "train")
    readings = held_out_readings(run, people, trainings(run, people))
    run.save("pool", fit_weights(readings, EmoticLabels.of(people), modalities(run)))


def make_learned(run: RecipeRun) -> None:
    people = read_people(run.data, "train")
    readings, labelled = held_out_readings(run, people, trainings(run, people)), labelled_rows(people)
    with run.pipeline(MODALITIES) as pipeline, TemporaryDirectory() as scratch:
        known, providers = pipeline.assembly.modalities, pipeline.assembly.providers
        for kind in (Adaptive, Concat):
            fusion = kind(LearnedOptions(), pipeline.resources)
            arrays, _ = fusion.fit(readings, known, labelled, 0, Path(scratch, kind.name))
            learned = Learned(labelled.space, tuple(known), arrays)
            run.save(kind.name, packed(learned, {**providers, **known}))
