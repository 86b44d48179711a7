"""The Bayesian network as plain arrays, the tagger that feeds it, and the file that holds them."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from emocore.errors import ModelError
from emocore.labels import GROUP_LABELS
from emocore.plugin import Resources, Scores, named, replacing
from emocore.scores import softmax

NO_PARENT = NO_VOTE = -1

_KEY, _VERSION = "emocore-group-network", 1
_REMEDY = "Make one with `emocore group fit`."


@dataclass(frozen=True)
class Tables:
    """The label is the root, and a parent of every tag and of the faces' vote. A tag may also have one tag as parent.

    Every axis of length 3 follows `GROUP_LABELS`. Evidence is `seen`, a boolean per tag, and `vote`, a label's index.
    """

    prior: np.ndarray  # (3,)
    parents: np.ndarray  # (T,) index of a tag, or NO_PARENT
    chances: np.ndarray  # (T, 2, 3): P(tag seen | parent unseen or seen, label); equal halves without a parent
    confusion: np.ndarray  # (3, 3): P(vote | label), with a row per vote

    def parent_states(self, seen: np.ndarray) -> np.ndarray:
        return (seen[..., self.parents] & (self.parents != NO_PARENT)).astype(int)

    def log_likelihoods(self, seen: np.ndarray) -> np.ndarray:
        """(..., T, 3): log P(each tag's state | its parents). A tag that was not seen is evidence too."""
        chances = self.chances[np.arange(len(self.parents)), self.parent_states(seen)]
        return np.log(np.where(seen[..., None], chances, 1 - chances))

    def log_vote(self, vote: int) -> np.ndarray:
        return np.zeros(3) if vote == NO_VOTE else np.log(self.confusion[vote])

    def posterior(self, seen: np.ndarray, vote: int = NO_VOTE, tag_weight: float = 1.0) -> np.ndarray:
        """Related tags repeat each other's evidence, so their likelihood is raised to the power `tag_weight`."""
        return softmax(np.log(self.prior) + tag_weight * self.log_likelihoods(seen).sum(-2) + self.log_vote(vote))


@dataclass(frozen=True)
class Tagger:
    tags: tuple[str, ...]
    vectors: np.ndarray  # (T, 768) embeddings of the tags' prompts
    leanings: np.ndarray  # (T,) the label that each tag is guessed to go with, before any photo is counted
    per_photo: int  # how many tags a photo gets
    embedder: str  # digest of the weights that made `vectors`

    def seen(self, embeddings: np.ndarray) -> np.ndarray:
        """(..., T) booleans: the tags that match each picture best."""
        ranks = np.argsort(np.argsort(-embeddings @ self.vectors.T, kind="stable"))
        return ranks < self.per_photo


@dataclass(frozen=True)
class GroupModel:
    """The file carries its own tags, so it keeps its meaning when the built-in ones change."""

    tagger: Tagger
    tables: Tables
    tag_weight: float  # see `Tables.posterior`
    notes: dict[str, Any]  # about the fit

    def pulls(self, seen: np.ndarray) -> np.ndarray:
        """(T, 3) what each tag, seen or not, adds to the log of the prior. Each row sums to 0."""
        logs = self.tag_weight * self.tables.log_likelihoods(seen)
        return logs - logs.mean(1, keepdims=True)

    def contributions(self, embedding: np.ndarray) -> dict[str, tuple[bool, Scores]]:
        """For every tag, weightiest first: whether it is seen in this scene, and its pull on each label."""
        seen = self.tagger.seen(embedding)
        pulls = self.pulls(seen)
        order = np.argsort(-np.ptp(pulls, axis=1), kind="stable")
        return {self.tagger.tags[tag]: (bool(seen[tag]), named(GROUP_LABELS, pulls[tag])) for tag in order}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a safetensors file, which replaces any other only once it is whole."""
        path, tagger = Path(path), self.tagger
        header = {"version": _VERSION, "tags": tagger.tags, "per_photo": tagger.per_photo, "embedder": tagger.embedder}
        header |= {"tag_weight": self.tag_weight, "notes": self.notes}
        arrays = asdict(self.tables) | {"vectors": tagger.vectors.astype(np.float16), "leanings": tagger.leanings}
        content = save({name: np.ascontiguousarray(one) for name, one in arrays.items()}, {_KEY: json.dumps(header)})
        try:
            with replacing(path) as file:
                file.write(content)
        except OSError as error:
            raise ModelError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, resources: Resources | None = None) -> "GroupModel":
        """A user's network or, with no path, the built-in one."""
        resources = resources or Resources()
        try:
            model = _read(resources.file("group-network" if path is None else Path(path).expanduser()))
        except OSError as error:
            raise ModelError(f"{path} cannot be read: {error.strerror or error}. Check the path.") from error
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path} is damaged, or is not a group network ({error}). {_REMEDY}") from error
        if model.tagger.embedder != resources.store.digest("siglip"):
            raise ModelError(f"{path or 'The group network'} was fitted with another scene model. {_REMEDY}")
        return model


def _read(path: Path) -> GroupModel:
    with safe_open(path, "numpy") as stored:
        header = json.loads((stored.metadata() or {})[_KEY])
        if header["version"] > _VERSION:
            raise ModelError(f"{path} comes from a newer emocore (format {header['version']}). Upgrade emocore.")
        tables = Tables(*map(stored.get_tensor, ("prior", "parents", "chances", "confusion")))
        vectors, leanings = stored.get_tensor("vectors").astype(np.float32), stored.get_tensor("leanings")
    tagger = Tagger(tuple(header["tags"]), vectors, leanings, int(header["per_photo"]), header["embedder"])
    model = GroupModel(tagger, tables, float(header["tag_weight"]), header["notes"])
    _check(model)
    return model


def _check(model: GroupModel) -> None:
    tables, tags = model.tables, len(model.tagger.tags)
    chances = (tables.prior, tables.chances, tables.confusion)
    shapes = [one.shape for one in (*chances, tables.parents)]
    if shapes != [(3,), (tags, 2, 3), (3, 3), (tags,)] or len(model.tagger.vectors) != tags:
        raise ValueError("its tables do not match its tags")
    in_range = all(((one > 0) & (one < 1)).all() for one in chances) and 0 <= model.tag_weight <= 1
    linked = ((tables.parents >= NO_PARENT) & (tables.parents < tags)).all()
    if not (in_range and linked and np.isfinite(model.tagger.vectors).all()):
        raise ValueError("it holds impossible values")
