"""Which of a dataset's examples an evaluation is made on."""

import numpy as np

from emocore.datasets.examples import TEST, TRAIN, VAL, Dataset, split_named
from emocore.datasets.splits import LEAK, contents_of, groups_of, leaks
from emocore.errors import UsageError, unknown_name
from emocore.trained.folder import Model
from emocore.trained.space import LabelSpace

TRAINED = "the model was trained on it or its subject"


class Selection:
    """The examples to measure on: labelled, of the split, and unknown to the model."""

    def __init__(
        self, dataset: Dataset, space: LabelSpace, typed_split: str | None, model: Model | None, progress: bool
    ) -> None:
        examples, split = dataset.examples, _split(dataset, typed_split)
        contents = contents_of(examples, None, progress)
        self._all, self._groups, self.split = dataset, groups_of(examples, contents), split
        self._unfit = {
            "no label to score": np.isnan(dataset.targets(space)).all(1),
            LEAK: leaks(examples, self._groups),
        }
        seen = model.has_seen([one.digest for one in contents]) if model else np.zeros(len(examples), bool)
        self._trained = np.isin(self._groups, self._groups[seen])
        self._wanted = np.array([split in (None, example.split) for example in examples])
        self.choose(with_trained=not (self._wanted & ~self._trained & ~np.any(list(self._unfit.values()), 0)).any())

    def choose(self, with_trained: bool) -> None:
        wanted, self.held_out = self._wanted.copy(), not with_trained
        self.left_out: dict[str, int] = {}
        for reason, rows in (self._unfit | ({} if with_trained else {TRAINED: self._trained})).items():
            self.left_out |= {reason: int((wanted & rows).sum())} if (wanted & rows).any() else {}
            wanted &= ~rows
        if not wanted.any():
            why = "; ".join(f"{reason}: {count}" for reason, count in self.left_out.items())
            raise UsageError(f"{self._all.name} has no example to measure on. Left out: {why}.")
        self.dataset, self.groups = self._all.only(wanted), self._groups[wanted]


def _split(dataset: Dataset, typed: str | None) -> str | None:
    present = [name for name in (TEST, VAL, TRAIN) if any(example.split == name for example in dataset.examples)]
    if typed is not None and split_named(typed) not in present:
        raise unknown_name("split", typed, present)
    return split_named(typed) if typed else next(iter(present), None)
