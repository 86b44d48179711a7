"""Writing a summary in any format, a few rows at a time: it has one for each person in each interval."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import BinaryIO

from rich.cells import cell_len

from emocore.analysis.intervals import Placing
from emocore.analysis.quality_table import QualityTable
from emocore.analysis.summary import Summary
from emocore.analysis.synchrony import Synchrony
from emocore.outputs.table import clock, decimal, note, padded, printable
from emocore.outputs.tidy_csv import csv_text
from emocore.results.record import Cells

Sums = Summary | Synchrony | QualityTable
_ROWS_AT_ONCE = 8192
_SPARED_FIRST = ("arousal", "valence", "start", "end", "read", "seen")  # as the terminal narrows, after the measures
_MOST_CONCERNS = 6


def write_summary(summary: Sums, form: str, target: BinaryIO) -> None:
    """As jsonl, csv or parquet."""
    rows, columns = summary.rows(), summary.columns
    blocks = iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])
    if form == "parquet":
        from emocore.outputs import parquet  # Arrow is slow to import

        parquet.write_blocks(blocks, columns, target)
    elif form == "csv":
        target.write(csv_text([columns]).encode())
        target.writelines(csv_text(map(cells.get, columns) for cells in block).encode() for block in blocks)
    else:
        empty = dict.fromkeys(columns)
        target.writelines(f"{json.dumps(empty | cells, ensure_ascii=False)}\n".encode() for cells in rows)


def summary_table(summary: Sums, width: int | None) -> Iterator[str]:
    """The lines of the main columns, under a heading for each source."""
    width = width or sys.maxsize
    if isinstance(summary, QualityTable):
        return _verdicts(summary, width)
    if isinstance(summary, Synchrony):
        return _lines(summary, partial(_shown_pair, summary), ("start", "end", "both"), width)
    spared = (*reversed(_numbers(summary)), *_SPARED_FIRST)
    return _lines(summary, partial(_shown_person, summary), spared, width)


def _lines(summary: Sums, shown: Callable[[Cells], dict[str, str]], spared: Sequence[str], width: int) -> Iterator[str]:
    longest: dict[str, int] = {}
    for cells in summary.rows():
        longest = {name: max(cell_len(text), longest.get(name, 0)) for name, text in shown(cells).items()}
    widths = {name: max(room, cell_len(printable(name))) for name, room in longest.items() if room}
    for name in spared:
        if sum(widths.values()) + 2 * len(widths) > width:
            widths.pop(name, None)

    def line(texts: Mapping[str, str]) -> str:
        return "".join(f"  {padded(texts[name], room)}" for name, room in widths.items()).rstrip() + "\n"

    yield line({name: printable(name) for name in widths})
    source = place = None
    told: set[str] = set()
    for cells in summary.rows():
        if source != (source := cells["source"]):
            yield f"{printable(source)}\n" + note(cells["error"] and f"error: {cells['error']}", width)
        if "frames" in cells or "measure" in cells:
            yield line(shown(cells))
        if place != (place := (source, cells.get("start_s"), cells.get("end_s"))):
            told = set()  # a concern about the video is in each of its rows
        if concerns := [one for one in _concerns(cells) if one not in told]:
            told.update(concerns)
            yield note(f"check: {'; '.join(concerns)}", width)
        yield note(cells.get("absent"), width)


def _concerns(cells: Cells) -> list[str]:
    return cells["concerns"].split("; ") if cells.get("concerns") else []


def _verdicts(table: QualityTable, width: int) -> Iterator[str]:
    rows = list(table.rows())
    doubtful = [cells for cells in rows if cells["error"] or cells["concerns"]]
    for cells in doubtful:
        concerns = _concerns(cells)
        more = [f"and {len(concerns[_MOST_CONCERNS:])} more"] * (len(concerns) > _MOST_CONCERNS)
        told = [cells["error"] and f"error: {cells['error']}", *concerns[:_MOST_CONCERNS], *more]
        yield f"{printable(cells['source'])}\n" + "".join(note(text, width) for text in told)
    yield f"To look at: {len(doubtful)} of {len(rows)} recordings. -o FILE.csv has the figures of all.\n"


def _numbers(summary: Summary) -> list[str]:
    """Each measure, followed by its change from the baseline."""
    return [one for name in summary.figures.headlines for one in (name, f"{name}_change") if one in summary.columns]


def _time(seconds: float | None) -> str:
    return "" if seconds is None else clock(seconds)


def _shown_place(placing: Placing, cells: Cells) -> dict[str, str]:
    own = {name: printable(cells.get(name) or "") for name in placing.note_columns[:1]}
    return own | {"start": _time(cells.get("start_s")), "end": _time(cells.get("end_s"))}


def _shown_person(summary: Summary, cells: Cells) -> dict[str, str]:
    if emotion := cells.get("emotion"):
        mostly = f"{printable(emotion)} {cells[f'share_{emotion}']:.0%}"
    else:
        mostly = "(unclear)" if cells.get("frames_seen") else "(not seen)" if cells.get("frames") else "(no frames)"
    return {
        **_shown_place(summary.placing, cells),
        "id": cells.get("ids") or str(cells.get("id") or ""),
        "name": printable(cells.get("name") or ""),
        "seen": _time(cells.get("seen_s")),
        "read": _time(cells.get("read_s")),
        "mostly": mostly,
        "valence": decimal(cells.get("valence"), 1),
        "arousal": decimal(cells.get("arousal"), 1),
        **{name: decimal(cells.get(name), 2) for name in _numbers(summary)},
    }


def _shown_pair(synchrony: Synchrony, cells: Cells) -> dict[str, str]:
    return {
        **_shown_place(synchrony.placing, cells),
        **{name: printable(cells.get(name) or "") for name in ("name", "partner", "measure")},
        "both": _time(cells.get("both_s")),
        **{name: decimal(cells.get(name), 2) for name in ("r_peak", "lag_s", "surrogate_95")},
        "p": decimal(cells.get("p"), 3),
        "leader": printable(cells.get("leader") or ""),
    }
