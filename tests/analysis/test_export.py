from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pympi import Eaf

from emocore import Failure
from emocore.cli.results import export
from emocore.errors import UsageError
from emocore.models.registry import registry
from emocore.outputs.elan import file_names
from emocore.outputs.meta import read_meta
from emocore.outputs.methods import methods_text
from tests.analysis.films import RIGHT, film, person, spelt

SCHEMA_1 = Path(__file__).parents[1] / "outputs" / "schema_1"
TWO_VIDEOS = spelt("h" * 6) + spelt("s" * 6, source="study/p02.mp4")


def tiers_of(path):
    document = Eaf(path)
    return {name: sorted(document.get_annotation_data_for_tier(name)) for name in document.get_tier_names()}


def test_each_person_has_tiers_that_are_linked_to_the_video(command, tmp_path, write_video):
    (tmp_path / "study").mkdir()
    write_video(tmp_path / "study/p 01.mp4", [np.zeros((16, 16, 3), np.uint8)] * 2)
    letters = "hhhhhhshxxxxxxssssss"
    frames = [[person(1 + 2 * (at > 9), one, humming=float(2 <= at < 7))] for at, one in enumerate(letters)]
    frames[4].append(person(7, box=RIGHT))
    results = film(frames, source="study/p 01.mp4")
    results[3].damaged = True
    command("export", results, "-o", "out.eaf", people='file,name,id\np 01,"Zoë <&>",1 3\np 01,Ben,2\n')
    assert tiers_of("out.eaf") == {
        "Zoë <&> emotion": [(0, 800, "happy"), (1400, 2000, "sad")],
        "Zoë <&> humming": [(200, 700, "humming")],
        "Zoë <&> gaps": [(800, 1400, "face turned away")],
        "Ben emotion": [],
        "Ben humming": [],
        "Ben gaps": [(0, 2000, "not in view")],
        "damaged": [(300, 400, "damaged")],
    }
    assert Eaf("out.eaf").media_descriptors == [
        {"MEDIA_URL": f"file://{tmp_path}/study/p 01.mp4", "RELATIVE_MEDIA_URL": "./study/p 01.mp4",
         "MIME_TYPE": "video/mp4"},
    ]  # fmt: skip


def test_several_videos_get_a_file_each_or_one_is_picked(command, caplog):
    with pytest.raises(UsageError, match="-o all for a folder"):
        command("export", TWO_VIDEOS, "-o", "all.eaf")
    command("export", [*TWO_VIDEOS, Failure(source="p03.mp4", error="p03.mp4: it broke")], "-o", "all")
    command("export", TWO_VIDEOS, "-o", "one.eaf", "--video", "p02")
    assert sorted(path.name for path in Path("all").iterdir()) == ["p01.eaf", "p02.eaf"]
    assert tiers_of("one.eaf") == tiers_of("all/p02.eaf") == {"id 1 emotion": [(0, 600, "sad")], "id 1 gaps": []}
    assert "Not exported: p03.mp4" in caplog.text and "ELAN will ask for it" in caplog.text
    with pytest.raises(UsageError, match="no video called 'p09'"):
        command("export", TWO_VIDEOS, "-o", "none.eaf", "--video", "p09")


def test_no_annotations_are_lost_and_nothing_is_left_behind(command):
    Path("all").mkdir()
    Path("all/p02.eaf").write_text("precious")
    with pytest.raises(UsageError, match="your own annotations"):
        command("export", TWO_VIDEOS, "-o", "all")
    assert {path.name: path.read_text() for path in Path("all").iterdir()} == {"p02.eaf": "precious"}
    command("export", TWO_VIDEOS, "-o", "all", "--overwrite")
    assert len(list(Path("all").iterdir())) == 2 and tiers_of("all/p02.eaf")


def test_namesakes_get_different_files_within_the_folder():
    assert file_names(["s/a/cam.mp4", "s/b/cam.mp4", "s/b/CAM.mov"]) == ["a_cam.eaf", "b_cam.eaf", "b_CAM_2.eaf"]
    assert file_names(["../x.mp4", "/y.mp4", "camera:0"]) == ["x.eaf", "y.eaf", "camera_0.eaf"]


@pytest.mark.parametrize("form", ["jsonl", "csv", "parquet"])
def test_the_results_of_an_earlier_release_are_exported(form, tmp_path):
    words = [str(SCHEMA_1 / f"video.{form}"), "-o", str(tmp_path / "old.eaf")]
    CliRunner().invoke(export, words, catch_exceptions=False)
    assert tiers_of(tmp_path / "old.eaf")["id 1 emotion"] == [(0, 300, "happy")]


def test_the_methods_credit_the_weights_that_ran_and_not_their_successors():
    text = CliRunner().invoke(export, [str(SCHEMA_1 / "video.csv"), "--methods"], catch_exceptions=False).stdout
    assert "with emocore 0.2.0" in text and "face, posture, gait, context and body" in text and "clip.mp4" not in text
    (face,) = [line for line in text.splitlines() if line.startswith("- face (")]
    assert "FER-2013" in face and "ExpW" not in face
    assert "- face-calibration (SHA-256 db35e6abc615): not among this release's models" in text


def test_a_credit_that_points_to_another_model_brings_that_along():
    weights = {"face": next(iter(registry().model("face").files.values()))}
    assert "Barsoum" in methods_text(read_meta(SCHEMA_1 / "video.csv").model_copy(update={"models": weights}))


@pytest.mark.parametrize(
    ("results", "words", "message"),
    [
        (SCHEMA_1 / "photos.csv", ["-o", "out.eaf"], "hold no video"),
        (SCHEMA_1 / "video.csv", ["-o", "out.csv"], "neither an .eaf file nor a folder"),
        (SCHEMA_1 / "video.csv", [], "Add -o"),
        (SCHEMA_1 / "video.csv", ["--methods", "-o", "out.eaf"], "writes text"),
        ("nothing.csv", ["--methods"], "nothing.csv.meta.json is missing"),
    ],
)
def test_wrong_usage_is_named(results, words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        CliRunner().invoke(export, [str(results), *words], catch_exceptions=False)
    assert list(tmp_path.iterdir()) == []
