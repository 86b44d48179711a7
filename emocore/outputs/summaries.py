"""A summary's rows in each format."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import BinaryIO

from rich.cells import cell_len

from emocore.outputs.csv_cells import csv_text
from emocore.outputs.table import clock, decimal, note, padded, printable
from emocore.outputs.tidy import Cells

_SPARED_FIRST = ("arousal", "valence", "start", "end", "read", "seen")  # as the terminal narrows


def write_rows(rows: Sequence[Cells], columns: Mapping[str, type], form: str, target: BinaryIO) -> None:
    """As jsonl, csv or parquet."""
    whole = [{name: cells.get(name) for name in columns} for cells in rows]
    if form == "parquet":
        from emocore.outputs import parquet  # Arrow is slow to import

        parquet.write_rows(whole, columns, target)
    elif form == "csv":
        target.write(csv_text([columns, *(cells.values() for cells in whole)]).encode())
    else:
        target.writelines(f"{json.dumps(cells, ensure_ascii=False)}\n".encode() for cells in whole)


def readable(rows: Sequence[Cells], note_columns: Sequence[str], width: int | None) -> str:
    """The main columns, under a heading for each source."""
    width = width or sys.maxsize
    shown = [_shown(cells, note_columns) for cells in rows]
    names = [name for name in (shown[0] if shown else ()) if any(texts[name] for texts in shown)]
    widths = {name: max(map(cell_len, [name, *(texts[name] for texts in shown)])) for name in names}
    for name in _SPARED_FIRST:
        if sum(widths.values()) + 2 * len(widths) > width:
            widths.pop(name, None)

    def line(texts: Mapping[str, str]) -> str:
        return "".join(f"  {padded(texts[name], room)}" for name, room in widths.items()).rstrip() + "\n"

    text, source = line({name: printable(name) for name in widths}), None
    for cells, texts in zip(rows, shown, strict=True):
        if source != (source := cells["source"]):
            text += f"{printable(source)}\n" + note(cells["error"] and f"error: {cells['error']}", width)
        text += line(texts) if "frames" in cells else ""
    return text


def _shown(cells: Cells, note_columns: Sequence[str]) -> dict[str, str]:
    def time(name: str) -> str:
        return "" if cells.get(name) is None else clock(cells[name])

    if emotion := cells.get("emotion"):
        mostly = f"{printable(emotion)} {cells[f'share_{emotion}']:.0%}"
    else:
        mostly = "(unclear)" if cells.get("frames_seen") else "(not seen)" if cells.get("frames") else "(no frames)"
    return {name: printable(cells.get(name) or "") for name in note_columns[:1]} | {
        "start": time("start_s"),
        "end": time("end_s"),
        "id": str(cells.get("id") or ""),
        "seen": time("seen_s"),
        "read": time("read_s"),
        "mostly": mostly,
        "valence": decimal(cells.get("valence"), 1),
        "arousal": decimal(cells.get("arousal"), 1),
    }
