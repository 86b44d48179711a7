"""CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

# Text that a spreadsheet would run, or R would take for a missing value, gets an apostrophe in front. So does text
# that already looks escaped, which makes the step reversible. Arrow's regular expressions read this pattern too.
NEEDS_ESCAPE = "'*(?: *[-=+@\uff0d\uff1d\uff0b\uff20\t\r\n]|NA$)"
_needs_escape = re.compile(NEEDS_ESCAPE).match
_TRUTH = {"TRUE": True, "FALSE": False}


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_WRITERS[type(cell)](cell) if type(cell) in _WRITERS else cell for cell in row] for row in rows
    )
    return text.getvalue()


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_escape(text) else text


def cell_value(text: str, column: str, kind: type) -> Any:
    if text in ("", "NA"):
        return None
    try:
        return unescaped(text) if kind is str else _TRUTH[text.upper()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise ValueError(f"{column} cannot be '{text}'") from None


def _escaped(text: str) -> str:
    return f"'{text}" if _needs_escape(text) else text


_WRITERS: Mapping[type, Any] = {str: _escaped, bool: lambda truth: str(truth).upper()}
