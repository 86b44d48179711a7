"""What an evaluation found, as data, Markdown and a picture."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, Field
from tabulate import tabulate

from emocore.errors import UsageError
from emocore.evaluation.metrics import ClassFigures, Estimate
from emocore.lettering import text_width, write_text
from emocore.outputs.table import printable
from emocore.outputs.tidy_csv import csv_text
from emocore.results.record import Cells

_MARKDOWN, _JSON, _PICTURE, _PREDICTIONS = _FILES = ("report.md", "report.json", "confusion.png", "predictions.csv")

_CELL, _TEXT, _GAP, _LONGEST_NAME = 56, 16, 12, 28
_PAPER, _INK, _FULL = (255, 255, 255), (20, 20, 24), (8, 69, 148)


class Slice(BaseModel):
    """A subgroup of the examples, or a subset of the modalities."""

    examples: int
    coverage: float
    figures: dict[str, Estimate]
    change: Estimate | None = None  # of the first figure from that of all modalities, on the same examples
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
    figures: dict[str, Estimate]
    classes: dict[str, ClassFigures]
    confusion: list[list[int]] | None  # true classes down, top scores across, in the order of `classes`
    subgroups: dict[str, dict[str, Slice]]
    ablation: dict[str, Slice]
    cost_ms: float  # for a frame, without decoding
    ablation_folds: int | None = None  # if the heads were fitted again, without each fold in turn
    ablation_fusion: str | None = None  # what then stood in for a learned fusion
    predictions: list[Cells] = Field(default=[], exclude=True, repr=False)  # a row for each example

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
            parts += ["## Ablation", self._ablation_method(), note, _slices("Modalities", self.ablation)]
        return "\n\n".join(filter(None, parts))

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write report.md, report.json, predictions.csv and, where each example has one class, confusion.png."""
        folder = Path(folder)
        check_report_folder(folder, overwrite)
        shown = f"\n\n![The confusion matrix]({_PICTURE})" if self.confusion else ""
        files = {_MARKDOWN: f"{self}{shown}\n".encode(), _JSON: self.model_dump_json(indent=2).encode()}
        if self.predictions:
            files[_PREDICTIONS] = csv_text([self.predictions[0], *(row.values() for row in self.predictions)]).encode()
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

    def _ablation_method(self) -> str:
        if not self.ablation_folds:
            return (
                "" if self.held_out else "NOT held out either: the model cannot be cross-validated on these examples."
            )
        fusion = f" The learned fusion has seen them all, so {self.ablation_fusion} stands in for it."
        return (
            f"Cross-validated in {self.ablation_folds} folds: each example is read by heads that were fitted again "
            f"without its subject, video or picture.{fusion if self.ablation_fusion else ''}"
        )

    def _opening(self) -> str:
        split = f", {self.split} split" if self.split else ""
        model = f"The model {literal(self.model)}, on" if self.model else "Read from"
        seen = "" if self.held_out else " (training data: NOT held out)"
        elsewhere = "The ablation below has" if self.ablation_folds else "Its README.md has"
        lines = [
            f"# Evaluation on {literal(self.data)}{split}{seen}\n",
            "" if self.held_out else f"The model was trained on all of it. {elsewhere} held-out figures.",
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


def literal(text: object) -> str:
    """A user's label or file name must stay text, on a terminal and in a rendered page."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", printable(str(text)))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [["" if one is None else f"{one:.3f}" if isinstance(one, float) else one for one in row] for row in rows]
    texts = [list(map(literal, row)) for row in cells]
    return str(tabulate(texts, list(map(literal, headers)), "github", disable_numparse=True))


def figure_table(figures: Mapping[str, Estimate]) -> str:
    rows = [(name, figure, figure.baseline) for name, figure in figures.items()]
    return table(("Figure", "Value (95% interval)", "Same answer for all"), rows)


def counted(reasons: Mapping[str, int]) -> str:
    return "; ".join(f"{literal(reason)}: {count}" for reason, count in sorted(reasons.items(), key=lambda r: -r[1]))


def confusion_picture(classes: Sequence[str], counts: Sequence[Sequence[int]]) -> np.ndarray:
    """RGB. Each cell holds a count, shaded by its share of the row."""

    def width(text: str) -> int:
        return text_width(text, _TEXT)

    def write(canvas: np.ndarray, text: str, x: int, y: int, colour: tuple[int, int, int] = _INK) -> None:
        write_text(canvas, text, (x, y + _TEXT // 3), colour, _TEXT)

    names = [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in classes]
    margin = max(map(width, [*names, "Top score"])) + 2 * _GAP
    side = margin + _CELL * len(names) + _GAP
    canvas: np.ndarray = np.full((side, side, 3), _PAPER, np.uint8)
    middles = [margin + _CELL * at + _CELL // 2 for at in range(len(names))]
    # The columns' names are written on the picture while it lies on its side.
    canvas = cv2.rotate(canvas, cv2.ROTATE_90_CLOCKWISE)
    for name, middle in zip(names, middles, strict=True):
        write(canvas, name, side - margin + _GAP, middle)
    canvas = cv2.rotate(canvas, cv2.ROTATE_90_COUNTERCLOCKWISE)
    write(canvas, "Top score", margin - _GAP - width("Top score"), _GAP + _TEXT // 2, _FULL)
    write(canvas, "Truth", margin - _GAP - width("Truth"), margin - _GAP, _FULL)
    for name, y, row in zip(names, middles, counts, strict=True):
        write(canvas, name, margin - _GAP - width(name), y)
        for x, count in zip(middles, row, strict=True):
            share, half = count / max(sum(row), 1), _CELL // 2 - 1
            canvas[y - half : y + half, x - half : x + half] = np.add(244 * (1 - share), np.multiply(_FULL, share))
            write(canvas, str(count), x - width(str(count)) // 2, y, _PAPER if share > 0.5 else _INK)
    return canvas
