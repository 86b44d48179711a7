"""Fitting the network to labelled photos, with its smoothing and calibration chosen on held-out folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold

from emocore.scores import softmax
from emocore_plugins.group.model import NO_PARENT, NO_VOTE, GroupModel, Tables, Tagger

_LEAN = 4.0  # how many times likelier a tag is guessed to be under the label that it leans to
_VOTE_GUESS = 0.55 * np.eye(3) + 0.15
_STRENGTHS = (1, 4, 16, 64, 256)
_TAG_WEIGHTS = np.geomspace(0.02, 1, 24)
_FOLDS = 5


@dataclass(frozen=True)
class Photos:
    """Labelled photos, as the network sees them."""

    seen: np.ndarray  # (N, T) booleans
    votes: np.ndarray  # (N,) the faces' label, or NO_VOTE
    labels: np.ndarray  # (N,) indices of GROUP_LABELS
    groups: np.ndarray  # (N,) photos of one group stay in one fold

    def __getitem__(self, rows: np.ndarray) -> "Photos":
        return Photos(self.seen[rows], self.votes[rows], self.labels[rows], self.groups[rows])

    def folds(self, seed: int = 0) -> list[tuple[np.ndarray, np.ndarray]]:
        splitter = GroupKFold(min(_FOLDS, len(set(self.groups))), shuffle=True, random_state=seed)
        return list(splitter.split(self.seen, groups=self.groups))


Estimator = Callable[[Sequence[str], Photos, Tables, float], Tables]


def by_pgmpy(tags: Sequence[str], photos: Photos, guess: Tables, strength: float) -> Tables:
    from emocore_plugins.group.graph import fit_tables

    return fit_tables(tags, photos.seen, photos.labels, photos.votes, guess, strength)


def by_counting(tags: Sequence[str], photos: Photos, guess: Tables, strength: float) -> Tables:
    """The same tables as pgmpy's, in a thousandth of the time, for the many fits of a cross-validation."""
    truth = np.eye(3)[photos.labels]
    parent_seen = guess.parent_states(photos.seen) == 1
    cases = np.stack([~parent_seen, parent_seen | (guess.parents == NO_PARENT)], -1)
    hits, trials = (np.tensordot(counted, truth, (0, 0)) for counted in (cases & photos.seen[..., None], cases))
    chances = (hits + strength * guess.chances) / (trials + strength)
    prior = truth.sum(0) + strength * guess.prior
    confusion = (photos.votes == np.arange(3)[:, None]) @ truth + strength * guess.confusion
    return Tables(prior / prior.sum(), guess.parents, chances, confusion / confusion.sum(0))


def first_guess(tagger: Tagger, parents: np.ndarray, lean: float = _LEAN) -> Tables:
    """What the counts are smoothed towards. With a `lean` of 1, no tag tells the labels apart."""
    odds = np.where(tagger.leanings[:, None] == np.arange(3), lean, 1.0)
    chances = tagger.per_photo * odds / odds.sum(0)
    return Tables(np.full(3, 1 / 3), parents, np.stack([chances, chances], 1), _VOTE_GUESS)


def fit(
    tagger: Tagger, photos: Photos, linked: int = 0, *, lean: float = _LEAN, estimator: Estimator = by_pgmpy
) -> GroupModel:
    """With `linked`, that many of the most varied tags also get learned edges between them."""
    parents = np.full(len(tagger.tags), NO_PARENT)
    if linked:
        from emocore_plugins.group.graph import learn_parents

        parents = learn_parents(tagger.tags, photos.seen, photos.labels, linked)
    guess = first_guess(tagger, parents, lean)
    _, accuracy, strength, tag_weight = min(_held_out(tagger, photos, guess, one) for one in _STRENGTHS)
    notes = {
        "photos": len(photos.labels),
        "photos_with_faces": int((photos.votes != NO_VOTE).sum()),
        "strength": strength,
        "held_out_accuracy": round(accuracy, 4),
        "majority": round(float(np.bincount(photos.labels).max() / len(photos.labels)), 4),
    }
    return GroupModel(tagger, estimator(tagger.tags, photos, guess, strength), tag_weight, notes)


def _held_out(tagger: Tagger, photos: Photos, guess: Tables, strength: float) -> tuple[float, float, float, float]:
    """The tags' log loss and accuracy at their best weight; then `strength` and that weight."""
    priors, evidence = np.zeros((2, len(photos.labels), 3))
    for train, test in photos.folds():
        tables = by_counting(tagger.tags, photos[train], guess, strength)
        priors[test], evidence[test] = np.log(tables.prior), tables.log_likelihoods(photos.seen[test]).sum(1)
    scores = softmax(priors + _TAG_WEIGHTS[:, None, None] * evidence)
    losses = -np.log(scores[:, np.arange(len(priors)), photos.labels] + 1e-12).mean(1)
    best = int(losses.argmin())
    return losses[best], float((scores[best].argmax(1) == photos.labels).mean()), strength, float(_TAG_WEIGHTS[best])
