"""Whole commands on small and large inputs: does the cost grow faster than the work?"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.command import data_argument, print_table
from benchmarks.speed.commands import cost_of
from benchmarks.speed.material import conversations, crowd, enlarged, looped, small_files

Case = tuple[str, str, list[list[object]]]  # what, its two sizes, and the command at each
_FACE = ["--modalities", "face"]


def pictures(data: Path, folder: Path) -> Iterator[Case]:
    video, portraits = data / "videos" / "emotion" / "pexels_crying_to_smiling.mp4", sorted(data.glob("london/*/*"))
    large = [looped(video, folder / f"{height}.mp4", 200, height) for height in (1080, 2160)]
    yield "`face`, 200 frames", "1080p, 4K", [["run", one, *_FACE] for one in large]
    yield "Default, 200 frames", "1080p, 4K", [["run", one] for one in large]
    photos = [enlarged(min(data.glob("wider/images/*")), folder / f"{size}.jpg", size) for size in (3, 48)]
    yield "Default, one JPEG", "3, 48 megapixels", [["run", one] for one in photos]
    crowds = [crowd(portraits, folder / f"crowd-{side}.jpg", side) for side in (3, 10)]
    yield "Default, one photo", "9, 100 people", [["run", one] for one in crowds]


def outputs(data: Path, folder: Path) -> Iterator[Case]:
    source = data / "videos" / "emotion" / "pexels_crying_to_smiling.mp4"
    videos, sizes = (
        [looped(source, folder / f"frames-{count}.mp4", count) for count in (200, 2000)],
        "200, 2,000 frames",
    )
    for kind in ("jsonl", "csv", "parquet"):
        yield f"`face`, to {kind}", sizes, [["run", one, *_FACE, "-o", one.with_suffix(f".{kind}")] for one in videos]
    yield "`face`, as a table", sizes, [["run", one, *_FACE, "--format", "table"] for one in videos]
    yield "`face`, `--annotate`", sizes, [["run", one, *_FACE, "--annotate", folder / "drawn"] for one in videos]
    yield (
        "`face,movements`, to csv",
        sizes,
        [["run", one, "--modalities", "face,movements", "--format", "csv"] for one in videos],
    )


def results(data: Path, folder: Path) -> Iterator[Case]:
    speakers = [data / "videos" / "speaking" / f"grid_{name}.mp4" for name in ("bbaf2n", "brbk7n")]
    lines, sizes = conversations(speakers, folder, (3, 30)), "3, 30 minutes"
    tables, people = [one.with_suffix(".csv") for one in lines], folder / "people.csv"
    people.write_text("file,name,id\nframes,left,1\nframes,right,2\n")
    yield "`summary` of jsonl", sizes, [["summary", one] for one in lines]
    yield "`summary` of csv", sizes, [["summary", one] for one in tables]
    synchrony = ["--people", people, "--synchrony", "movements_smile"]
    yield "`summary --synchrony`", sizes, [["summary", one, *synchrony] for one in lines]
    yield "`export` for ELAN", sizes, [["export", one, "-o", one.with_suffix(".eaf")] for one in lines]
    yield "`report`", sizes, [["report", one, "--no-pictures"] for one in lines]
    program = "import sys, emocore; list(emocore.events(emocore.read_records(sys.argv[1])))"
    yield "`events`, in Python", sizes, [["-c", program, one] for one in lines]


def files(data: Path, folder: Path) -> Iterator[Case]:
    many = [small_files(data / "fer", folder / f"files-{count}", count) for count in (300, 3000)]
    yield (
        "`face`, `--face-crops`",
        "300, 3,000 files",
        [["run", one.with_suffix(""), *_FACE, "--face-crops"] for one in many],
    )
    sets, sizes = (
        [small_files(data / "fer", folder / f"set-{count}", count) for count in (200, 2000)],
        "200, 2,000 faces",
    )
    yield (
        "`train`",
        sizes,
        [["train", one, "--face-crops", "--no-cache", "-o", one.with_suffix(".model")] for one in sets],
    )
    yield "`eval`", sizes, [["eval", one, "--face-crops", *_FACE] for one in sets]


_PARTS = {"pictures": pictures, "outputs": outputs, "results": results, "files": files}


@click.command()
@data_argument
@click.option("--parts", default=",".join(_PARTS), show_default=True)
def main(data: Path, parts: str) -> None:
    """DATA holds videos/, wider/, london/ and fer/. Run it on an idle machine, with the models already fetched."""
    rows = []
    with TemporaryDirectory() as folder:
        for title, sizes, commands in (case for part in parts.split(",") for case in _PARTS[part](data, Path(folder))):
            seconds, megabytes = zip(*(cost_of(*command) for command in commands), strict=True)
            rows.append([title, sizes, "{:.1f}, {:.1f}".format(*seconds), "{:.0f}, {:.0f}".format(*megabytes)])
    print_table(["Command", "Small, large", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
