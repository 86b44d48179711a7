"""What an evaluation found, as data, Markdown and files."""

import os
from collections.abc import Mapping
from pathlib import Path

import cv2
from pydantic import BaseModel

from emocore.errors import UsageError
from emocore.training.confusion import confusion_picture
from emocore.training.figures import ClassFigures, Figure
from emocore.training.markdown import counted, figure_table, literal, table

_MARKDOWN, _JSON, _PICTURE = _FILES = ("report.md", "report.json", "confusion.png")


class Slice(BaseModel):
    """A subgroup of the examples, or a subset of the modalities."""

    examples: int
    coverage: float
    figures: dict[str, Figure]
    change: Figure | None = None  # of the first figure from that of all modalities, on the same examples
    cost_ms: float | None = None


class Report(BaseModel):
    format: int = 1
    data: str
    split: str | None
    model: str | None
    held_out: bool  # false if the model was trained on every example
    modalities: list[str]
    fusion: str
    weights: dict[str, str]  # SHA-256
    examples: int
    left_out: dict[str, int]  # by reason
    coverage: float  # the share of the examples that got an answer
    unanswered: dict[str, int]  # by reason
    figures: dict[str, Figure]
    classes: dict[str, ClassFigures]
    confusion: list[list[int]] | None  # true classes down, top scores across, in the order of `classes`
    subgroups: dict[str, dict[str, Slice]]
    ablation: dict[str, Slice]
    cost_ms: float  # for a frame, without decoding

    def __str__(self) -> str:
        parts = [self._opening(), figure_table(self.figures) if self.figures else ""]
        if self.classes:
            rows = [(n, one.examples, one.average_precision, one.recall) for n, one in self.classes.items()]
            parts += ["## Classes", table(("Class", "Examples", "AP", "Recall"), [row for row in rows if row[1]])]
        if self.confusion:
            counts = [(name, *row) for name, row in zip(self.classes, self.confusion, strict=True) if any(row)]
            parts += ["## Confusion", table(("True class", *self.classes), counts)]
        for column, slices in self.subgroups.items():
            parts += [f"## By {literal(column)}", _slices(literal(column), slices)]
        if self.ablation:
            note = "On all examples: no answer counts as a wrong class, a chance of zero or the mean rating."
            parts += ["## Ablation", note, _slices("Modalities", self.ablation)]
        return "\n\n".join(filter(None, parts))

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write report.md, report.json and, where each example has one class, confusion.png."""
        folder = Path(folder)
        check_report_folder(folder, overwrite)
        shown = f"\n\n![The confusion matrix]({_PICTURE})" if self.confusion else ""
        files = {_MARKDOWN: f"{self}{shown}\n".encode(), _JSON: self.model_dump_json(indent=2).encode()}
        if self.confusion:
            picture = confusion_picture(list(self.classes), self.confusion)
            files[_PICTURE] = cv2.imencode(".png", picture[..., ::-1])[1].tobytes()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _PICTURE).unlink(missing_ok=True)
            for name, data in files.items():
                (folder / name).write_bytes(data)
        except OSError as error:
            raise UsageError(f"Cannot write the report to {folder}: {error.strerror}.") from error

    def _opening(self) -> str:
        split = f", {self.split} split" if self.split else ""
        model = f"The model {literal(self.model)}, on" if self.model else "Read from"
        seen = "" if self.held_out else " (training data: NOT held out)"
        lines = [
            f"# Evaluation on {literal(self.data)}{split}{seen}\n",
            "" if self.held_out else "The model was trained on all of it. Its README.md has held-out figures.",
            f"{model} {literal(', '.join(self.modalities))}; fusion {self.fusion}; {self.cost_ms:.0f} ms a frame.",
            f"Coverage: {self.coverage:.1%} of {self.examples} examples got an answer, and the figures are for those.",
            f"No answer: {counted(self.unanswered)}." if self.unanswered else "",
            f"Left out: {counted(self.left_out)}." if self.left_out else "",
        ]
        return "\n".join(filter(None, lines))


def check_report_folder(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a report is a folder. Choose another name.")
    if not overwrite and (taken := [name for name in _FILES if os.path.lexists(folder / name)]):
        raise UsageError(f"{folder / taken[0]} exists. Add --overwrite to replace it, or choose another folder.")


def _slices(title: str, slices: Mapping[str, Slice]) -> str:
    names = list(dict.fromkeys(name for one in slices.values() for name in one.figures))
    ablated = any(one.change for one in slices.values())
    rows = [
        [name, one.examples, f"{one.coverage:.1%}", *map(one.figures.get, names)]
        + ([one.change, f"{one.cost_ms:.0f}"] if ablated else [])
        for name, one in slices.items()
    ]
    return table(
        [title, "Examples", "Coverage", *names] + ([f"Change in {names[0]}", "ms a frame"] * ablated if names else []),
        rows,
    )
