"""The fusions' weights, from what each modality makes of people that it was not fitted on.

EMOTIC's people teach the categories and dimensions, and the labelled people the seven emotions.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, logsumexp

from emocore.labels import EMOTIONS
from emocore.plugin import Absent, Evidence, LabelledRows, LabelSpace, Learned, Modality, Readings
from emocore.training.recipes import RecipeRun
from emocore_plugins.fusion.learned import Adaptive, Concat, LearnedOptions, packed
from emocore_plugins.fusion.pool import (
    CATEGORY_COLUMNS,
    COLUMNS,
    DIMENSION_COLUMNS,
    DOMINANCE,
    combinations_of,
    leanings,
    mean_of,
    shared_prior,
    tabulated,
)
from emocore_plugins.shared.embedding_fit import Training, trainings
from emocore_plugins.shared.emotic import (
    EmoticLabels,
    fold_numbers,
    frames_of,
    labelled_rows,
    read_people,
    read_skeletons,
)
from emocore_plugins.shared.emotion_fit import EmotionFit
from emocore_plugins.shared.people import CLOSE_UPS, PLAIN, People, labelled_people

MODALITIES = ("face", "posture", "context", "body")
_NEVER_SAW_THEM = ("face", "posture")  # their recipes leave out EMOTIC's photos and the validation splits
_UNFITTED = {"pool": {"fitted": False}}

_LEAST_WEIGHT = 0.02  # above zero, so that a modality that is left alone still speaks
_MOST_WEIGHT = 3.0


def modalities(run: RecipeRun) -> Mapping[str, Modality]:
    return run.pipeline(MODALITIES, options=_UNFITTED).assembly.modalities


def held_out_readings(run: RecipeRun, people: pd.DataFrame, heads: Mapping[str, Training]) -> list[Readings]:
    with run.caching_pipeline(_NEVER_SAW_THEM, options=_UNFITTED) as pipeline:
        frames = frames_of(run.data, people)
        direct = [one for frame in frames for one in pipeline.inspect(frame.image, boxes=frame.boxes).readings]
    folded = {name: training.held_out() for name, training in heads.items()}
    return [{**one, **{name: answers[row] for name, answers in folded.items()}} for row, one in enumerate(direct)]


def emotion_readings(run: RecipeRun) -> tuple[People, list[Readings]]:
    """The held-out ones of the labelled people, and how they are read."""
    everyone = labelled_people(run)
    people, rows = everyone.held_out, np.flatnonzero(everyone.table.is_held_out)
    direct = [one for found in people.analyses(run, _NEVER_SAW_THEM, options=_UNFITTED) for one in found.readings]
    folded = {name: EmotionFit.of(run, everyone, name).held_out() for name in MODALITIES if name not in _NEVER_SAW_THEM}
    paired = zip(rows, direct, strict=True)
    readings = [{**one, **{name: answers[row] for name, answers in folded.items()}} for row, one in paired]
    return people, _with_ordinary_bodies(readings, people.table)


def _with_ordinary_bodies(readings: list[dict[str, Evidence | Absent]], table: pd.DataFrame) -> list[Readings]:
    """Gives each close-up the posture and surroundings of someone in an everyday photo.

    Many people show an emotion in the face alone. Posed portraits would teach that a calm body rules one out.
    """
    everyday, rng = np.flatnonzero((table.source == "emotic") & (table.version == PLAIN)), np.random.default_rng(0)
    return [
        own | {name: readings[lender][name] for name in ("posture", "context")} if source in CLOSE_UPS else own
        for own, source, lender in zip(readings, table.source, rng.choice(everyday, len(table)), strict=True)
    ]


def fit_table(
    people: Sequence[Readings], allowed: np.ndarray, counts: np.ndarray, modalities: Mapping[str, Modality]
) -> dict[str, np.ndarray]:
    """The weights on the emotions for each combination of modalities, and each modality's `column` in them.

    `allowed` (N, 7) is what each person's label leaves open, since the face's own choice among that must not judge it.
    """
    own, priors = (np.array([getattr(one, field) for one in modalities.values()]) for field in ("weight", "prior"))
    ratios, sees_face = np.full((len(people), len(EMOTIONS), len(own)), np.nan), np.isin(list(modalities), "body")
    for row, readings in enumerate(people):
        for at, name in enumerate(modalities):
            if isinstance(answer := readings[name], Evidence) and answer.scores is not None:
                ratios[row, :, at] = np.log(answer.scores.clip(1e-9) / priors[at])

    def weights_of(present: np.ndarray) -> np.ndarray:
        if present.sum() < 2:  # alone, a calibrated modality is right as it is
            return present.astype(np.float64)
        rows = ~np.isnan(ratios[:, 0, present]).any(1)
        strongest, shown = (own * present).argmax(), ratios[rows][..., present]

        # A leader gives up weight only to a modality that sees the same face, whose evidence would count twice.
        weights, is_free = present.astype(np.float64), present & ((own < 1) | (present & sees_face).any())

        def loss(free: np.ndarray) -> float:
            weights[is_free] = free
            kept = weights[strongest] if own[strongest] >= 1 else 1
            usual = np.log(shared_prior(priors[strongest], priors[(weights * (own < 1)).argmax()], kept))
            return -counts[rows] @ logsumexp(log_softmax(usual + shown @ weights[present], 1), 1, allowed[rows])

        weights[is_free] = _best(loss, own[is_free], 1.0)
        return weights

    table = np.array([weights_of(present) for present in combinations_of(len(own))])
    return {"on_emotions": table} | {f"{name}.column": np.array([at]) for at, name in enumerate(modalities)}


def fit_weights(
    people: Sequence[Readings], labels: EmoticLabels, modalities: Mapping[str, Modality]
) -> dict[str, np.ndarray]:
    """For each modality, `weights` and `offsets` (29); for a leader also `nudge`."""
    own = np.array([modality.weight for modality in modalities.values()])
    values, reliabilities = tabulated(people, list(modalities))
    truth = labels.targets
    offsets = np.array([_offsets(values[:, at], truth) for at in range(len(own))])
    leaders = {name: modality for name, modality in modalities.items() if modality.weight >= 1}
    leant = np.reshape([leanings(people, *leader) for leader in leaders.items()], (-1, *labels.categories.shape))

    def joined(columns: slice, weights: np.ndarray) -> np.ndarray:
        return mean_of(values[..., columns], (reliabilities * weights)[..., None], offsets[:, columns])

    def category_loss(weights_and_nudges: np.ndarray) -> float:
        weights, nudges = np.split(weights_and_nudges, [len(own)])
        logits = joined(CATEGORY_COLUMNS, weights) + np.tensordot(nudges, leant, 1)
        return np.nansum(np.log1p(np.exp(logits)) - labels.categories * logits)

    def rating_loss(column: int, weights: np.ndarray) -> float:
        ratings = joined(slice(column, column + 1), weights)[:, 0]
        return np.nansum(np.square(ratings - truth[:, column])) / (2 * truth[:, column].var())

    weights = np.tile(own[:, None], COLUMNS)
    on_categories, nudges = np.split(_best(category_loss, np.r_[own, np.ones(len(leaders))], _MOST_WEIGHT), [len(own)])
    weights[:, CATEGORY_COLUMNS] = on_categories[:, None]
    for column in range(DIMENSION_COLUMNS.start, DIMENSION_COLUMNS.stop):
        weights[:, column] = _best(partial(rating_loss, column), own, _MOST_WEIGHT)
    return {
        f"{name}.{kind}": np.ascontiguousarray(table[at])
        for at, name in enumerate(modalities)
        for kind, table in (("weights", weights), ("offsets", offsets))
    } | {f"{name}.nudge": np.array([nudge]) for name, nudge in zip(leaders, nudges, strict=True)}


def _offsets(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What brings one modality's means to those of the labels. Valence and arousal are on one scale already."""
    offsets = np.zeros(COLUMNS)
    known = ~np.isnan(values)
    if (rows := known[:, CATEGORY_COLUMNS.start]).any():
        rates = (truth[:, CATEGORY_COLUMNS].sum(0) + 0.5) / (len(truth) + 1)
        offsets[CATEGORY_COLUMNS] = logit(rates) - logit(expit(values[rows, CATEGORY_COLUMNS]).mean(0))
    gaps = np.nansum(truth - values, 0) / np.maximum(known.sum(0), 1)
    offsets[DOMINANCE] = gaps[DOMINANCE]
    return offsets


def _dominance_line(data: Path, training: pd.DataFrame) -> np.ndarray:
    """From one observer's scale, which the training people are rated on, to the narrower one of several observers."""
    others = read_skeletons(data).query("split == 'val'")
    several = others.dominance[~others.coco_id.isin(read_people(data).coco_id)]
    slope = min(several.std() / training.dominance.std(), 1)
    return np.array([slope, several.mean() - slope * training.dominance.mean()])


def _places(run: RecipeRun) -> dict[str, np.ndarray]:
    return {"places": run.bundled.arrays("face-calibration")["dimensions"]}


def _best(loss: Callable[[np.ndarray], float], own: np.ndarray, most: float) -> np.ndarray:
    """`loss` is in nats. A log-normal prior around the modalities' own weights settles what the data leaves open."""

    def cost(logs: np.ndarray) -> float:
        return loss(np.exp(logs)) + np.square(logs - np.log(own)).sum() / 2

    return np.exp(minimize(cost, np.log(own), bounds=[np.log((_LEAST_WEIGHT, most))] * len(own), tol=1e-7).x)


def make_pool(run: RecipeRun) -> None:
    rated, known, (people, readings) = read_people(run.data, "train"), modalities(run), emotion_readings(run)
    ratings = fit_weights(held_out_readings(run, rated, trainings(run, rated)), EmoticLabels.of(rated), known)
    emotions = fit_table(readings, people.shares > 0, people.weights, known)
    run.save("pool", ratings | emotions | _places(run) | {"dominance_line": _dominance_line(run.data, rated)})


def emotion_rows(people: People) -> LabelledRows:
    weights = people.weights / people.weights.mean()
    return LabelledRows(LabelSpace(classes=EMOTIONS), people.shares, weights, fold_numbers(people.table.group))


def make_learned(run: RecipeRun) -> None:
    rated, (people, readings) = read_people(run.data, "train"), emotion_readings(run)
    tasks = [
        (held_out_readings(run, rated, trainings(run, rated)), labelled_rows(rated)),
        (readings, emotion_rows(people)),
    ]
    with run.pipeline(MODALITIES) as pipeline, TemporaryDirectory() as scratch:
        known, providers = pipeline.assembly.modalities, pipeline.assembly.providers
        for kind in (Adaptive, Concat):
            fusion, checkpoint = kind(LearnedOptions(), pipeline.resources), Path(scratch, kind.name)
            networks = [
                Learned(labelled.space, tuple(known), fusion.fit(read, known, labelled, 0, checkpoint)[0])
                for read, labelled in tasks
            ]
            run.save(kind.name, packed(networks, {**providers, **known}) | _places(run))
