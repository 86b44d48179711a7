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
from emocore.plugin import Resources, Scores, expanded, named, replacing
from emocore.scores import softmax

NO_PARENT = NO_VOTE = -1
type Vote = int | np.ndarray  # the index of a label or NO_VOTE; or the share of each label

_KEY, _VERSION = "emocore-group-network", 2
_REACH = 0.015  # in cosine: how far behind the best tag another may be named
_REMEDY = "Make one with `emocore group fit`."


@dataclass(frozen=True)
class Tables:
    """The label is the root, and a parent of every tag and of the faces' vote. A tag may also have one tag as parent.

    Every axis of length 3 follows `GROUP_LABELS`. Evidence counts by degree: `seen` runs from 0 to 1 for each tag, and
    a tag or a vote adds the log-likelihoods of its states in the shares that they hold.
    """

    prior: np.ndarray  # (3,)
    parents: np.ndarray  # (T,) index of a tag, or NO_PARENT
    chances: np.ndarray  # (T, 2, 3): P(tag seen | parent unseen or seen, label); equal halves without a parent
    confusion: np.ndarray  # (3, 3): P(vote | label), with a row per vote

    def parent_states(self, seen: np.ndarray) -> np.ndarray:
        """(..., T, 2): how far each tag's parent is unseen, and seen."""
        degrees = seen[..., self.parents].astype(float) * (self.parents != NO_PARENT)
        return np.stack([1 - degrees, degrees], -1)

    def log_likelihoods(self, seen: np.ndarray) -> np.ndarray:
        """(..., T, 3): log P(each tag's state | its parents). A tag that was not seen is evidence too."""
        states, degrees = self.parent_states(seen)[..., None, :], seen[..., None].astype(float)
        present, absent = ((states @ np.log(chances))[..., 0, :] for chances in (self.chances, 1 - self.chances))
        return degrees * present + (1 - degrees) * absent

    def log_vote(self, vote: Vote) -> np.ndarray:
        shares = vote if isinstance(vote, np.ndarray) else np.arange(3) == vote
        return shares @ np.log(self.confusion)

    def posterior(self, seen: np.ndarray, vote: Vote = NO_VOTE, tag_weight: float = 1.0) -> np.ndarray:
        """Related tags repeat each other's evidence, so their likelihood is raised to the power `tag_weight`."""
        return softmax(np.log(self.prior) + tag_weight * self.log_likelihoods(seen).sum(-2) + self.log_vote(vote))


@dataclass(frozen=True)
class Tagger:
    tags: tuple[str, ...]
    vectors: np.ndarray  # (T, 768) embeddings of the tags' prompts
    leanings: np.ndarray  # (T,) the label that each tag is guessed to go with, before any photo is counted
    per_photo: int  # how many tags a photo gets; by degree, what their odds add up to
    embedder: str  # digest of the weights that made `vectors`
    softness: float = 0.0  # the step in cosine that multiplies a degree's odds by e; 0 makes tags all or nothing
    least_match: float | None = None  # the cosine from which a tag is sure enough to be named

    def seen(self, embeddings: np.ndarray) -> np.ndarray:
        """(..., T) from 0 to 1: how far each tag is among those that match each picture best."""
        matches = embeddings @ self.vectors.T
        if not self.softness:
            return (np.argsort(np.argsort(-matches, kind="stable")) < self.per_photo).astype(float)
        odds = self.per_photo * softmax(matches.astype(float) / self.softness)
        return odds / (1 + odds)

    def nameable(self, embedding: np.ndarray) -> np.ndarray:
        """(T,) booleans. A loose match is fair evidence of a mood, but as a description it would often be absurd."""
        if self.least_match is None:
            return self.seen(embedding) >= 0.5
        matches = self.vectors @ embedding
        return matches >= max(self.least_match, matches.max() - _REACH)


@dataclass(frozen=True)
class GroupModel:
    """The file carries its own tags, so it keeps its meaning when the built-in ones change."""

    tagger: Tagger
    tables: Tables
    tag_weight: float  # see `Tables.posterior`
    notes: dict[str, Any]  # about the fit

    @property
    def by_degree(self) -> bool:
        """False for a file of format 1, which was fitted to tags and votes that are all or nothing."""
        return self.tagger.softness > 0

    def pulls(self, seen: np.ndarray) -> np.ndarray:
        """(T, 3) what each tag, seen or not, adds to the log of the prior. Each row sums to 0."""
        logs = self.tag_weight * self.tables.log_likelihoods(seen)
        return logs - logs.mean(1, keepdims=True)

    def contributions(self, embedding: np.ndarray) -> dict[str, tuple[bool, Scores]]:
        """For every tag, weightiest first: whether it is seen in this scene, and its pull on each label."""
        seen = self.tagger.seen(embedding)
        pulls = self.pulls(seen)
        order = np.argsort(-np.ptp(pulls, axis=1), kind="stable")
        return {self.tagger.tags[tag]: (bool(seen[tag] >= 0.5), named(GROUP_LABELS, pulls[tag])) for tag in order}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a safetensors file, which replaces any other only once it is whole."""
        path, tagger = Path(path), self.tagger
        header = {"version": _VERSION, "tags": tagger.tags, "per_photo": tagger.per_photo, "embedder": tagger.embedder}
        header |= {"softness": tagger.softness, "least_match": tagger.least_match}
        header |= {"tag_weight": self.tag_weight, "notes": self.notes}
        arrays = asdict(self.tables) | {"vectors": tagger.vectors.astype(np.float16), "leanings": tagger.leanings}
        content = save({name: np.ascontiguousarray(one) for name, one in arrays.items()}, {_KEY: json.dumps(header)})
        try:
            with replacing(path) as file:
                file.write(content)
        except OSError as error:
            raise ModelError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, resources: Resources | None = None) -> GroupModel:
        """A user's network or, with no path, the built-in one."""
        resources = resources or Resources()
        source = "group-network" if path is None else expanded(Path(path))
        try:
            model = _read(resources.file(source))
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
    least = None if header.get("least_match") is None else float(header["least_match"])
    tags, softness = tuple(header["tags"]), float(header.get("softness", 0))
    tagger = Tagger(tags, vectors, leanings, int(header["per_photo"]), header["embedder"], softness, least)
    model = GroupModel(tagger, tables, float(header["tag_weight"]), header["notes"])
    _check(model)
    return model


def _check(model: GroupModel) -> None:
    tables, tags = model.tables, len(model.tagger.tags)
    chances = (tables.prior, tables.chances, tables.confusion)
    shapes = [one.shape for one in (*chances, tables.parents)]
    if shapes != [(3,), (tags, 2, 3), (3, 3), (tags,)] or len(model.tagger.vectors) != tags:
        raise ValueError("its tables do not match its tags")
    if not (0 <= model.tagger.softness <= 1 and 1 <= model.tagger.per_photo <= tags):
        raise ValueError("its tagger has impossible settings")
    in_range = all(((one > 0) & (one < 1)).all() for one in chances) and 0 <= model.tag_weight <= 1
    linked = ((tables.parents >= NO_PARENT) & (tables.parents < tags)).all()
    if not (in_range and linked and np.isfinite(model.tagger.vectors).all()):
        raise ValueError("it holds impossible values")
