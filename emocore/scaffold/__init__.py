"""Writing a new plugin package."""

import keyword
import re
from pathlib import Path
from string import Template

from emocore.core.catalog import Catalog
from emocore.errors import UsageError
from emocore.hooks import API_VERSION

_TEMPLATES = Path(__file__).with_name("template")
_PLACES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "__init__.py": "$package/__init__.py",
    "modality.py": "$package/modality.py",
    "py.typed": "$package/py.typed",
    "test_modality.py": "tests/test_${identifier}.py",
}


def write_plugin(folder: Path, name: str) -> None:
    """Write an installable package whose modality is called `name`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name) or keyword.iskeyword(name):
        raise UsageError(f"'{name}' cannot name a modality. Use letters, digits and _, such as hand_gesture.")
    if name in Catalog().names() or name.lower() in ("framework", "plugins"):
        raise UsageError(f"The name '{name}' is taken; see `emocore plugins`. Choose another.")
    identifier = name.lower().replace("-", "_")
    words = {
        "name": name,
        "identifier": identifier,
        "package": f"emocore_{identifier}",
        "Class": identifier.title().replace("_", ""),
        "api_version": API_VERSION,
    }
    targets = {template: folder / Template(place).substitute(words) for template, place in _PLACES.items()}
    if existing := [target for target in targets.values() if target.exists()]:
        raise UsageError(f"{existing[0]} exists already. Choose a new or empty folder.")
    try:
        for template, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(Template((_TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(words), "utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from error
