"""Pages with their style, script and data inside."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from emocore.report.moments import json_text

ASSETS = Path(__file__).with_name("assets")
VIEWER = [ASSETS / f"{name}.js" for name in ("dom", "stage", "people", "gallery", "charts", "video", "viewer")]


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


def report_page(view: dict[str, Any], title: str) -> str:
    return render(ASSETS / "report.html", [*VIEWER, ASSETS / "report.js"], view, title=title)


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
