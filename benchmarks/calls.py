"""Ids in video calls: 20 calls with cuts, tiles, blackouts and changes of size, built from clips of known people."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.command import data_argument, print_table
from emocore import Pipeline, Result
from emocore.media.frames import read_frames
from emocore.media.inputs import Input

RATE = 6  # frames a second
JPEG_QUALITY = 70
# Each person's clips, and their part of the picture as fractions. Each return to a person takes their next clip.
WHOLE = (0, 0, 1, 1)
PEOPLE = {
    "a": (["speaking/grid_bbaf2n"], WHOLE),
    "b": (["speaking/grid_brbk7n"], WHOLE),
    "c": (["speaking/grid_lbax4n"], WHOLE),
    "d": (["speaking/grid_lbbc2a"], WHOLE),
    "e": (["speaking/grid_lrwp9a"], WHOLE),
    "f": ([f"speaking/cremad_{emotion}" for emotion in ("neu", "hap", "ang", "sad", "fea", "dis")], WHOLE),
    "g": (["people/intel_two_faces"], (0, 0, 0.5, 0.8)),
    "h": (["people/intel_two_faces"], (0.5, 0, 1, 0.8)),
    "i": (["people/intel_signer"], (0.2, 0, 0.8, 0.6)),
}


@dataclass(frozen=True)
class Scene:
    tiles: str  # a letter for each person and a dot for a dark tile, with a slash between rows
    seconds: float = 1.5
    size: tuple[int, int] = (480, 270)


def scenes(script: str) -> list[Scene]:
    return [Scene(tiles) for tiles in script.split()]


def resized(tiles: str, *widths: int) -> list[Scene]:
    return [Scene(tiles, 1.0, (width, width * 9 // 16)) for width in widths]


CALLS = {
    "five speakers": scenes("a b c d e"),
    "five speakers, twice": scenes("a d b e c d a c b e"),
    "an interview in one studio": scenes("b d b d b"),
    "an interview in one room": scenes("g h g h"),
    "a host and guests": scenes("f a f i f h f"),
    "quick turns": [Scene(tiles, 0.5) for tiles in "acecaeac"],
    "a tile goes dark": scenes("ab .b .b"),
    "cameras blink": scenes("ce .e ce c. ce"),
    "a camera blinks in one room": scenes("gh gh .h gh"),
    "four tiles, two go dark": scenes("ab/cf a./cf a./.f ab/cf"),
    "a tile changes hands": scenes("af df bf af"),
    "tiles change places": scenes("ad da ad"),
    "a neighbour leaves": scenes("ce/fb cef ce"),
    "gallery and speaker view": scenes("ab/de a ab/de d b"),
    "a blackout": scenes("hi .. hi"),
    "blackouts between speakers": scenes("a . d . a . b"),
    "a long blackout": [Scene("ef"), Scene("..", 8), Scene("ef")],
    "the resolution adapts": resized("b", 640, 480, 320, 480, 960),
    "the resolution of tiles adapts": resized("cf", 640, 320, 480, 640),
    "everything at once": [*scenes("dh d. . e"), *resized("e", 320), *resized("dh", 640, 320), *scenes("c")],
}


@cache
def clip(videos: Path, name: str) -> list[np.ndarray]:
    """There and back, so that it can loop without a jump."""
    images = [frame.image for frame in read_frames(Input.named(videos / f"{name}.mp4"), RATE)]
    return images + images[-2:0:-1]


def tile(videos: Path, person: str, take: int, index: int, size: tuple[int, int]) -> np.ndarray:
    """The middle of the person's picture, filling the tile."""
    names, (left, top, right, bottom) = PEOPLE[person]
    images = clip(videos, names[take % len(names)])
    height, width = images[0].shape[:2]
    image = images[index % len(images)][
        int(top * height) : int(bottom * height), int(left * width) : int(right * width)
    ]
    scale = size[1] / len(image)
    image = cv2.resize(image, (round(image.shape[1] * scale), size[1]), interpolation=cv2.INTER_AREA)
    spare = size[0] - image.shape[1]
    if spare < 0:
        return image[:, -spare // 2 :][:, : size[0]]
    return np.pad(image, ((0, 0), (spare // 2, spare - spare // 2), (0, 0)))


def frames_of(videos: Path, call: Sequence[Scene]) -> Iterator[tuple[np.ndarray, Scene]]:
    """Everyone's clip runs on while they are out of view."""
    index, before, takes = 0, "", Counter[str]()
    for scene in call:
        takes.update(set(scene.tiles) - set(before))
        rows, before = scene.tiles.split("/"), scene.tiles
        size = scene.size[0] // len(rows[0]), scene.size[1] // len(rows)
        dark = np.full((size[1], size[0], 3), 16, np.uint8)
        for _ in range(round(scene.seconds * RATE)):
            tiles = [
                [dark if one == "." else tile(videos, one, takes[one], index, size) for one in row] for row in rows
            ]
            _, coded = cv2.imencode(
                ".jpg", np.vstack(list(map(np.hstack, tiles))), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
            )
            yield np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR)), scene
            index += 1


def ids_by_person(results: Iterable[Result], shown: Iterable[Scene]) -> dict[str, Counter[int]]:
    """For each person, the frames of each id whose box is centred in their tile. A dot gathers the dark tiles."""
    found: dict[str, Counter[int]] = defaultdict(Counter)
    for result, scene in zip(results, shown, strict=True):
        rows = scene.tiles.split("/")
        for person in result.people:
            left, top, right, bottom = person.face_box or person.box
            row = rows[int((top + bottom) / 2 / result.height * len(rows))]
            found[row[int((left + right) / 2 / result.width * len(row))]][person.id] += 1
    return found


def tally(call: Sequence[Scene], found: dict[str, Counter[int]]) -> list[int]:
    """People, those with exactly one id, ids, those that hold two people, and frames with someone in a dark tile."""
    people = {person for scene in call for person in scene.tiles} & PEOPLE.keys()
    owners = Counter(number for person in people for number in found[person])
    kept = sum(len(found[person]) == 1 for person in people)
    return [len(people), kept, len(owners), sum(count > 1 for count in owners.values()), found["."].total()]


@click.command()
@data_argument
@click.option("--modalities", default="face", show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(CALLS)), help="Just this call.")
def main(data: Path, modalities: str, only: tuple[str, ...]) -> None:
    """DATA holds videos/speaking/ and videos/people/."""
    rows = {}
    # Poses play no part in tracking, so none is measured.
    with Pipeline(modalities, options={"pose": {"least_size": 1e6}}) as pipeline:
        for name in only or CALLS:
            images, shown = zip(*frames_of(data / "videos", CALLS[name]), strict=True)
            rows[name] = tally(CALLS[name], ids_by_person(pipeline.stream(images, frame_rate=RATE), shown))
    rows["All"] = np.sum(list(rows.values()), axis=0).tolist()
    headers = ["Call", "People", "Keep one id", "Ids", "Ids that hold two people", "Sightings in dark tiles"]
    print_table(headers, [[name, *row] for name, row in rows.items()])


if __name__ == "__main__":
    main()
