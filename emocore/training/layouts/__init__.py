"""Reading labelled data in the layouts that people have it in."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from emocore.errors import UsageError
from emocore.training.examples import Dataset
from emocore.training.layouts import emotic, fer
from emocore.training.layouts.folders import read_folders
from emocore.training.layouts.manifests import read_manifest
from emocore.training.layouts.rows import first_line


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
        reader = emotic.read_mat
    elif "categorical_labels" in header:
        reader = emotic.read_csv
    elif "usage" in header and ("pixels" in header or "contempt" in header):
        reader = fer.read_original if "pixels" in header else fer.read_plus
    else:
        return read_manifest(path, labels, ratings).tidied()
    if labels or ratings:
        raise UsageError(f"--labels and --ratings choose the columns of a manifest, and {path} is none.")
    return reader(path).tidied()
