"""Boxes, ids, labels and skeletons on one picture."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from emocore.drawing.tags import ALERT, UNREAD, Colour, Lettering, Tag, colours
from emocore.errors import UsageError
from emocore.geometry import areas, intersections, pixel_slices
from emocore.media.frames import read_frames
from emocore.media.inputs import Input
from emocore.media.photos import as_rgb
from emocore.results.record import COCO_BONES, Box, Person, Result, Scores

_LEAST_SIDE = 256  # a smaller picture has no room for a label
_LEAST_TEXT_HEIGHT = 11
_MOST_IN_FULL = 8  # people; in a larger crowd, bodies' lines and long tags would bury the faces
_SHADOW, _CAPTION = (20, 20, 24), (36, 38, 44)


def draw(image: object, result: Result) -> np.ndarray:
    """A copy of an RGB array or PIL image with `result` drawn on it. One under 256 pixels long is enlarged."""
    pixels = as_rgb(image, result.source)
    height, width = pixels.shape[:2]
    if abs(width * result.height - height * result.width) > result.width + result.height:
        raise UsageError(f"The picture is {width}x{height}, but the result is of a {result.width}x{result.height} one.")
    zoom = math.ceil(_LEAST_SIDE / max(width, height))
    canvas = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    scale = canvas.shape[1] / result.width
    people, is_crowd = result.people, len(result.people) > _MOST_IN_FULL
    heights = [scale * (person.box[3] - person.box[1]) for person in people]
    text_height = _text_height(canvas, heights, is_crowd)
    palette, thickness = colours(labels_of(people)), max(round(text_height / 9), 1)
    tags = [
        Tag(
            _scaled(anchor, scale),
            _wordings(person)[-1 if is_crowd else 0 :],
            palette.get(person.emotion or "", UNREAD),
        )
        for person, anchor in zip(people, _anchors(people, is_crowd), strict=True)
    ]
    faces = [_scaled(person.face_box, scale) for person in people if person.face_box]
    with _spared(canvas, faces, thickness):
        for person, tag in sorted(zip(people, tags, strict=True), key=lambda pair: pair[0].emotion is not None):
            _outline(canvas, None if is_crowd else person, tag, scale, thickness)
    lettering = Lettering(canvas, text_height, faces)
    named = sorted({person.emotion for person in people if person.emotion and is_crowd})
    lettering.caption(_caption(result) + [(label, palette[label]) for label in named])
    _label(lettering, result, tags, palette, set(named))
    return canvas


def labels_of(people: Sequence[Person]) -> list[str]:
    """Every label that these people's scores and emotions use."""
    named = (label for person in people for label in (*(person.scores or ()), person.emotion) if label)
    return list(dict.fromkeys(named))


def applying_labels(person: Person) -> list[str]:
    """The emotion or, from a model of several labels at once, each that is more likely than not."""
    if chances := _chances(person):
        return [label for label, chance in chances.items() if chance >= 0.5]
    return [person.emotion] if person.emotion else []


def _chances(person: Person) -> Scores | None:
    """Where several labels can apply at once, `values` holds the chance of each, and `scores` their proportions."""
    if person.scores and person.values and person.scores.keys() <= person.values.keys():
        return {label: person.values[label] for label in person.scores}
    return None


def _anchors(people: Sequence[Person], is_crowd: bool) -> list[Box]:
    """What each tag sits on: the person's box, or their face in a crowd or where the box also holds another's."""
    faces = np.reshape([person.face_box for person in people if person.face_box], (-1, 4))
    boxes = np.reshape([person.box for person in people], (-1, 4))
    is_shared = is_crowd | ((intersections(boxes, faces) > 0.5 * areas(faces)).sum(1) > 1)
    return [one.face_box if one.face_box and shared else one.box for one, shared in zip(people, is_shared, strict=True)]


@contextmanager
def _spared(canvas: np.ndarray, faces: Sequence[Box], thickness: int) -> Iterator[None]:
    """Whatever is drawn meanwhile passes behind the faces. Their own boxes stay."""
    inset = thickness * np.array([1, 1, -1, -1])
    insides = [pixel_slices(np.round(face) + inset + (1, 1, 0, 0), canvas.shape[1], canvas.shape[0]) for face in faces]
    kept = [canvas[inside].copy() for inside in insides]
    yield
    for inside, pixels in zip(insides, kept, strict=True):
        canvas[inside] = pixels


def _label(
    lettering: Lettering, result: Result, tags: Sequence[Tag], palette: dict[str, Colour], in_key: set[str]
) -> None:
    """Those who were read choose their place first. A key explains the colour of tags cut down to an id."""
    unnamed = set()
    for person, tag in sorted(zip(result.people, tags, strict=True), key=lambda pair: pair[0].emotion is None):
        if lettering.place(tag) in (tag.wordings[-1], None) and person.emotion:
            unnamed.add(person.emotion)
    if unnamed - in_key:
        lettering.caption(_caption(result) + [(label, palette[label]) for label in sorted(unnamed)])


def _text_height(canvas: np.ndarray, heights: Sequence[float], is_crowd: bool) -> int:
    # Readable once the picture is fitted to a screen, and smaller where the people are.
    size = math.sqrt(canvas.shape[0] * canvas.shape[1])
    wanted = np.clip(np.median(heights) / 10, size / 65, size / (60 if is_crowd else 32)) if heights else size / 45
    return max(round(float(wanted)), _LEAST_TEXT_HEIGHT)


def _scaled(box: Box, scale: float) -> Box:
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale


def _wordings(person: Person) -> list[str]:
    name = f"{person.id}!" if _is_flagged(person) else str(person.id)
    if person.emotion is None:
        return [f"{name} unclear", name] if person.scores else [name]
    scores = _chances(person) or person.scores or {}
    score = f" {scores[person.emotion]:.0%}" if person.emotion in scores else ""
    return [f"{name} {person.emotion}{score}", f"{name} {person.emotion}", name]


def _is_flagged(person: Person) -> bool:
    return bool(person.anomaly and person.anomaly.flagged)


def _outline(canvas: np.ndarray, body: Person | None, tag: Tag, scale: float, thickness: int) -> None:
    """Around what the tag names, and with a `body`, also its box and skeleton."""
    corners = {_scaled(body.box, scale), tag.box} if body else {tag.box}
    boxes = [np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2), (x1, y1)]) for x1, y1, x2, y2 in sorted(corners)]
    joints = body.skeleton if body else None
    bones = [scale * np.array([joints[a], joints[b]]) for a, b in COCO_BONES if joints and joints[a] and joints[b]]
    lines = [line.round().astype(np.int32) for line in (*boxes, *bones)]
    # A dark edge keeps light colours visible on a light picture.
    cv2.polylines(canvas, lines, False, _SHADOW, thickness + 1, cv2.LINE_AA)
    cv2.polylines(canvas, lines, False, tag.colour, thickness, cv2.LINE_AA)
    for point in (point for line in lines[len(boxes) :] for point in line.tolist()):
        cv2.circle(canvas, point, round(1.25 * thickness), (255, 255, 255), cv2.FILLED, cv2.LINE_AA)


def _caption(result: Result) -> list[tuple[str, Colour]]:
    entries = []
    if result.group and result.group.label and len(result.people) > 1:
        entries.append((f"group: {result.group.label}", _CAPTION))
    if result.scene and result.scene.place:
        entries.append((f"place: {result.scene.place}", _CAPTION))
    if any(map(_is_flagged, result.people)):
        entries.append(("! cues disagree", ALERT))
    return entries


def drawn(result: Result, image: object | None) -> Image.Image:
    return Image.fromarray(draw(_picture_of(result) if image is None else as_rgb(image, result.source), result))


def _picture_of(result: Result) -> np.ndarray:
    """Results keep no pixels, which would fill the memory, so a file is read again and an array is left grey."""
    if Path(result.source).is_file():
        with closing(read_frames(Input.named(result.source))) as frames:
            for frame in frames:
                if frame.index == result.frame:
                    return frame.image
    return np.full((result.height, result.width, 3), 128, np.uint8)
