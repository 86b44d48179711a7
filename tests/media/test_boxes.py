import pytest

from emocore.errors import UsageError
from emocore.media.boxes import with_boxes
from emocore.media.inputs import SAMPLE_PHOTO, Input
from emocore.media.tables import read_text

CLEAN = "file,x1,y1,x2,y2,note\ncafé.jpg,50.5,2,80,40,b\nsub/b.jpg,1,2,3,4,\ncafé.jpg,10,2,30,40,a\n"
INPUTS = [Input.named(name) for name in ("in/café.jpg", "in/sub/b.jpg", "in/b.jpg")]


def boxes_from(tmp_path, content):
    (tmp_path / "boxes.csv").write_bytes(content)
    return [entry.boxes.tolist() for entry in with_boxes(INPUTS, tmp_path / "boxes.csv")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("50.5", "50,5").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ", ").replace("/", "\\").replace("file", "File").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        f"My boxes,,,,,\n\n{CLEAN},,,,,\n".encode(),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_people(tmp_path, saved):
    assert boxes_from(tmp_path, saved) == [[[50.5, 2, 80, 40], [10, 2, 30, 40]], [[1, 2, 3, 4]], []]


@pytest.mark.parametrize(
    "text", ["file,label\na.jpg,happy\nb.jpg,joy→calm\n", "file,valence\nb.jpg,\N{MINUS SIGN}0.3\n"]
)
def test_symbols_in_utf_8_are_not_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, "utf-8")
    assert read_text(tmp_path / "table.csv") == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,x,y,w,h\n", "needs a header line"),
        ("file,x1,y1,x2,y2\nb.jpg,1,2,,4", "line 2: x2 should be a number"),
        ("file,x1,y1,x2,y2\nb.jpg,50,50,20,30", "not a width and a height"),
        ("file,x1,y1,x2,y2\nb.jpg,1,5,2,3,4", "6 cells under 5 columns"),
        ("file;x1;y1;x2;y2\nb.jpg;1;2;1,234;4", "decimal or thousands"),
        ("file,x1,y1,x2,y2\nother.jpg,1,2,3,4", "names none of the inputs"),
    ],
)
def test_a_wrong_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        boxes_from(tmp_path, text.encode())


def test_names_reach_the_records_of_photos_and_video(tmp_path, astronaut, face_pipeline, write_video):
    write_video(tmp_path / "clip.mp4", [astronaut[::2, ::2]] * 2)
    table = "file,name,x1,y1,x2,y2\nclip,,200,0,250,90\nclip,Zoë,10,6,183,256\nsample.jpg,Eileen,20,12,366,512\n"
    (tmp_path / "boxes.csv").write_text(table, "cp1252")
    inputs = with_boxes([Input.named(tmp_path / "clip.mp4"), Input.named(SAMPLE_PHOTO)], tmp_path / "boxes.csv")
    found = [[(one.name, one.emotion) for one in result.people] for result in face_pipeline.run(inputs)]
    assert found == [[(None, None), ("Zoë", "happy")]] * 2 + [[("Eileen", "happy")]]
