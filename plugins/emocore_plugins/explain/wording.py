"""Small pieces of English."""

from collections.abc import Sequence

from emocore.labels import EMOTIONS, GROUP_LABELS

_ADJECTIVES = {label: label for label in (*EMOTIONS, *GROUP_LABELS)}
_ADJECTIVES |= {"disgust": "disgusted", "fear": "afraid", "surprise": "surprised"}


def adjective(label: str) -> str:
    """A user's own label may be any kind of word, so it is quoted."""
    return _ADJECTIVES.get(label, f"'{label}'")


def the(*modalities: str) -> str:
    return "the " + listed(modalities).replace("_", " ").replace("-", " ")


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
