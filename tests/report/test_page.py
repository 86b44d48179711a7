import pytest
from PIL import Image
from playwright.sync_api import expect

from emocore import Failure, Pipeline
from emocore.drawing.annotator import Annotator
from emocore.errors import UsageError
from emocore.report.page import write_report
from tests.browser import MARKUP, fits_a_phone
from tests.report.records import person, photo, story


def saved(records, folder):
    path = folder / "results.jsonl"
    path.write_text("".join(record.model_dump_json() + "\n" for record in records))
    return path


def open_report(page, records, folder):
    write_report(saved(records, folder), folder / "report.html", [folder])
    page.goto((folder / "report.html").as_uri())


def test_a_photo_from_run_to_report(tmp_path, page, emocore, astronaut):
    Image.fromarray(astronaut).save(tmp_path / MARKUP)
    options = ("--modalities", "face", "--explainers", "explanation,pictures")
    ran = emocore("run", MARKUP, *options, cwd=tmp_path)
    (tmp_path / "results.jsonl").write_text(ran.stdout)
    assert emocore("report", tmp_path / "results.jsonl").returncode == 0
    (tmp_path / MARKUP).unlink()
    page.goto((tmp_path / "results.html").as_uri())
    expect(page.locator("h3")).to_have_text(MARKUP)
    expect(page.locator(".explanation")).to_have_text(ran.records()[0]["people"][0]["explanation"])
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 512)
    expect(page.locator(".pictures img")).to_have_js_property("naturalHeight", 160)
    assert page.requested == [page.url]
    assert fits_a_phone(page)


def test_text_stays_text_wherever_it_is(tmp_path, page):
    markup = "</script>" + MARKUP
    odd = person(1, markup, conflict=0.5).model_copy(update={"explanation": markup})
    open_report(page, [photo(markup, [odd]), Failure(source=markup, error=markup)], tmp_path)
    for place in ("h3", ".explanation", ".failures p", ".review .link", "summary", ".tag"):
        expect(page.locator(place)).to_contain_text(markup)
    assert page.locator("img").count() == 0


def test_a_video_has_timelines_gaps_and_cases_to_open(tmp_path, page):
    open_report(page, story(), tmp_path)
    expect(page.locator(".lane b")).to_have_text(["Group", "Person 2", "Person 1"])
    expect(page.locator(".plane .dots")).to_have_count(2)
    page.locator(".review .link").click()
    expect(page.get_by_text("0:08.20, frame 82")).to_be_visible()
    expect(page.locator("summary")).to_contain_text("cues disagree")
    page.get_by_role("button", name="0:03.0").click()
    expect(page.locator(".person").first).to_contain_text("face turned away")
    width = page.locator(".lanes").bounding_box()["width"]
    page.locator(".lanes").click(position={"x": 0.705 * width, "y": 50})
    expect(page.locator(".explanation").first).to_have_text("Appears sad.")
    assert fits_a_phone(page)


def test_an_annotated_video_plays_in_step_with_the_report(tmp_path, page, astronaut, write_video):
    clip = write_video(tmp_path / "clip.mkv", [astronaut[:256, 100 + at : 356 + at] for at in range(10)], rate=10)
    with Pipeline(["face"], explainers=[]) as pipeline, Annotator(tmp_path) as annotator:
        analyses = list(pipeline.analyse([clip]))
        for analysis in analyses:
            annotator.add(analysis)
    open_report(page, [result for analysis in analyses for result in analysis.results], tmp_path)
    page.set_input_files(".chooser input", tmp_path / "clip.mp4")
    expect(page.locator("video")).to_have_js_property("duration", 1)
    page.evaluate("document.querySelector('video').play()")
    expect(page.get_by_text("0:00.90, frame 9")).to_be_visible()


def test_a_thousand_photos_are_paged_and_filtered(tmp_path, page):
    open_report(page, [photo(f"{n}.jpg", [person(1, "sad" if n == 700 else "happy")]) for n in range(1000)], tmp_path)
    expect(page.locator("article")).to_have_count(12)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("h3").first).to_have_text("12.jpg")
    page.get_by_label("Show").select_option("Someone: sad")
    expect(page.locator("h3")).to_have_text(["700.jpg"])


@pytest.mark.parametrize(
    ("size", "is_sought", "is_shown"), [(512, True, True), (512, False, False), (300, True, False)]
)
def test_a_photo_is_embedded_only_if_wanted_and_unchanged(tmp_path, astronaut, size, is_sought, is_shown):
    Image.fromarray(astronaut).save(tmp_path / "a.jpg")
    results = saved([photo("a.jpg", [person()], size, size)], tmp_path)
    write_report(results, tmp_path / "out.html", [tmp_path] if is_sought else None)
    assert ("data:image/jpeg" in (tmp_path / "out.html").read_text("utf-8")) == is_shown


def test_nothing_is_overwritten_unasked_and_the_results_never(tmp_path):
    results, mine = saved(story(), tmp_path), tmp_path / "mine.html"
    mine.write_text("mine")
    with pytest.raises(UsageError, match="--overwrite"):
        write_report(results, mine, None)
    with pytest.raises(UsageError, match="cannot be replaced"):
        write_report(results, results, None, overwrite=True)
    assert mine.read_text() == "mine"
    write_report(results, mine, None, overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.html", "results.jsonl"]
    assert mine.read_text("utf-8").startswith("<!doctype html>")


def test_empty_results_are_named_as_such(tmp_path):
    with pytest.raises(UsageError, match="no records"):
        write_report(saved([], tmp_path), tmp_path / "out.html", None)
