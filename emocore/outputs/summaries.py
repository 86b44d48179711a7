"""Writing a summary in any format, a few rows at a time: it has one for each person in each interval."""

import json
import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import BinaryIO

from rich.cells import cell_len

from emocore.analysis.summary import Summary
from emocore.outputs.table import clock, decimal, note, padded, printable
from emocore.outputs.tidy_csv import csv_text
from emocore.results.record import Cells

_ROWS_AT_ONCE = 8192
_SPARED_FIRST = ("arousal", "valence", "start", "end", "read", "seen")  # as the terminal narrows, after the measures


def write_summary(summary: Summary, form: str, target: BinaryIO) -> None:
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


def summary_table(summary: Summary, width: int | None) -> Iterator[str]:
    """The lines of the main columns, under a heading for each source."""
    width = width or sys.maxsize
    longest: dict[str, int] = {}
    for cells in summary.rows():
        longest = {name: max(cell_len(text), longest.get(name, 0)) for name, text in _shown(cells, summary).items()}
    widths = {name: max(room, cell_len(printable(name))) for name, room in longest.items() if room}
    for name in (*reversed(summary.measure_columns), *_SPARED_FIRST):
        if sum(widths.values()) + 2 * len(widths) > width:
            widths.pop(name, None)

    def line(texts: Mapping[str, str]) -> str:
        return "".join(f"  {padded(texts[name], room)}" for name, room in widths.items()).rstrip() + "\n"

    yield line({name: printable(name) for name in widths})
    source = None
    for cells in summary.rows():
        if source != (source := cells["source"]):
            yield f"{printable(source)}\n" + note(cells["error"] and f"error: {cells['error']}", width)
        if "frames" in cells:
            yield line(_shown(cells, summary))


def _shown(cells: Cells, summary: Summary) -> dict[str, str]:
    def time(name: str) -> str:
        return "" if cells.get(name) is None else clock(cells[name])

    if emotion := cells.get("emotion"):
        mostly = f"{printable(emotion)} {cells[f'share_{emotion}']:.0%}"
    else:
        mostly = "(unclear)" if cells.get("frames_seen") else "(not seen)" if cells.get("frames") else "(no frames)"
    return {
        **{name: printable(cells.get(name) or "") for name in summary.note_columns[:1]},
        "start": time("start_s"),
        "end": time("end_s"),
        "id": str(cells.get("id") or ""),
        "seen": time("seen_s"),
        "read": time("read_s"),
        "mostly": mostly,
        "valence": decimal(cells.get("valence"), 1),
        "arousal": decimal(cells.get("arousal"), 1),
        **{name: decimal(cells.get(name), 2) for name in summary.measure_columns},
    }
