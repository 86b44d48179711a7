"""Errors meant for users: each message names the cause and the next step."""

from collections.abc import Iterable
from difflib import get_close_matches


class EmocoreError(Exception):
    """Base of every error that emocore raises on purpose."""


class UsageError(EmocoreError, ValueError):
    """A wrong name, option or argument."""


class InputError(EmocoreError, ValueError):
    """A photo, video or stream that cannot be analysed."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(source, cause)
        self.source, self.cause = source, cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class ModelError(EmocoreError):
    """A model that cannot be fetched or loaded."""


class PluginError(EmocoreError):
    """A plugin that cannot be loaded or breaks its contract."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UsageError:
    choices = sorted(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return UsageError(f"There is no {kind} called '{name}'.{hint} Choices: {', '.join(choices) or 'none'}.")
