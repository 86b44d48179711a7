import pytest

from emocore.analysis.people import People, people_in
from emocore.errors import UsageError
from tests.analysis.films import LEFT, MIDDLE, RIGHT, film, person, spelt

RESULTS = spelt("hh  ", "ssss", "  aa") + spelt("h", source="study/p02.mp4")
CLEAN = "file,name,id,x1,y1,x2,y2\np01.mp4,Zoë,1,,,,\np01.mp4,Zoë,3,,,,\np01.mp4,Ben,,220,0,340,160\n"


@pytest.fixture
def names(tmp_path):
    def named(table, results=RESULTS):
        (tmp_path / "people.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        return [{one.id: one.name for one in r.people} for r in People(tmp_path / "people.csv").named(results)]

    return named


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        f"Who is who,,\n\n{CLEAN},,,,,,\n",
        CLEAN.replace("Zoë,3", "zoe\u0308\N{NO-BREAK SPACE},3"),
        CLEAN.replace("Zoë,3", "\u200b\uff3aoë.\0,3"),
        f"```csv\n{CLEAN}```\n".replace("340", "1\N{NARROW NO-BREAK SPACE}340").replace("220", "\uff12\uff120"),
        CLEAN.replace(",1,", ",1.0,").replace(",3,", ",#3,"),
        CLEAN.replace(",,,,\n", ",NA,NA,NA,NA\n").replace("Ben,,", "Ben,NA,"),
        CLEAN.replace("p01.mp4", "P01.MP4"),
        CLEAN.replace("p01.mp4", "C:\\Users\\me\\study\\p01.mp4"),
        CLEAN + "p02.mp4,,1,,,,\n",
        'Video,Participant,Track,Seat\np01,Zoë,"1, 3",\np01,Ben,,"220,0,340,160"\n',
        "source;name;ids\nstudy/p01.mp4;Zoë;1 and 3\nstudy/p01.mp4;Ben;2,0\n",
    ],
)
def test_a_table_as_people_type_and_save_it_gives_the_same_names(names, saved):
    assert names(saved) == [{1: "Zoë", 2: "Ben"}] * 2 + [{2: "Ben", 3: "Zoë"}] * 2 + [{1: None}]
    assert not any(one.name for result in RESULTS for one in result.people)


def test_the_guard_against_formulas_is_taken_off(names):
    assert names("file,id,name\np01,2,'=B\n")[0][2] == "=B"


def test_seats_without_a_file_hold_for_every_file(names):
    assert [one[1] for one in names("name,x1,y1,x2,y2\nleft,0,0,120,160\n") if 1 in one] == ["left"] * 3


def test_a_seat_stays_with_its_holder_while_another_passes_through(names):
    centred = (50, 20, 150, 140)
    results = film([[person(1)], [person(1), person(2, box=centred)], [person(3), person(2, box=MIDDLE)]])
    assert names("name,x1,y1,x2,y2\nA,40,0,160,160\n", results) == [{1: "A"}, {1: "A", 2: None}, {3: "A", 2: None}]


def test_an_id_overrules_a_seat(names):
    table = "file,name,id,x1,y1,x2,y2\np01,A,,0,0,340,160\np01,B,1,,,,\n"
    assert names(table, film([[person(1, box=MIDDLE), person(2, box=RIGHT)]])) == [{1: "B", 2: "A"}]


def test_two_tracks_of_one_name_count_once_and_the_one_that_was_read_wins(names, caplog):
    assert names("file,name,id\np01,A,1 2\n", spelt("hhx ", " sss")) == [{1: "A"}, {1: "A"}, {2: "A"}, {2: "A"}]
    assert "two tracks named A are both in 2 frames" in caplog.text


def test_a_name_that_two_boxes_share_tells_neither_apart():
    people = [person(1, name="child"), person(2, name="child", box=RIGHT), person(3, name="teacher", box=LEFT)]
    assert list(people_in(film([people])[0])) == [1, 2, "teacher"]


def test_rows_that_take_nobody_are_pointed_out(names, caplog):
    names("file,name,id,x1,y1,x2,y2\np01,A,7,,,,\np01,B,,0,150,9,160\np09,C,1,,,,\n")
    assert all(words in caplog.text for words in ("line 2: there is no id 7", "line 3: nobody's box", "such as p09"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,who,id\np01,A,1\n", "header line with the columns file, name, and either"),
        ("file,name\np01,A\n", "either id or x1"),
        ("file,name,id\n", "no people"),
        ("file,name,id\np01,,1\n", "no names"),
        ("file,name,id\np01,A,\n", "line 2: A needs an id"),
        ("file,name,id\np01,A,P7\n", "line 2: id should be a number"),
        ("file,name,id\np01,A,1.3\n", "line 2: id should be a number"),
        ("file,name,id\np01,A,1\n,B,2\n", "line 3: the file is missing"),
        ("file,name,id\np01,A,1\np01.mp4,B,1\n", "line 3: id 1 is named both A and B"),
        ("name,id\nA,1\n", "line 2: an id holds within one file"),
        ("file,name,id\nother,A,1\n", "names no analysed file"),
        ("file,name,id,x1,y1,x2,y2\np01,A,1,0,0,9,9\n", "both an id and a seat"),
        ("file,name,x1,y1,x2,y2\np01,A,0,0,9,\n", "four numbers"),
        ("file,name,x1,y1,x2,y2\np01,A,0,0,0.5,1\n", "fractions"),
        ("file;name;x1;y1;x2;y2\np01;A;1.040;0;1.280;720\n", "looks like thousands"),
        ("file,name,x1,y1,x2,y2\np01,A,200,0,100,90\n", "not a width and a height"),
        ("file,name,x1,y1,x2,y2\np01,A,0,0,9,9\np01,B,0,0,9,9\n", "this seat is named both"),
    ],
)
def test_a_wrong_table_names_the_cause(names, table, message):
    with pytest.raises(UsageError, match=message):
        names(table)


def test_ids_are_not_given_to_a_namesake_in_another_folder(names):
    results = spelt("h", source="a/cam.mp4") + spelt("h", source="b/cam.mp4")
    with pytest.raises(UsageError, match=r"both a/cam\.mp4 and b/cam\.mp4"):
        names("file,name,id\ncam.mp4,A,1\n", results)
    assert names("file,name,id\nD:/study/b/cam.mp4,A,1\n", results) == [{1: None}, {1: "A"}]


def test_a_whole_path_is_not_taken_for_the_ending_of_another(names):
    top, below = spelt("h", source="a.mp4"), spelt("h", source="sub/a.mp4")
    assert names("file,name,id\na.mp4,A,1\nsub/a.mp4,B,1\n", below + top) == [{1: "B"}, {1: "A"}]
    assert names("file,name,id\na.mp4,A,1\n", top + below) == [{1: "A"}, {1: None}]
