"""Reading labelled data in the layouts that people have it in."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from emocore.datasets.examples import Dataset, Example, plain, split_named
from emocore.datasets.manifests import first_line, read_manifest
from emocore.datasets.published import read_emotic_csv, read_emotic_mat, read_fer, read_fer_plus
from emocore.errors import UsageError
from emocore.media.inputs import find_inputs

logger = logging.getLogger(__name__)
_LEAST_SUBJECTS = 3


def read_dataset(
    path: str | os.PathLike[str], *, labels: str | None = None, ratings: Sequence[str] | None = None
) -> Dataset:
    """A folder per class (as CAER-S and GAF are), a CSV or JSONL manifest, or FER-2013's, FER+'s or EMOTIC's own file.

    `labels` and `ratings` choose a manifest's columns. Naming one of the two leaves out the other kind.
    """
    path = Path(path)
    if not path.exists():
        raise UsageError(f"There is no {path}. Name a folder with a folder per class, or a manifest.")
    header = "" if path.is_dir() else first_line(path)
    reader: Callable[[Path], Dataset]
    if path.is_dir():
        reader = read_folders
    elif path.suffix.lower() == ".mat":
        reader = read_emotic_mat
    elif "categorical_labels" in header:
        reader = read_emotic_csv
    elif "usage" in header and ("pixels" in header or "contempt" in header):
        reader = read_fer if "pixels" in header else read_fer_plus
    else:
        return read_manifest(path, labels, ratings).tidied()
    if labels or ratings:
        raise UsageError(f"--labels and --ratings choose the columns of a manifest, and {path} is none.")
    return reader(path).tidied()


def read_folders(root: Path) -> Dataset:
    """A folder per class, perhaps inside folders for the splits."""
    folders = _subfolders(root)
    splits = [folder for folder in folders if split_named(folder.name) and _subfolders(folder)]
    if splits:
        for other in [folder for folder in folders if folder not in splits and _media(folder)]:
            logger.warning("%s is not a train, val or test folder with classes in it, so it is left out", other)
        examples = [replace(one, split=split_named(folder.name)) for folder in splits for one in _classes(folder)]
    elif len(folders) == 1 and len(_subfolders(folders[0])) > 1 and not _loose(folders[0]):  # as unpacking leaves it
        return read_folders(folders[0])
    else:
        examples = _classes(root)
    return Dataset(examples, name=root.resolve().name)


def _classes(root: Path) -> list[Example]:
    files = {folder: _media(folder) for folder in _subfolders(root)}
    if not any(files.values()):
        raise UsageError(
            f"{root} has no folders with photos or videos. Make a folder for each class, such as {root / 'happy'}, "
            "or name a CSV or JSONL manifest."
        )
    if loose := _loose(root):
        logger.warning(
            "%d files in %s are in no class's folder, such as %s; they are left out", len(loose), root, loose[0].name
        )
    for folder in [folder for folder, found in files.items() if not found]:
        logger.warning("%s holds no photo or video, so it is no class", folder)
        del files[folder]
    inner = {file: file.relative_to(folder).parts[:-1] for folder, found in files.items() for file in found}
    by_subject = all(len({inner[file][:1] for file in found}) >= _LEAST_SUBJECTS for found in files.values())
    return [
        Example(file, (folder.name,), subject=plain(inner[file][0]).casefold() if by_subject and inner[file] else None)
        for folder, found in files.items()
        for file in found
    ]


def _subfolders(root: Path) -> list[Path]:
    try:
        return [one for one in sorted(root.iterdir()) if one.is_dir() and not one.name.startswith((".", "__MACOSX"))]
    except OSError as error:
        raise UsageError(f"{root} cannot be read: {error.strerror}.") from error


def _media(folder: Path) -> list[Path]:
    _subfolders(folder)  # an unreadable folder must not pass for an empty one
    return [entry.path for entry in find_inputs([folder]) if entry.path != folder]


def _loose(root: Path) -> list[Path]:
    return [file for file in _media(root) if file.parent == root]
