"""From a results file to a report file."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from emocore.errors import UsageError
from emocore.media.inputs import Input
from emocore.outputs.reading import read_records
from emocore.report.page import report_page
from emocore.report.thumbnails import thumbnail
from emocore.report.view import View
from emocore.results.record import Result

logger = logging.getLogger(__name__)


def write_report(results: Path, output: Path, folders: Sequence[Path] | None, overwrite: bool = False) -> None:
    """Photos are sought in `folders`. With None, the page holds no picture of anyone."""
    _check_target(results, output, overwrite)
    view = View()
    for record in tqdm(read_records(results), "Reading", unit=" records", disable=None, leave=False, delay=1):
        if folders is None and isinstance(record, Result):
            for person in record.people:
                person.pictures = None
        view.add(record)
    shown = view.finish(None if folders is None else partial(_find, folders))
    if not (shown["photos"] or shown["videos"] or shown["failures"]):
        raise UsageError(f"{results} holds no records. Make them with `emocore run INPUT -o {results.name}`.")
    missing = [photo["source"] for photo in shown["photos"] if folders is not None and not photo["picture"]]
    if missing:
        logger.warning(
            "%d photos, such as %s, have moved or changed and are not shown. See --media.", len(missing), missing[0]
        )
    _save(report_page(shown, Input.named(results.name).source), output)


def _find(folders: Sequence[Path], source: str, width: int, height: int, side: int) -> str | None:
    return next(filter(None, (thumbnail(folder / source, width, height, side) for folder in folders)), None)


def _check_target(results: Path, output: Path, overwrite: bool) -> None:
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent} to write {output.name} in.")
    if not output.exists():
        return
    if not output.is_file() or (results.exists() and output.samefile(results)):
        raise UsageError(f"{output} cannot be replaced by a report. Name another file with -o.")
    if not overwrite:
        raise UsageError(f"{output} exists. Add --overwrite, or name another file with -o.")


def _save(page: str, output: Path) -> None:
    """Whole or not at all, so that a full disk cannot cost an earlier report."""
    try:
        with TemporaryDirectory(dir=output.parent, prefix=".") as folder:
            draft = Path(folder, output.name)
            draft.write_text(page, "utf-8")
            draft.replace(output)
    except OSError as error:
        raise UsageError(f"Cannot write {output} ({error.strerror}).") from error
