"""Tables as people type them or save them from a spreadsheet."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from emocore.errors import UsageError

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 20
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")

# Text that a spreadsheet would run, or R would take for a missing value, gets an apostrophe in front. So does text
# that already looks escaped, which makes the step reversible. Arrow's regular expressions read this pattern too.
NEEDS_ESCAPE = "'*(?: *[-=+@\uff0d\uff1d\uff0b\uff20\t\r\n]|NA$)"
_needs_escape = re.compile(NEEDS_ESCAPE).match


def read_text(path: Path) -> str:
    import charset_normalizer

    try:
        matches = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    # The library ranks by how wordlike a text is, but multi-byte UTF-8 is never valid by chance.
    best = max(matches, key=lambda one: one.encoding == "utf_8" and one.multi_byte_usage > 0, default=None)
    if best is None:
        raise UsageError(f"{path} is not a text file. Save it as CSV or plain text, in UTF-8.")
    return unicodedata.normalize("NFC", str(best))


@dataclass(frozen=True)
class TableRow:
    path: Path
    line: int
    cells: dict[str, str]  # by lower-case column name

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.line}: {cause}")

    def words(self, column: str) -> str:
        """With plain single spaces, and without the apostrophe that keeps a spreadsheet from running it."""
        return " ".join(_INVISIBLE.sub("", unescaped(self.cells.get(column, ""))).split())

    def number(self, column: str) -> float:
        """A number with a decimal point or a decimal comma."""
        text = unicodedata.normalize("NFKC", self.cells[column]).replace("\N{MINUS SIGN}", "-")
        text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)  # as in 1 280
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
            raise self.error(f"{column} '{text}' may be a decimal or thousands. Write it with a point or no separator.")
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} should be a number, not '{text}'.")
        return value


def read_table(
    path: Path, columns: Sequence[str], aliases: Mapping[str, Sequence[str]] = {}, wanted: str = ""
) -> list[TableRow]:
    """The rows below the first line that names all of `columns`. A column that it lacks may go by an alias.

    `wanted` is how an error describes the header, where `columns` are not the whole story.
    """
    text = read_text(path)
    for delimiter in _DELIMITERS:
        lines = _lines(path, text, delimiter)
        for _, (line, cells) in zip(range(_MOST_TITLE_ROWS), lines, strict=False):
            header = _header(cells, aliases)
            if set(columns) <= set(header):
                if twice := [name for name in (*columns, *aliases) if header.count(name) > 1]:
                    raise UsageError(f"{path}, line {line}: there are two columns called '{twice[0]}'. Remove one.")
                return [_row(path, number, header, row) for number, row in lines if row != cells]
    raise UsageError(f"{path} needs a header line with the columns {wanted or ', '.join(columns)}.")


def _header(cells: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> list[str]:
    header = [" ".join(cell.lower().split()) for cell in cells]
    for name, others in aliases.items():
        if found := next((one for one in (name, *others) if one in header), None):
            header = [name if cell == found else cell for cell in header]
    return header


def _lines(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip().strip("\ufeff\x1a") for cell in row]
            if any(cells) and not cells[0].startswith("```"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from error


def _row(path: Path, line: int, header: list[str], cells: list[str]) -> TableRow:
    row = TableRow(path, line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
    if any(cells[len(header) :]):
        raise row.error(f"{len(cells)} cells under {len(header)} columns. Quote the cells that hold a separator.")
    return row


def spelling_key(text: str) -> str:
    """The same for two ways of typing one name."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).casefold().split()).rstrip(".")


def escaped(text: str) -> str:
    return f"'{text}" if _needs_escape(text) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_escape(text) else text
