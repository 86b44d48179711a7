"""Made-up results whose sums can be worked out by hand."""

from emocore import Person, Result
from emocore.analysis.tally import Spans
from emocore.core.measures import Measure
from emocore.results.record import ModalityResult

LEFT, RIGHT, MIDDLE = (20, 20, 120, 140), (220, 20, 320, 140), (120, 20, 220, 140)
EMOTIONS = {"h": "happy", "s": "sad", "a": "angry"}
MEASURES = {
    "mouth_width": Measure("width", "How wide it is.", range=(0, 1)),
    "mouth_humming": Measure("humming", "Whether it hums.", range=(0, 1), kind="state", disturbs=True),
    "mouth_click": Measure("click", "Whether it clicks.", range=(0, 1), kind="event"),
}


def person(number, letter="h", box=LEFT, name=None, **values):
    """`letter` is an emotion's first, `?` for evidence that is too weak, or `x` for a face that is turned away."""
    emotion = EMOTIONS.get(letter)
    scores = None if letter == "x" else {label: float(label == emotion) or 0.0 for label in EMOTIONS.values()}
    face = ModalityResult(scores=scores, absent=None if scores else "face turned away")
    modalities = {"face": face} | ({"mouth": ModalityResult(values=values)} if values else {})
    return Person(id=number, name=name, box=box, face_box=box, emotion=emotion, scores=scores, modalities=modalities)


def film(frames, source="study/p01.mp4", step_s=0.1, times=None, **fields):
    """`frames` holds each frame's people."""
    return [
        Result(source=source, frame=at, time_s=times[at] if times else round(at * step_s, 6), width=340, height=160,
               people=people, **fields)
        for at, people in enumerate(frames)
    ]  # fmt: skip


def spelt(*tracks, **options):
    """A letter for each frame of each track, with a space where it is out of view. Ids count from 1."""
    frames = [
        [person(at + 1, letter, (LEFT, RIGHT, MIDDLE)[at % 3]) for at, letter in enumerate(letters) if letter != " "]
        for letters in zip(*tracks, strict=True)
    ]
    return film(frames, **options)


def spans_of(results):
    spans = Spans()
    return [span for result in results for span in spans.add(result)] + list(spans.finish())
