"""The colour of each label, the same in pictures and on pages."""

from collections.abc import Iterable

Colour = tuple[int, int, int]

UNREAD: Colour = (150, 150, 150)
ALERT: Colour = (214, 31, 105)
# All light enough to carry dark text.
_KNOWN: dict[str, Colour] = {
    "angry": (244, 102, 78),
    "disgust": (84, 190, 132),
    "fear": (190, 143, 232),
    "happy": (255, 200, 46),
    "sad": (82, 156, 240),
    "surprise": (255, 150, 190),
    "neutral": (176, 208, 216),
    "positive": (255, 200, 46),
    "negative": (82, 156, 240),
}
_SPARE = (*dict.fromkeys(_KNOWN.values()), (64, 214, 214), (255, 146, 54), (186, 220, 80), (200, 164, 128))


def colours(labels: Iterable[str]) -> dict[str, Colour]:
    """A user's own labels take the colours that the built-in ones among them leave free."""
    names = list(labels)
    known = {name: _KNOWN[name] for name in names if name in _KNOWN}
    free = [colour for colour in _SPARE if colour not in known.values()]
    own = sorted(set(names) - known.keys())
    return known | {name: free[place % len(free)] for place, name in enumerate(own)}
