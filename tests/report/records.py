"""Made-up records, for results that would take too long to compute."""

from emocore import Person, Result
from emocore.results.record import Anomaly


def person(id=1, emotion="happy", conflict=0.0):
    scores = emotion and {"happy": 0.1, "sad": 0.1} | {emotion: 0.9}
    return Person(
        id=id,
        box=(10 * id, 10, 10 * id + 100, 200),
        emotion=emotion,
        scores=scores,
        valence=emotion and (8 if emotion == "happy" else 3),
        arousal=emotion and 5,
        modalities={"face": {"emotion": emotion, "scores": scores, "absent": None if emotion else "face turned away"}},
        anomaly=Anomaly(flagged=conflict > 0, score=conflict, modalities=["face", "gait"] if conflict else []),
        explanation=f"Appears {emotion}.",
    )


def frame(index, people, source="clip.mp4", rate=10):
    group = {"label": "positive", "scores": {"positive": 0.8, "neutral": 0.1, "negative": 0.1}} if people else None
    return Result(source=source, frame=index, time_s=index / rate, width=640, height=360, people=people, group=group)


def photo(source, people, width=640, height=360):
    return Result(source=source, frame=0, time_s=None, width=width, height=height, people=people)


def story():
    """Ten seconds: person 1 is happy, turns away at 3 s, leaves at 4 s and is back, sad, at 6 s, flagged from 8 s."""
    moods = ["happy"] * 30 + [None] * 10 + ["gone"] * 20 + ["sad"] * 40
    for index, mood in enumerate(moods):
        first = [] if mood == "gone" else [person(1, mood, {80: 0.6, 82: 0.9, 84: 0.7}.get(index, 0.0))]
        yield frame(index, [*first, person(2)])
