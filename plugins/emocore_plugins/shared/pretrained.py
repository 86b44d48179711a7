"""Loading a transformers model without its progress bar and notes, which a GPU run would print every time."""

import threading
from pathlib import Path
from typing import Any

from transformers.utils import logging

from emocore.errors import ModelError

_loading = threading.Lock()  # the switches are the whole process's, and are put back


def pretrained(kind: Any, weights: Path, **options: Any) -> Any:
    variant = weights.stem.partition(".")[2] or None  # as in model.part.safetensors
    with _loading:
        verbosity, hook = logging.get_verbosity(), logging.set_tqdm_hook(_hidden)
        logging.set_verbosity_error()
        try:
            model, notes = kind.from_pretrained(
                weights.parent, local_files_only=True, variant=variant, output_loading_info=True, **options
            )
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)
    if missing := sorted(notes["missing_keys"]):  # they would be random
        raise ModelError(f"This release of transformers finds no {missing[0]} in {weights}. Use --device cpu.")
    return model


def _hidden(make_bar: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
    return make_bar(*arguments, **keywords | {"disable": True})
