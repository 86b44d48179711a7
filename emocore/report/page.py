"""Pages with their style, script and data inside, and the report file."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from tqdm import tqdm

from emocore.analysis.people import People
from emocore.errors import UsageError
from emocore.files import replacing
from emocore.media.inputs import Input
from emocore.outputs.meta import declared_measures, recorded_media
from emocore.outputs.reading import read_records
from emocore.report.moments import json_text
from emocore.report.originals import Originals
from emocore.report.pictures import Pictures
from emocore.report.view import View
from emocore.results.record import Result

ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "dom", "printing", "stage", "people", "gallery", "charts", "measures", "frames", "player", "naming", "lanes",
    "episodes", "quality", "video", "viewer",
)  # fmt: skip
VIEWER = [ASSETS / f"{name}.js" for name in _SCRIPTS]


def render(template: Path, scripts: Sequence[Path], data: Any = None, **values: Any) -> str:
    """Fill a template that extends `base.html`. Its policy lets no other code run and nothing load from elsewhere."""
    style = (ASSETS / "style.css").read_text("utf-8")
    script = "\n".join(['"use strict";', *(path.read_text("utf-8") for path in scripts)])
    loader = FileSystemLoader([template.parent, ASSETS])
    return (
        Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
        .get_template(template.name)
        .render(
            style=Markup(style),
            script=Markup(script),
            style_hash=_hash(style),
            script_hash=_hash(script),
            data=Markup(json_text(data).replace("<", "\\u003c")),  # so that no text can end the script element
            **values,
        )
    )


def report_page(view: dict[str, Any] | None, title: str) -> str:
    return render(ASSETS / "report.html", [*VIEWER, ASSETS / "report.js"], view, title=title)


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def write_report(
    results: Path, output: Path, folders: Sequence[Path] | None, overwrite: bool = False, people: People | None = None
) -> None:
    """The inputs are sought in `folders`. With None, the page holds no picture of anyone."""
    _check_target([results, *([people.path] if people else [])], output, overwrite)
    media, records = recorded_media(results), read_records(results)
    view = View(declared_measures(results), media, people)
    records = people.named(records) if people else records
    for record in tqdm(records, "Reading", unit=" records", disable=None, leave=False, delay=1):
        if folders is None and isinstance(record, Result):
            for person in record.people:
                person.pictures = None
        view.add(record)
    originals = Originals(folders or (), media)
    pictures = Pictures(originals.find, progress=True)
    shown = view.finish(None if folders is None else pictures)
    if not (shown["photos"] or shown["videos"] or shown["failures"]):
        raise UsageError(f"{results} holds no records. Make them with `emocore run INPUT -o {results.name}`.")
    originals.warn(pictures.missing)
    _save(report_page(shown, Input.named(results.name).source), output)


def _check_target(read: Sequence[Path], output: Path, overwrite: bool) -> None:
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent} to write {output.name} in.")
    if not output.exists():
        return
    if not output.is_file() or any(path.exists() and output.samefile(path) for path in read):
        raise UsageError(f"{output} cannot be replaced by a report. Name another file with -o.")
    if not overwrite:
        raise UsageError(f"{output} exists. Add --overwrite, or name another file with -o.")


def _save(page: str, output: Path) -> None:
    """Whole or not at all, so that a full disk cannot cost an earlier report."""
    try:
        with replacing(output) as file:
            file.write(page.encode())
    except OSError as error:
        raise UsageError(f"Cannot write {output} ({error.strerror}).") from error
