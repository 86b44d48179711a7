"""What the base install leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from emocore.errors import UsageError

GET_TORCH = 'run `pip install ".[torch]"` in emocore\'s folder'
_TORCH_MODULES = ("torch", "onnx_ir", "onnxscript", "transformers")


def has_torch() -> bool:
    """Whether all of the extra is there. Many environments have torch alone."""
    return all(map(find_spec, _TORCH_MODULES))


def require_torch(what: str) -> None:
    if not has_torch():
        raise _refusal(what)


@contextmanager
def naming_the_extra(what: str) -> Iterator[None]:
    """For code that may or may not import torch, such as a recipe's or a plugin's."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not (isinstance(cause, ModuleNotFoundError) and cause.name in _TORCH_MODULES):
            cause = cause.__cause__
        if cause is None:
            raise
        raise _refusal(what) from None


def _refusal(what: str) -> UsageError:
    return UsageError(f"{what} needs the extra `torch`: {GET_TORCH}.")
