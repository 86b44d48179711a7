"""Results that emocore 0.2.0 wrote with the default preset, of scikit-image's and matplotlib's sample photos."""

import csv
import json
from pathlib import Path

import pytest

from emocore import Failure, read_records, to_dataframe
from emocore.analysis.summary import Summary
from emocore.outputs.meta import read_meta
from emocore.outputs.tidy import Layout

SCHEMA_1 = Path(__file__).with_name("schema_1")  # never write this folder again
FORMATS = ("jsonl", "csv", "parquet")
RUNS = ("photos", "video")


def lost(written, read, place=""):
    """Where `read` lacks a written value. A later release may add fields."""
    if isinstance(written, dict) and isinstance(read, dict):
        return [at for key, part in written.items() for at in lost(part, read.get(key, ...), f"{place}.{key}")]
    if isinstance(written, list) and isinstance(read, list) and len(written) == len(read):
        return [at for pair in zip(written, read, strict=True) for at in lost(*pair, f"{place}[]")]
    return [] if written == read else [place]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("run", RUNS)
def test_every_value_is_read_back(run, form):
    written = [json.loads(line) for line in (SCHEMA_1 / f"{run}.jsonl").read_text("utf-8").splitlines()]
    assert len(written) == 3
    assert lost(written, [one.model_dump(mode="json") for one in read_records(SCHEMA_1 / f"{run}.{form}")]) == []


@pytest.mark.parametrize("form", FORMATS)
def test_a_person_an_empty_photo_and_a_failure(form):
    photo, empty, failure = read_records(SCHEMA_1 / f"photos.{form}")
    (person,) = photo.people
    assert (person.box, person.emotion, person.scores["happy"]) == ((21.3, 13.0, 365.4, 511.2), "happy", 0.9998)
    assert person.modalities["face"].details["head"] == {"yaw": -0.6, "pitch": -9.3, "roll": 3.4}
    assert person.modalities["face"].values == person.modalities["face"].details["head"]
    assert (person.modalities["gait"].absent, photo.group.label) == ("needs video", "positive")
    assert (empty.people, isinstance(failure, Failure), failure.source) == ([], True, "missing.jpg")


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("run", RUNS)
def test_the_meta_file_opens_whole(run, form):
    meta = read_meta(SCHEMA_1 / f"{run}.{form}")
    assert lost(json.loads((SCHEMA_1 / f"{run}.{form}.meta.json").read_text()), meta.model_dump(mode="json")) == []
    assert (meta.versions["emocore"], meta.finished_bytes) == ("0.2.0", (SCHEMA_1 / f"{run}.{form}").stat().st_size)


def test_the_face_keeps_its_columns():
    with (SCHEMA_1 / "video.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    table = to_dataframe(read_records(SCHEMA_1 / "video.jsonl"))
    for column in ("time_s", "id", "score_happy", "face_score_happy", "face_yaw", "face_weight", "category_Peace"):
        assert table[column].tolist() == [float(row[column]) for row in rows]


def test_what_the_explainers_write_moves_out_of_more_and_comes_back():
    with (SCHEMA_1 / "video.csv").open(newline="", encoding="utf-8") as file:
        before = list(csv.DictReader(file))
    records = list(read_records(SCHEMA_1 / "video.csv"))
    layout = Layout.of_records(records)
    frames = [list(layout.rows(record)) for record in records]
    assert [Layout.of_header(list(layout.columns)).record(rows) for rows in frames] == records
    assert (frames[0][0]["reasons_face_contribution_happy"], frames[0][0]["group_faces"]) == (1.29882, 2)
    assert sum(len(row["more"]) for rows in frames for row in rows) < 0.4 * sum(len(row["more"]) for row in before)


@pytest.mark.parametrize("form", FORMATS)
def test_they_are_summarised_and_reported(emocore, form, tmp_path):
    results = SCHEMA_1 / f"video.{form}"
    first, second = emocore("summary", results).records()
    assert (first["id"], first["emotion"], first["seen_s"], second["frames_seen"]) == (1, "happy", 0.3, 3)
    assert emocore("report", results, "-o", tmp_path / "page.html").returncode == 0
    assert "clip.mp4" in (tmp_path / "page.html").read_text("utf-8")


def test_every_format_gives_the_same_summary():
    first, *others = (list(Summary(read_records(SCHEMA_1 / f"video.{form}")).rows()) for form in FORMATS)
    assert others == [first] * 2
    for form in FORMATS:
        (person, _) = next(read_records(SCHEMA_1 / f"video.{form}")).people
        assert list(person.modalities) == ["face", "posture", "gait", "context", "body"]
