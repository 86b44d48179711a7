"""What the base install leaves out."""

from importlib.util import find_spec

from emocore.errors import UsageError

GET_TORCH = 'run `pip install ".[torch]"` in emocore\'s folder'
TORCH_MODULES = ("torch", "onnxscript", "timm", "transformers")


def has_torch() -> bool:
    return find_spec("torch") is not None


def require_torch(what: str) -> None:
    if not has_torch():
        raise UsageError(f"{what} needs the extra `torch`: {GET_TORCH}.")
