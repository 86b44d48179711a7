"""The model folder: JSON, safetensors and a card. Every later release must read format 1 as it is defined here."""

import hashlib
import inspect
import json
import logging
import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors.numpy import load_file, save

from emocore.core.components import Component
from emocore.errors import ModelError, UsageError
from emocore.files import sha256, staged
from emocore.trained.space import LabelSpace

logger = logging.getLogger(__name__)

FORMAT = 1
DESCRIPTION, ARRAYS, CARD = "model.json", "model.safetensors", "README.md"
_BACKBONES = "backbones"
_SEEN = "seen"
FUSION = ":fusion"  # owns arrays as a modality does, under a name that none has


class Origin(BaseModel):
    """The revision of a component and the checksums of its weights, as a trained model records them."""

    revision: int
    weights: dict[str, str]  # SHA-256, by the name in the registry or of the file

    @classmethod
    def of(cls, component: Component) -> Origin:
        digests = component.resources.digests
        return cls(revision=component.revision, weights={Path(name).name: one for name, one in digests.items()})


def mismatch(recorded: Mapping[str, Origin], components: Mapping[str, Component]) -> str | None:
    """The first way, in words, in which a component of this run is not what it was."""
    for name in [name for name in recorded if name in components]:
        then, now = recorded[name], Origin.of(components[name])
        if then.revision not in (now.revision, *components[name].former):
            return f"'{name}' was at revision {then.revision} and is now at {now.revision}"
        for weights, digest in then.weights.items():
            if digest not in now.weights.values():  # under any name: the registry's can change
                return f"the weights '{weights}' of '{name}' are no longer those with SHA-256 {digest[:12]}"
    return None


def code_digest(component: object) -> str:
    """Of the component's package and what it uses of that package's kin; or of its one file; or of its methods."""
    module = inspect.getmodule(type(component))
    path = Path(getattr(module, "__file__", None) or "")
    if path.is_file():
        files = (
            sorted({*path.parent.glob("*.py"), *_files_used_by(module)}) if module and module.__package__ else [path]
        )
        texts = [file.read_bytes() for file in files]
    else:
        methods = [one.__code__ for one in vars(type(component)).values() if inspect.isfunction(one)]
        texts = [code.co_code + repr((code.co_consts, code.co_names)).encode() for code in methods]
    return hashlib.sha256(b"".join(texts)).hexdigest()


class Description(BaseModel):
    format: int = FORMAT
    emocore: str
    space: LabelSpace
    modalities: list[str]
    fusion: str | None = None  # one that was trained with the heads
    providers: list[str] = []
    options: dict[str, dict[str, Any]] = {}
    origins: dict[str, Origin]  # of the modalities and of the providers behind them
    code: dict[str, str] = {}  # digests of the modalities that are not emocore's own
    files: dict[str, str] = {}  # SHA-256, by path in the folder
    training: dict[str, Any] = {}  # for the reader only


@dataclass(frozen=True)
class Weights:
    """A file that takes the place of bundled weights when the model runs."""

    file_name: str
    data: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Model:
    folder: Path
    description: Description
    _arrays: Mapping[str, np.ndarray]

    @classmethod
    def load(cls, folder: Path) -> Model:
        description = _described(folder)
        for name in {ARRAYS, *description.files}:
            if not (folder / name).is_file() or sha256(folder / name) != description.files.get(name):
                raise ModelError(f"{folder / name} is missing or has changed. Copy the whole model folder again.")
        return cls(folder, description, load_file(folder / ARRAYS))

    @property
    def card(self) -> str:
        return (self.folder / CARD).read_text("utf-8")

    @property
    def backbones(self) -> dict[str, Path]:
        """Its copies of bundled weights, by their name in the registry."""
        paths = [Path(name) for name in self.description.files]
        return {path.parent.name: (self.folder / path).absolute() for path in paths if path.parts[0] == _BACKBONES}

    def arrays(self, owner: str) -> dict[str, np.ndarray]:
        prefix = f"{owner}/"
        return {key.removeprefix(prefix): array for key, array in self._arrays.items() if key.startswith(prefix)}

    def has_seen(self, digests: list[str]) -> np.ndarray:
        """Whether it was trained on the files with these SHA-256s."""
        return np.isin(_shortened(digests), self._arrays[_SEEN])

    def check_used(self, components: Mapping[str, Component]) -> None:
        """A recipe's weights that no component has asked for would change nothing."""
        in_use = {name for one in components.values() for name in one.resources.digests}
        if not self.description.modalities and in_use.isdisjoint(self.backbones):
            raise UsageError(
                f"This run would use none of the weights in {self.folder} ({', '.join(self.backbones)}). Also select "
                "what reads them, as in --modalities peri, --set face.architecture=emersk or --fusion adaptive."
            )

    def check(self, components: Mapping[str, Component]) -> None:
        if cause := mismatch(self.description.origins, components):
            raise ModelError(
                f"The model {self.folder} cannot give the answers that it was trained for: {cause}. Train it again, "
                f"or use emocore {self.description.emocore} with the plugins that it had then."
            )
        for name, digest in self.description.code.items():
            if name in components and code_digest(components[name]) != digest:
                logger.warning(
                    "The code of '%s' has changed since %s was trained. Train again if its features did too.",
                    name,
                    self.folder,
                )


def _files_used_by(module: ModuleType) -> list[Path]:
    """Of the modules under the same top-level package that it imports from, directly or through each other."""
    prefix, used = f"{module.__name__.partition('.')[0]}.", [module]
    for user in used:
        for home in map(inspect.getmodule, list(vars(user).values())):
            # A package's names depend on which of its modules happen to be loaded, so those are not followed.
            if home and home.__name__.startswith(prefix) and not hasattr(home, "__path__") and home not in used:
                used.append(home)
    return [Path(one.__file__) for one in used if one.__file__]


def check_destination(folder: Path, overwrite: bool) -> None:
    """Only an empty folder or, when asked, an earlier model is ever written over."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is a file, and a model is a folder. Choose another name.")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise UsageError(f"Cannot write to {nearest}. Choose another place for the model.")
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        try:
            _described(folder)
        except UsageError, ModelError:
            raise UsageError(f"{folder} holds other files and is no model. Choose a new or empty folder.") from None
        if not overwrite:
            raise UsageError(f"{folder} already holds a model. Add --overwrite to replace it, or choose another name.")


def write_model(
    folder: Path,
    description: Description,
    arrays: Mapping[str, Mapping[str, np.ndarray]],
    backbones: Mapping[str, Weights],
    seen: list[str],
    card: str,
) -> None:
    """Of an earlier model in the folder, only its own files are replaced."""
    flat = {f"{owner}/{key}": np.ascontiguousarray(one) for owner, own in arrays.items() for key, one in own.items()}
    files = {ARRAYS: save(flat | {_SEEN: np.unique(_shortened(seen))})}
    files |= {f"{_BACKBONES}/{name}/{one.file_name}": one.data for name, one in backbones.items()}
    listed = description.model_copy(update={"files": {n: hashlib.sha256(one).hexdigest() for n, one in files.items()}})
    files |= {CARD: card.encode(), DESCRIPTION: listed.model_dump_json(indent=2).encode() + b"\n"}
    stale = _described(folder).files.keys() - files.keys() if (folder / DESCRIPTION).exists() else set()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Everything is on the disk before anything is replaced, so a full disk spares the earlier model.
        with TemporaryDirectory(prefix=".partial-", dir=folder) as staging, ExitStack() as pending:
            for number, name in enumerate(reversed(files)):  # the description is put in place last
                pending.enter_context(staged(folder / name, Path(staging, str(number)))).write_bytes(files[name])
        for name in stale:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"Cannot write the model to {folder}: {error.strerror}.") from error


def _described(folder: Path) -> Description:
    path = folder / DESCRIPTION
    if not path.is_file():
        raise UsageError(f"{folder} is no model: there is no {path}. Name a folder that `emocore train` wrote.")
    try:
        values = json.loads(path.read_bytes())
        if values["format"] > FORMAT:
            raise ModelError(f"{folder} has format {values['format']}, from a newer emocore. Upgrade emocore.")
        description = Description.model_validate(values)
    except (OSError, ValueError, KeyError, TypeError, ValidationError) as error:
        raise ModelError(f"{path} is damaged, or not emocore's. Copy the whole model folder again.") from error
    for name in description.files:
        if name != ARRAYS and (Path(name).parts[:1] != (_BACKBONES,) or ".." in Path(name).parts):
            raise ModelError(f"{path} lists '{name}', which is no part of a model.")
    return description


def _shortened(digests: list[str]) -> np.ndarray:
    return np.array([int(digest[:16], 16) for digest in digests], np.uint64)
