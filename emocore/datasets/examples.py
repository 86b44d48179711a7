"""Labelled people in photos and clips."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from emocore.errors import UsageError
from emocore.labels import CATEGORIES, EMOTIONS
from emocore.trained.space import LabelSpace, Scale

TRAIN, VAL, TEST = SPLITS = ("train", "val", "test")
MOST_CLASSES = 200
_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev", "publictest"), VAL),
    **dict.fromkeys(("test", "testing", "privatetest"), TEST),
}


@dataclass(frozen=True, eq=False)
class Example:
    """One person in a photo, or in a stretch of a video."""

    file: Path
    labels: tuple[str, ...] | None = None  # None if unknown
    ratings: Mapping[str, float] = field(default_factory=dict)
    box: tuple[float, ...] | None = None  # x1, y1, x2, y2; in a clip, at its start. Without it, the most prominent
    start_s: float = 0.0
    end_s: float = np.inf
    subject: str | None = None
    split: str | None = None  # train, val or test
    attributes: Mapping[str, str] = field(default_factory=dict)  # for subgroups
    face: np.ndarray | None = None  # the pixels of a cut-out face that a table holds; `file` then only names it


@dataclass(frozen=True)
class Dataset:
    """Labelled examples, as `train` and `evaluate` take them."""

    examples: Sequence[Example]
    multiple: bool = False  # whether a person can have several labels, or none
    name: str = "examples"

    def tidied(self) -> Dataset:
        """With one spelling for each label, the commonest: "Happy" and "happy " are one class."""
        spellings = Counter(plain(label) for example in self.examples for label in example.labels or ())
        usual = {folded(spelling): spelling for spelling, _ in reversed(spellings.most_common())}
        if self.multiple and _are_categories(usual):
            usual = {name.casefold(): name for name in CATEGORIES}
        return self.relabelled({label: usual[folded(label)] for label in self._all_labels()})

    def relabelled(self, names: Mapping[str, str]) -> Dataset:
        """Labels that `names` lacks are dropped; an example that thereby loses its only one becomes unlabelled."""

        def renamed(example: Example) -> Example:
            if example.labels is None:
                return example
            labels = tuple(dict.fromkeys(names[label] for label in example.labels if label in names))
            return replace(example, labels=labels if labels or self.multiple else None)

        return replace(self, examples=[renamed(example) for example in self.examples])

    def only(self, chosen: Iterable[bool]) -> Dataset:
        return replace(self, examples=[one for one, keep in zip(self.examples, chosen, strict=True) if keep])

    def space(self) -> LabelSpace:
        found = self._all_labels()
        if len(found) > MOST_CLASSES:
            raise UsageError(
                f"{self.name} has {len(found)} different labels, over the limit of {MOST_CLASSES}. "
                "If they are numbers on a scale, name their column with --ratings."
            )
        classes = EMOTIONS if found == set(EMOTIONS) else tuple(sorted(found, key=str.casefold))
        if self.multiple and _are_categories(found):
            classes = CATEGORIES
        rated = dict.fromkeys(name for example in self.examples for name in example.ratings)
        if both := found & rated.keys():
            raise UsageError(f"'{min(both)}' is both a label and a rating in {self.name}. Rename one.")
        scales = {
            name: Scale.of(np.array([one.ratings[name] for one in self.examples if name in one.ratings]))
            for name in rated
        }
        return LabelSpace(classes=classes, multiple=self.multiple and bool(classes), ratings=scales)

    def targets(self, space: LabelSpace) -> np.ndarray:
        """A row for each example."""
        rows = [
            [np.nan if one.labels is None else name in one.labels for name in space.classes]
            + [one.ratings.get(name, np.nan) for name in space.ratings]
            for one in self.examples
        ]
        return np.array(rows, np.float64).reshape(len(rows), space.width)

    def _all_labels(self) -> set[str]:
        return {label for example in self.examples for label in example.labels or ()}


def plain(name: str) -> str:
    """Composed accents and single spaces, whatever the keyboard or the file system made of them."""
    valid = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return " ".join(unicodedata.normalize("NFC", valid).split())


def folded(label: str) -> str:
    """The same for two spellings of one label."""
    return unicodedata.normalize("NFKC", plain(label)).casefold().rstrip(".")


def split_named(name: str) -> str | None:
    return _SPLIT_NAMES.get(name.strip().casefold())


def _are_categories(labels: Iterable[str]) -> bool:
    """Most of EMOTIC's and no other. A user's own few labels may happen to be among them."""
    found = set(map(folded, labels))
    return len(found) > len(CATEGORIES) / 2 and found <= {name.casefold() for name in CATEGORIES}
