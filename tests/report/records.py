"""Made-up records, for results that would take too long to compute, and videos to go with them."""

import json
from dataclasses import asdict

import av
import numpy as np
from PIL import Image

from emocore import Person, Result
from emocore.media.facts import Media
from emocore.media.inputs import Input
from emocore.report.page import write_report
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
        modalities={
            "face": {"emotion": emotion, "scores": scores, "absent": None if emotion else "face turned away"},
            "gait": {"absent": "not walking"},
        },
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


def counting_video(path, frames=40, start_s=0, codec="libx264", size=(320, 180), shift=0):
    """Ten frames a second, each 5 levels brighter than the last."""
    images = [np.full((*size[::-1], 3), (20 + shift + 5 * at) % 250, np.uint8) for at in range(frames)]
    if path.suffix == ".gif":
        first, *rest = map(Image.fromarray, images)
        first.save(path, save_all=True, append_images=rest, duration=100)
        return path
    with av.open(str(path), "w", options={"output_ts_offset": str(start_s)}) as container:
        stream = container.add_stream(codec, rate=10, options={"g": "12"})
        stream.codec_context.width, stream.codec_context.height = size
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    return path


def counting_records(path, indices=range(40)):
    """Person 1 stands as many pixels from the left as the frame's number."""
    for at in indices:
        walker = person().model_copy(update={"box": (at, 10, at + 100, 170), "face_box": (at + 20, 20, at + 80, 80)})
        yield frame(at, [walker], path.name).model_copy(update={"width": 320, "height": 180})


# The number of the frame on the stage, told by its brightness, and that of the frame whose box is drawn.
PICTURE_AND_BOX = """() => {
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.drawImage(document.querySelector(".stage video:not(.trial), .stage img:not([hidden])"), 0, 0);
  const box = document.querySelector(".overlay:not([hidden]) .outline").getAttribute("d");
  return [Math.round((canvas.getImageData(5, 5, 1, 1).data[1] - 20) / 5), parseInt(box.slice(1))];
}"""


def saved(records, folder, *inputs):
    """As results, with a meta file for any `inputs`."""
    path = folder / "results.jsonl"
    path.write_text("".join(record.model_dump_json() + "\n" for record in records))
    if inputs:
        media = {one.name: asdict(Media.of(Input.named(one))) for one in inputs}
        empty = {name: {} for name in ("versions", "settings", "options", "models", "inputs")}
        meta = empty | {"device": "cpu", "started": [], "media": media}
        (folder / "results.jsonl.meta.json").write_text(json.dumps(meta))
    return path


def report_of(records, folder, *inputs, people=None):
    write_report(saved(records, folder, *inputs), folder / "report.html", [folder], True, people)
    return (folder / "report.html").as_uri()
