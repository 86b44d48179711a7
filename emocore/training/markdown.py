"""Tables for the model card and the evaluation report."""

import re
from collections.abc import Iterable, Mapping, Sequence

from tabulate import tabulate

from emocore.outputs.table import printable
from emocore.training.figures import Figure


def literal(text: object) -> str:
    """A user's label or file name must stay text, on a terminal and in a rendered page."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", printable(str(text)))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [["" if one is None else f"{one:.3f}" if isinstance(one, float) else one for one in row] for row in rows]
    texts = [list(map(literal, row)) for row in cells]
    return str(tabulate(texts, list(map(literal, headers)), "github", disable_numparse=True))


def figure_table(figures: Mapping[str, Figure]) -> str:
    rows = [(name, figure, figure.baseline) for name, figure in figures.items()]
    return table(("Figure", "Value (95% interval)", "Same answer for all"), rows)


def counted(reasons: Mapping[str, int]) -> str:
    return "; ".join(f"{literal(reason)}: {count}" for reason, count in sorted(reasons.items(), key=lambda r: -r[1]))
