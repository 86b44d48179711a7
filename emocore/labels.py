"""The label spaces, and the table that leads from EMOTIC's categories to the seven emotions."""

from collections.abc import Collection

EMOTIONS = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
GAIT_EMOTIONS = ("angry", "happy", "sad", "neutral")
GROUP_LABELS = ("positive", "neutral", "negative")
DIMENSIONS = ("valence", "arousal", "dominance")  # each from 1 to 10
CATEGORIES = (
    "Affection", "Anger", "Annoyance", "Anticipation", "Aversion", "Confidence", "Disapproval", "Disconnection",
    "Disquietment", "Doubt/Confusion", "Embarrassment", "Engagement", "Esteem", "Excitement", "Fatigue", "Fear",
    "Happiness", "Pain", "Peace", "Pleasure", "Sadness", "Sensitivity", "Suffering", "Surprise", "Sympathy", "Yearning",
)  # fmt: skip

EMOTION_OF_CATEGORY = {
    "Happiness": "happy",
    "Pleasure": "happy",
    "Affection": "happy",
    "Sadness": "sad",
    "Suffering": "sad",
    "Anger": "angry",
    "Annoyance": "angry",
    "Fear": "fear",
    "Surprise": "surprise",
    "Aversion": "disgust",
}


def emotion_shares(categories: Collection[str]) -> list[float]:
    """One person's EMOTIC categories as equal shares over the emotions they map to; neutral if there is none."""
    shown = {EMOTION_OF_CATEGORY[name] for name in categories if name in EMOTION_OF_CATEGORY} or {"neutral"}
    return [(emotion in shown) / len(shown) for emotion in EMOTIONS]
