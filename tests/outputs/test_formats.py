import csv
import io
import logging
import re

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from emocore import Failure, Person, Result
from emocore.errors import UsageError
from emocore.labels import CATEGORIES, EMOTIONS
from emocore.outputs import parquet
from emocore.outputs.dataframe import to_dataframe
from emocore.outputs.json_lines import JsonLines
from emocore.outputs.reading import read_records
from emocore.outputs.tidy import Layout
from emocore.outputs.tidy_csv import TidyCsv

LAYOUT = Layout(
    EMOTIONS,
    {"face": EMOTIONS, "hand": (), "hand_gesture": ("wave", "fist")},
    measures={"face": ("yaw",), "hand": ("span", "weight", "score_x", "value_x"), "hand_gesture": ("span",)},
    written=frozenset({"others", "reasons", "group"}),
)
FORMATS = ["jsonl", "csv", "parquet"]
SCORES = dict(zip(EMOTIONS, [1e-05, 0.0, 0.0, 0.9, 0.0, 0.0, 0.09999], strict=True))


def person(number, **fields):
    face = {"emotion": "happy", "scores": SCORES, "weight": 1.0, "details": {"head": {"yaw": -3.5}, "blink": None}}
    hand = {"values": {"span": 0.0, "weight": 2.0, "score_x": 3.0, "value_x": 4.0, "undeclared": 5.0}}
    modalities = {"face": face | {"values": {"yaw": -3.5}}, "hand": hand, "hand_gesture": {"absent": "no hand"}}
    return Person(id=number, box=(-2.5, 0, 10, 20), emotion="happy", scores=SCORES, modalities=modalities, **fields)


def result(frame, people, source="clip.mp4", **fields):
    return Result(source=source, frame=frame, time_s=frame / 8, width=64, height=48, people=people, **fields)


RECORDS = [
    result(0, [person(1, categories=dict.fromkeys(CATEGORIES, 0.25), skeleton=[(1, 2), None]), person(2)], scene={}),
    result(1, [], scene={"place": "beach", "attributes": ["open area", "sunny"], "pairs": ["odd; pair"]}),
    result(2, [person(1, face_box=(1, 2, 3, 4), mine={"é": [1]}, explanation='Two\n"lines"'), person(3)], theirs=7),
    Failure(source="-bad.mp4", error="-bad.mp4: it broke.\nTry again."),
]


def encoded(records, form):
    encoder = JsonLines() if form == "jsonl" else TidyCsv(LAYOUT)
    content = (encoder.head() + encoder.text(records)).encode()
    if form == "parquet":
        parquet.convert(io.BytesIO(content), LAYOUT.columns, target := io.BytesIO())
        return target.getvalue()
    return content


def read(folder, content):
    (folder / "results").write_bytes(content)
    return [record.model_dump() for record in read_records(folder / "results")]


def dumped(records):
    return [record.model_dump() for record in records]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("records", [RECORDS, []], ids=["some", "none"])
def test_every_format_gives_back_every_field(tmp_path, form, records):
    assert read(tmp_path, encoded(records, form)) == dumped(records)


@pytest.mark.parametrize(("form", "load"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_tables_have_a_row_for_each_person_empty_frame_and_failure(form, load):
    table = load(io.BytesIO(encoded(RECORDS, form)))
    assert table["id"].fillna(0).tolist() == [1, 2, 0, 1, 3, 0]
    assert table["people"].fillna(-1).tolist() == [2, 2, 0, 2, 2, -1]
    assert table["error"].notna().tolist() == [False] * 5 + [True]
    assert table.loc[0, ["x1", "face_yaw", "score_angry", "hand_gesture_weight"]].tolist() == [-2.5, -3.5, 1e-05, 0]
    assert table.loc[2, "scene_attributes"] == "open area;sunny"


def test_a_measure_never_takes_another_column():
    row = pd.read_csv(io.BytesIO(encoded(RECORDS, "csv"))).iloc[0]
    assert row[["hand_span", "hand_weight", "hand_value_weight", "hand_value_score_x"]].tolist() == [0, 0, 2, 3]
    assert Layout.of_header(list(LAYOUT.columns)) == LAYOUT
    with pytest.raises(UsageError, match="share the column face_x1"):
        TidyCsv(Layout(EMOTIONS, {"face": EMOTIONS}, measures={"face": ("x1",)})).head()


def test_a_dataframe_is_typed_even_where_it_is_empty():
    table = to_dataframe(RECORDS)
    assert table["id"].dropna().tolist() == [1, 2, 1, 3]
    assert (str(table["id"].dtype), str(table["dominance"].dtype)) == ("Int64", "float64")
    assert "score_happy" in to_dataframe([]).columns


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.text("=+-@' \t\r\n\",NA\uff1dé", min_size=1, max_size=5))
@example("NA")
@example("'=1")
def test_no_cell_starts_a_formula_and_any_name_comes_back(tmp_path_factory, name):
    records = [result(0, [person(1, explanation=name)], source=name), Failure(source=name, error=name)]
    cells = [cell for row in csv.reader(io.StringIO(encoded(records, "csv").decode(), newline="")) for cell in row]
    assert {cell for cell in cells if re.match(" *[-=+@\t\r\uff1d]", cell)} == {"-2.5", "-3.5"}
    for form in FORMATS:
        assert read(tmp_path_factory.getbasetemp(), encoded(records, form)) == dumped(records)


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_file_cut_anywhere_gives_exactly_its_whole_records(tmp_path, form, caplog):
    whole = encoded(RECORDS, form)
    ends = [len(encoded(RECORDS[:count], form)) - (form == "jsonl") for count in range(1, len(RECORDS) + 1)]
    line_ends = [found.end() + shift for found in re.finditer(b"\n", whole) for shift in (-2, -1, 0)]
    for cut in {*range(0, len(whole), 37), *line_ends}:
        assert read(tmp_path, whole[:cut]) == dumped(RECORDS[: sum(end <= cut for end in ends)]), cut
    assert any(level == logging.WARNING and "incomplete" in text for _, level, text in caplog.record_tuples)


def test_rows_filtered_in_another_program_still_open(tmp_path):
    table = pd.read_csv(io.BytesIO(encoded(RECORDS, "csv")), dtype=str)
    records = read(tmp_path, table[table["id"] != "2"].to_csv(index=False, na_rep="NA").encode("utf-8-sig"))
    assert [one["id"] for one in records[0]["people"]] == [1]
    assert records[1:] == dumped(RECORDS[1:])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"name,age\nAda,36\n", "line 1"),
        (b"\xff\xd8\xff\xe0 a photo", "line 1"),
        (b'{"name": "Ada"}\n', "line 1"),
        (b"PAR1 and no more", "not a result"),
        (encoded(RECORDS, "jsonl").replace(b'"frame":1,', b'"frame":1'), "line 2"),
        (encoded(RECORDS, "csv").replace(b"clip.mp4,1,", b"clip.mp4,one,"), "line 4.*frame cannot be 'one'"),
    ],
    ids=["other table", "photo", "other JSON", "cut Parquet", "damaged JSON", "damaged CSV"],
)
def test_other_files_are_refused_with_the_place(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)
