"""Loading a transformers model without its progress bar and notes, which a GPU run would print every time."""

import threading
from pathlib import Path
from typing import Any

from transformers.utils import logging

_loading = threading.Lock()  # the switches are the whole process's, and are put back


def pretrained(kind: Any, weights: Path) -> Any:
    with _loading:
        verbosity, hook = logging.get_verbosity(), logging.set_tqdm_hook(_hidden)
        logging.set_verbosity_error()
        try:
            return kind.from_pretrained(weights.parent, local_files_only=True)
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)


def _hidden(make_bar: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
    return make_bar(*arguments, **keywords | {"disable": True})
