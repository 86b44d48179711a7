"""What a plugin declares reaches every output, with no change to the core."""

import csv
import json
import os
from typing import ClassVar

import numpy as np
import pytest
from playwright.sync_api import expect

from emocore import Pipeline, read_records
from emocore.analysis.summary import Summary
from emocore.errors import PluginError
from emocore.hooks import Announcement
from emocore.outputs.tidy import Layout
from emocore.plugin import Evidence, Explainer, LabelSpace, Measure, Modality, Scale
from emocore.report.page import write_report
from emocore.trained.heads import modality_measures, with_outputs
from tests.browser import MARKUP, browser, fits_a_phone, page  # noqa: F401
from tests.training.test_stored import FORMAT_1, ORANGE
from tests.training.toys import TOY

LAMP = f"""
from emocore.hooks import Announcement, hookimpl
from emocore.plugin import Evidence, Measure, Modality

class Lamp(Modality):
    measures = (Measure("light", {MARKUP!r}, unit="levels", range=(0, 255), smoothed=False),)

    def predict(self, batch):
        return [Evidence(values={{"light": 50 * round(row.frame.image.mean() / 50)}}) for row in batch.rows]

@hookimpl
def emocore_components():
    return [Announcement("lamp", "modality", "lamp:Lamp", 1)]
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "lamp.py").write_text(LAMP)
    (info := site / "lamp-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lamp\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[emocore]\nlamp = lamp\n")
    return {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", str(site))])}


@pytest.fixture(scope="module")
def results(tmp_path_factory, emocore, installed, write_video):
    """Of a second in which the light goes from 50 to 150."""
    folder = tmp_path_factory.mktemp("run")
    write_video(folder / "a.mp4", [np.full((64, 64, 3), 50 if at < 5 else 150, np.uint8) for at in range(10)], rate=10)
    (folder / "seat.csv").write_text("file,x1,y1,x2,y2\na.mp4,0,0,64,64\n")
    words = ("--modalities", "lamp", "--boxes", "seat.csv", "-o", "a.csv")
    ran = emocore("run", "a.mp4", *words, cwd=folder, env=installed)
    assert ran.returncode == 0, ran.stderr
    return folder / "a.csv"


def test_a_measure_is_in_the_record_a_column_and_the_summary(results, emocore):
    lights = [50.0] * 5 + [150.0] * 5
    assert [one.people[0].modalities["lamp"].values for one in read_records(results)] == [{"light": x} for x in lights]
    rows = list(csv.DictReader(results.read_text().splitlines()))
    assert [float(row["lamp_light"]) for row in rows] == lights
    assert not any("light" in row["more"] for row in rows)
    rows = emocore("summary", results).records()  # the plugin is not installed there
    assert sum(row["lamp_light"] * row["seen_s"] for row in rows) == pytest.approx(100)


def test_it_is_described_in_the_meta_file_and_the_listing(results, emocore, installed):
    declared = json.loads(results.with_name("a.csv.meta.json").read_text())["measures"]["lamp_light"]
    assert (declared["meaning"], declared["unit"], declared["range"]) == (MARKUP, "levels", [0, 255])
    assert MARKUP in emocore("plugins", "lamp", env=installed).stdout


def test_the_report_draws_it(results, page, tmp_path):  # noqa: F811
    write_report(results, tmp_path / "a.html", None)
    page.goto((tmp_path / "a.html").as_uri())
    line = page.get_by_role("img", name="lamp light of Person 1").locator("path")
    assert line.get_attribute("d").startswith(f"M0,{100 - 100 * (50 / 255)}H100L")
    expect(page.locator(".measure p").first).to_contain_text("0 to 255")
    expect(page.locator(".person .measures")).to_have_text("lamp light50 levels")
    expect(page.locator(".glossary td")).to_have_text(["lamp_light", "0 to 255 levels", MARKUP])
    assert fits_a_phone(page)
    page.get_by_label("lamp", exact=True).uncheck()
    expect(page.locator(".measure").first).to_be_hidden()


def test_the_report_draws_it_without_the_meta_file(results, page, tmp_path):  # noqa: F811
    (tmp_path / "a.csv").write_bytes(results.read_bytes())
    write_report(tmp_path / "a.csv", tmp_path / "a.html", None)
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator(".measure p").first).to_contain_text("50 to 150")


class Echo(Modality):
    """Its values are whatever the test puts in `given`."""

    measures = (Measure("slow", "Smoothed.", range=(0, 1)), Measure("sharp", "Not.", unit="blinks", smoothed=False))
    given: ClassVar = {}

    def predict(self, batch):
        return [Evidence(values=self.given) for _ in batch.rows]


class Doubler(Explainer):
    measures = (Measure("twice", "Twice the sharp one.", range=(0, 2)),)

    def explain(self, analysis, memory):
        for person in (person for result in analysis.results for person in result.people):
            person.values = {"twice": np.float32(2 * person.modalities["echo"].values["sharp"])}


PLUGINS = [
    Announcement("echo", "modality", f"{__name__}:Echo", 1),
    Announcement("doubler", "explainer", f"{__name__}:Doubler", 1),
]


@pytest.fixture(scope="module")
def echo():
    with Pipeline("echo", explainers="doubler", **TOY | {"plugins": PLUGINS}) as pipeline:
        yield pipeline


def test_smoothing_follows_the_declaration(echo, monkeypatch):
    session = echo.session()
    for time_s, value in ((0, np.False_), (0.25, np.True_)):
        monkeypatch.setattr(Echo, "given", {"slow": value, "sharp": value})
        (person,) = session.push(ORANGE, time_s).people
    assert person.modalities["echo"].values == {"slow": round(1 - np.exp(-1), 5), "sharp": 1}


def test_an_explainer_declares_a_value_of_the_person(echo, monkeypatch):
    monkeypatch.setattr(Echo, "given", {"sharp": 1})
    (cells,) = Layout.of(echo.assembly).rows(result := echo(ORANGE))
    (row,) = (summary := Summary([result], None, echo.assembly.measures)).rows()
    assert (cells["value_twice"], row["value_twice"], "more" in cells) == (2, 2, False)
    assert summary.measure_columns == ["value_twice", "echo_slow", "echo_sharp"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"slow": 1.5}, "'echo' returned slow = 1.5.* from 0 to 1"),
        ({"sharp": float("nan")}, "'echo' returned sharp = nan"),
        ({"sharp": "3"}, "'echo' returned sharp = '3'"),
        ({"sharp": 3}, "'doubler' returned twice = 6.* from 0 to 2"),
    ],
)
def test_a_wrong_value_names_the_plugin(echo, monkeypatch, given, message):
    monkeypatch.setattr(Echo, "given", given)
    with pytest.raises(PluginError, match=message):
        echo(ORANGE)


def test_an_undeclared_value_is_kept_with_one_warning(echo, monkeypatch, caplog):
    monkeypatch.setattr(Echo, "given", {"sharp": 0, "stowaway": 7})
    assert [echo(ORANGE).people[0].modalities["echo"].values["stowaway"] for _ in range(2)] == [7, 7]
    assert caplog.text.count("'stowaway' without declaring") == 1


@pytest.mark.parametrize("measures", [("slow",), Echo.measures[0], Echo.measures * 2])
def test_wrong_declarations_stop_the_run(monkeypatch, measures):
    monkeypatch.setattr(Echo, "measures", measures)
    with pytest.raises(PluginError, match="'echo'"):
        Pipeline("echo", **TOY | {"plugins": PLUGINS})


@pytest.mark.parametrize("scale", [{}, {"range": (1, 0)}, {"range": (0, float("inf"))}])
def test_a_measure_needs_a_unit_or_a_sound_range(scale):
    with pytest.raises(ValueError, match="measure 'x'"):
        Measure("x", "A number.", **scale)


@pytest.mark.parametrize(
    "declared", [{"kind": "blip", "range": (0, 1)}, {"kind": "state", "unit": "Hz"}, {"disturbs": True, "unit": "Hz"}]
)
def test_states_and_events_run_from_0_to_1_and_only_a_state_disturbs(declared):
    with pytest.raises(ValueError, match="'x'"):
        Measure("x", "A number.", **declared)


def test_an_event_is_never_smoothed():
    assert not Measure("x", "A blink.", range=(0, 1), kind="event").smoothed


def test_a_trained_rating_is_a_measure():
    with Pipeline(model=FORMAT_1, **TOY) as pipeline:
        result, assembly = pipeline(ORANGE), pipeline.assembly
    (cells,), (row,) = Layout.of(assembly).rows(result), Summary([result]).rows()
    heats = [table[column] for table in (cells, row) for column in ("value_heat", "tint_heat")]
    assert heats == [pytest.approx(19.61467, abs=1e-3)] * 4
    scale = json.loads((FORMAT_1 / "model.json").read_text())["space"]["ratings"]["heat"]
    assert assembly.measures["tint_heat"].range == (scale["low"], scale["high"])


def test_a_trained_head_keeps_the_measures_that_it_does_not_answer():
    space = LabelSpace(classes=("slow", "fast"), ratings={"valence": Scale(low=1, high=9, mean=5, spread=1)})
    answer = with_outputs(Evidence(values={"slow": 0.9, "sharp": 2}), space, np.zeros(3))
    assert (answer.measured, [one.name for one in modality_measures(space, Echo.measures)]) == ({"sharp": 2}, ["sharp"])
    assert space.read(answer, space.labels).tolist() == [0.5, 0.5, 5]
