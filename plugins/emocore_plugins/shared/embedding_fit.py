"""Fitting the categories and dimensions of `context` and `body` on few labels.

Each output has three guesses: the prompts', a ridge probe's, and one borrowed from the probes of its kin, the labels
that tend to go with it. A regression on held-out people says how far to believe each. The categories share one such
regression, because most have too few examples for their own.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit, logit, xlogy
from sklearn.linear_model import LinearRegression, LogisticRegression

from emocore.labels import CATEGORIES, DIMENSIONS
from emocore.plugin import Absent, Evidence
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.embedding_head import CATEGORY_OUTPUTS, DIMENSION_OUTPUTS, rated
from emocore_plugins.shared.emotic import (
    EMBEDDING_CUES,
    CachedEmbeddings,
    EmoticLabels,
    folds,
    frames_of,
    read_skeletons,
)
from emocore_plugins.shared.siglip_cache import TextEmbedder

GUESSES = ("prompts", "probe", "kin")
_PENALTIES = np.array([0.1, 0.3, 1, 3])
_PROMPT_SCALE = 100  # brings differences of cosines to about 1
_GROUPS = [CATEGORY_OUTPUTS, *(slice(at, at + 1) for at in np.r_[DIMENSION_OUTPUTS])]
_IS_RATING = np.isin(np.arange(DIMENSION_OUTPUTS.stop), np.r_[DIMENSION_OUTPUTS])


@dataclass(frozen=True)
class Examples:
    embeddings: np.ndarray  # (N, 768)
    labels: EmoticLabels
    photos: np.ndarray  # (N,); the people of one photo stay on one side of every split

    def __getitem__(self, rows: np.ndarray) -> Examples:
        return Examples(self.embeddings[rows], self.labels[rows], self.photos[rows])


@dataclass(frozen=True)
class Knowledge:
    """What is known of the 26 categories and 3 dimensions before any labelled picture is seen."""

    directions: np.ndarray  # (768, 29), from the prompts
    kinship: np.ndarray  # (29, 29), from `kinship_of`


def kinship_of(labels: EmoticLabels) -> np.ndarray:
    """How far a standard deviation of one label (row) moves another (column), in log-odds for a category."""
    table = labels.targets
    return (np.corrcoef(table.T) - np.eye(table.shape[1])) / table.std(0)


def fit_head(examples: Examples, knowledge: Knowledge, guesses: tuple[str, ...] = GUESSES) -> dict[str, np.ndarray]:
    """`weights` (768, 29) and `bias`."""
    centre, targets = examples.embeddings.mean(0), examples.labels.targets
    centred = examples.embeddings - centre
    maps = _guessing_maps(centred, targets, knowledge, guesses)
    guessed = np.empty((len(_PENALTIES), len(guesses), *targets.shape))
    for known, unseen in folds(examples.photos, "inner"):
        guessed[:, :, unseen] = centred[unseen] @ _guessing_maps(centred[known], targets[known], knowledge, guesses)

    weights, bias = np.empty(maps.shape[2:]), np.empty(targets.shape[1])
    for group in _GROUPS:
        blend = _blend_ratings if _IS_RATING[group.start] else _blend_chances
        blends = [blend(options[..., group], targets[:, group]) for options in guessed]
        penalty, best = min(enumerate(blends), key=lambda entry: entry[1].loss)
        weights[:, group] = np.tensordot(best.beliefs, maps[penalty][..., group], 1)
        bias[group] = best.bias
    return {"weights": weights, "bias": bias - centre @ weights}


def held_out_evidence(examples: Examples, knowledge: Knowledge, guesses: tuple[str, ...] = GUESSES) -> list[Evidence]:
    """Each person as read by a head that was fitted, penalties and all, without that person's photo."""
    answers: dict[int, Evidence] = {}
    for known, unseen in folds(examples.photos):
        head = fit_head(examples[known], knowledge, guesses)
        outputs = examples.embeddings @ head["weights"] + head["bias"]
        answers |= {row: rated(outputs[row], examples.embeddings[row]) for row in unseen.tolist()}
    return [answers[row] for row in range(len(answers))]


def _base_rates(labels: np.ndarray) -> np.ndarray:
    return (labels.sum(0) + 0.5) / (len(labels) + 1)


def _guessing_maps(
    centred: np.ndarray, targets: np.ndarray, knowledge: Knowledge, guesses: tuple[str, ...]
) -> np.ndarray:
    """Linear maps (penalties, guesses, 768, 29). For a yes-or-no target, a probe is one Newton step on the log loss."""
    rates = _base_rates(targets)
    curvatures = np.where(_IS_RATING, 0.25, rates * (1 - rates))
    spectrum, basis = np.linalg.eigh(centred @ centred.T)
    duals = basis.T @ (targets - targets.mean(0)) / (spectrum[:, None] * curvatures + _PENALTIES[:, None, None])
    probes = centred.T @ (basis @ duals)
    standardised = probes * curvatures / np.where(_IS_RATING, targets.std(0), np.sqrt(curvatures))
    maps = {
        "prompts": np.broadcast_to(_PROMPT_SCALE * knowledge.directions, probes.shape),
        "probe": probes,
        "kin": standardised @ knowledge.kinship,
    }
    return np.stack([maps[name] for name in guesses], 1)


@dataclass(frozen=True)
class _Blend:
    beliefs: np.ndarray  # one for each guess
    bias: np.ndarray
    loss: float


def _blend_ratings(guessed: np.ndarray, ratings: np.ndarray) -> _Blend:
    line = LinearRegression(positive=True).fit(guessed[..., 0].T, ratings)
    outputs = line.predict(guessed[..., 0].T)
    return _Blend(line.coef_[0], line.intercept_, np.square(outputs - ratings).mean())


def _blend_chances(guessed: np.ndarray, shares: np.ndarray) -> _Blend:
    usual = logit(_base_rates(shares))
    usual -= usual.mean()
    inputs = np.stack(np.broadcast_arrays(*guessed, usual), -1).reshape(shares.size, -1)
    outcomes = np.column_stack([1 - shares.ravel(), shares.ravel()])
    rows, shown = np.nonzero(outcomes)
    fitted = LogisticRegression(solver="newton-cholesky").fit(inputs[rows], shown, outcomes[rows, shown])
    outputs = fitted.decision_function(inputs).reshape(shares.shape)
    bias = fitted.intercept_ + fitted.coef_[0, -1] * usual
    return _Blend(fitted.coef_[0, :-1], bias, log_loss(shares, expit(outputs)))


def log_loss(shares: np.ndarray, chances: np.ndarray) -> float:
    """Of independent yes-or-no targets, in nats for each."""
    return float(-(xlogy(shares, chances) + xlogy(1 - shares, 1 - chances)).mean())


def prompt_directions(modality: str, embedder: TextEmbedder) -> np.ndarray:
    """(768, 29): each category against the mean of all, then each dimension's high end against its low end."""
    prompts = yaml.safe_load(Path(__file__).with_name("prompts.yaml").read_bytes())[modality]
    embedder.embed([prompt for group in prompts.values() for prompt in group])  # loads the text model once for all
    means = {name: embedder.embed(group).mean(0) for name, group in prompts.items()}
    categories = np.array([means[name] for name in CATEGORIES])
    dimensions = [means[f"high {name}"] - means[f"low {name}"] for name in DIMENSIONS]
    return np.vstack([categories - categories.mean(0), dimensions]).T.astype(np.float64)


@dataclass(frozen=True)
class Training:
    """One modality's view of the people."""

    cues: list[np.ndarray | Absent]
    examples: Examples  # those whose cue is not absent
    knowledge: Knowledge

    def head(self) -> dict[str, np.ndarray]:
        return fit_head(self.examples, self.knowledge)

    def held_out(self, guesses: tuple[str, ...] = GUESSES) -> list[Evidence | Absent]:
        answers = iter(held_out_evidence(self.examples, self.knowledge, guesses))
        return [cue if isinstance(cue, Absent) else next(answers) for cue in self.cues]


def trainings(run: RecipeRun, people: pd.DataFrame) -> dict[str, Training]:
    """For `context` and for `body`."""
    data, embeddings = run.data, CachedEmbeddings(run)
    text = TextEmbedder(run)
    by_photo = [embeddings.cues(frame) for frame in frames_of(data, people)]
    labels, photos = EmoticLabels.of(people), people.file.to_numpy()
    others = read_skeletons(data).dropna(subset=list(DIMENSIONS))
    kinship = kinship_of(EmoticLabels.of(others[(others.split == "train") & ~others.coco_id.isin(people.coco_id)]))

    def training(name: str, cue: str) -> Training:
        cues = [value for photo in by_photo for value in photo[cue]]
        rows = np.flatnonzero([not isinstance(value, Absent) for value in cues])
        examples = Examples(np.array([cues[row] for row in rows], np.float64), labels[rows], photos[rows])
        return Training(cues, examples, Knowledge(prompt_directions(name, text), kinship))

    return {name: training(name, cue) for name, cue in EMBEDDING_CUES.items()}
