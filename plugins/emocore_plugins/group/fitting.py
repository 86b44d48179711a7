"""Fitting the network to labelled photos, with every setting chosen on held-out folds.

The tables are first counted, as in the paper. Counting takes related tags for independent witnesses, so the tables are
then refined to tell the labels apart, by their conditional likelihood.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logit
from sklearn.model_selection import GroupKFold

from emocore.scores import sigmoid, softmax
from emocore_plugins.group.model import NO_PARENT, GroupModel, Tables, Tagger

_LEAN = 4.0  # how many times likelier a tag is guessed to be under the label that it leans to
_VOTE_GUESS = 0.55 * np.eye(3) + 0.15
_IMAGINED_VOTES = 0.25  # for each photo
_VOTE_STIFFNESS = 8.0  # few faces in crowds are read as negative, too few to unlearn what a frown means
_DOUBT = 0.1  # label smoothing: photos that someone could sort are clearer than most
_FOLDS = 5
_MOST_LOGIT = 20.0  # keeps a chance strictly between 0 and 1

# The settings to choose from.
_SHARES_OF_TAGS = (1 / 64, 1 / 16)  # that a photo gets
_SOFTNESSES = (0.015, 0.025)
_STRENGTHS = (4, 64, 1024)
_TAG_WEIGHTS = np.geomspace(0.05, 1, 12)
_STIFFNESSES = (0.25, 1.0, 4.0)


@dataclass(frozen=True)
class Photos:
    embeddings: np.ndarray  # (N, 768)
    votes: np.ndarray  # (N, 3) as `vote_of` gives them; zeros where no face was read
    labels: np.ndarray  # (N,) indices of GROUP_LABELS
    groups: np.ndarray  # (N,) photos of one group stay in one fold

    def __getitem__(self, rows: np.ndarray) -> Photos:
        return Photos(self.embeddings[rows], self.votes[rows], self.labels[rows], self.groups[rows])

    def __add__(self, more: Photos) -> Photos:
        return Photos(*(np.concatenate(pair) for pair in zip(vars(self).values(), vars(more).values(), strict=True)))

    def folds(self, seed: int = 0) -> list[tuple[np.ndarray, np.ndarray]]:
        splitter = GroupKFold(min(_FOLDS, len(set(self.groups))), shuffle=True, random_state=seed)
        return list(splitter.split(self.labels, groups=self.groups))

    @property
    def targets(self) -> np.ndarray:
        """(N, 3). A row's sum is the photo's weight, which makes each label count alike however many photos it has."""
        weights = len(self.labels) / 3 / np.bincount(self.labels)[self.labels]
        return weights[:, None] * ((1 - _DOUBT) * np.eye(3)[self.labels] + _DOUBT / 3)


def first_guess(tagger: Tagger, parents: np.ndarray, lean: float = _LEAN) -> Tables:
    """What the counts are smoothed towards. With a `lean` of 1, no tag tells the labels apart."""
    odds = np.where(tagger.leanings[:, None] == np.arange(3), lean, 1.0)
    chances = tagger.per_photo * odds / odds.sum(0)
    return Tables(np.full(3, 1 / 3), parents, np.stack([chances, chances], 1), _VOTE_GUESS)


def counted(seen: np.ndarray, photos: Photos, guess: Tables, strength: float) -> Tables:
    """After `strength` imagined photos per label that follow `guess`. A tag counts by its degree in `seen`."""
    truth, cases = np.eye(3)[photos.labels], guess.parent_states(seen)
    hits, trials = (np.tensordot(some, truth, (0, 0)) for some in (cases * seen[..., None], cases))
    chances = (hits + strength * guess.chances) / (trials + strength)
    prior = truth.sum(0) + strength * guess.prior
    ballots = np.eye(3)[photos.votes.argmax(1)] * photos.votes.any(1, keepdims=True)
    confusion = ballots.T @ truth + _IMAGINED_VOTES * len(truth) / 3 * guess.confusion
    return Tables(prior / prior.sum(), guess.parents, _tied(chances, guess), confusion / confusion.sum(0))


def refined(seen: np.ndarray, photos: Photos, tables: Tables, tag_weight: float, stiffness: float) -> Tables:
    """The tables that best predict the labels, both with the faces' vote and without it.

    `stiffness` is the cost of moving a tag's pull away from where `tables` has it. The prior becomes equal shares,
    since how many photos of each label someone gathered says little about the next one.
    """
    cases = tables.parent_states(seen)
    used = cases.any(0)
    trials, hits, targets = cases[:, used], (cases * seen[..., None])[:, used], photos.targets
    first_logits = logit(tables.chances[used])
    costs = np.repeat([_VOTE_STIFFNESS, stiffness], [9, first_logits.size])

    def moved(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        of_vote, of_tags = np.split(moves.reshape(-1, 3), [3])
        return first_logits + of_tags / tag_weight, log_softmax(np.log(tables.confusion) + of_vote, axis=0)

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        logits, log_confusion = moved(moves)
        scene = tag_weight * (hits @ logits - trials @ np.logaddexp(0, logits))
        logs = log_softmax(np.stack([scene, scene + photos.votes @ log_confusion]), axis=-1)
        errors = (np.exp(logs) * targets.sum(1, keepdims=True) - targets) / 2
        both, by_vote = errors.sum(0), photos.votes.T @ errors[1]
        of_vote = by_vote - np.exp(log_confusion) * by_vote.sum(0)
        of_tags = hits.T @ both - sigmoid(logits) * (trials.T @ both)
        value = -(targets * logs).sum() / 2 + costs @ moves**2 / 2
        return value, np.vstack([of_vote, of_tags]).ravel() + costs * moves

    best = minimize(loss, np.zeros(len(costs)), jac=True, method="L-BFGS-B", options={"ftol": 1e-4})
    (logits, log_confusion), chances = moved(best.x), tables.chances.copy()
    chances[used] = sigmoid(logits.clip(-_MOST_LOGIT, _MOST_LOGIT))
    return Tables(np.full(3, 1 / 3), tables.parents, _tied(chances, tables), np.exp(log_confusion))


def _tied(chances: np.ndarray, tables: Tables) -> np.ndarray:
    return np.where((tables.parents == NO_PARENT)[:, None, None], chances[:, :1], chances)


@dataclass(frozen=True)
class _Trial:
    """One choice of settings, with its figures on the held-out folds."""

    loss: float
    accuracy: float  # of the tags and the vote joined
    model: Callable[[], GroupModel]  # fits all the photos with those settings


def fit(tagger: Tagger, photos: Photos, linked: int = 0, *, refine: bool = True) -> GroupModel:
    """With `linked`, that many of the most varied tags also get learned edges between them."""
    taggers = [
        replace(tagger, per_photo=max(round(share * len(tagger.tags)), 1), softness=softness)
        for share, softness in product(_SHARES_OF_TAGS, _SOFTNESSES)
    ]
    best = min((trial for one in taggers for trial in _trials(one, photos, linked, refine)), key=lambda one: one.loss)
    model = best.model()
    notes = {
        "photos": len(photos.labels),
        "photos_with_faces": int(photos.votes.any(1).sum()),
        "held_out_accuracy": round(best.accuracy, 4),
        "majority": round(float(np.bincount(photos.labels).max() / len(photos.labels)), 4),
    }
    return replace(model, notes=model.notes | notes)


def _trials(tagger: Tagger, photos: Photos, linked: int, refine: bool) -> list[_Trial]:
    seen, folds, parents = tagger.seen(photos.embeddings), photos.folds(), np.full(len(tagger.tags), NO_PARENT)
    if linked:
        from emocore_plugins.group.graph import learn_parents

        parents = learn_parents(tagger.tags, seen >= 0.5, photos.labels, linked)
    guess = first_guess(tagger, parents)

    def tables_of(rows: np.ndarray, strength: float, tag_weight: float, stiffness: float | None) -> Tables:
        tables = counted(seen[rows], photos[rows], guess, strength)
        return tables if stiffness is None else refined(seen[rows], photos[rows], tables, tag_weight, stiffness)

    def model_of(strength: float, tag_weight: float, stiffness: float | None) -> GroupModel:
        tables = tables_of(np.arange(len(seen)), strength, tag_weight, stiffness)
        return GroupModel(tagger, tables, tag_weight, {"strength": strength, "stiffness": stiffness})

    def held_out(strength: float, tag_weight: float, stiffness: float | None) -> np.ndarray:
        """(3, N, 3): the logs of the prior, of the tags' likelihood and of the vote's."""
        terms = np.zeros((3, len(seen), 3))
        for train, test in folds:
            tables = tables_of(train, strength, tag_weight, stiffness)
            terms[0, test], terms[1, test] = np.log(tables.prior), tables.log_likelihoods(seen[test]).sum(1)
            terms[2, test] = tables.log_vote(photos.votes[test])
        return terms

    def trial(terms: np.ndarray, strength: float, tag_weight: float, stiffness: float | None) -> _Trial:
        scene = terms[0] + tag_weight * terms[1]
        scores = softmax(np.stack([scene, scene + terms[2]]))
        loss = -float((photos.targets * np.log(scores + 1e-12)).sum())
        accuracy = float((scores[1].argmax(1) == photos.labels).mean())
        return _Trial(loss, accuracy, partial(model_of, strength, tag_weight, stiffness))

    trials = []
    for strength in _STRENGTHS:
        terms = held_out(strength, 1, None)
        weighed = {weight: trial(terms, strength, weight, None) for weight in _TAG_WEIGHTS.tolist()}
        weight = min(weighed, key=lambda weight: weighed[weight].loss)
        trials.append(weighed[weight])
        for stiffness in _STIFFNESSES if refine else ():
            trials.append(trial(held_out(strength, weight, stiffness), strength, weight, stiffness))
    return trials
