import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from emocore import Failure
from emocore.drawing.tags import colours
from emocore.errors import UsageError
from emocore.report.page import write_report
from emocore.results.record import ModalityResult
from tests.browser import MARKUP, fits_a_phone, printed
from tests.report.records import frame, person, photo, report_of, saved, story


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
    expect(page.locator(".key")).to_contain_text("no effect")
    small = page.locator(".pictures img").bounding_box()["width"]
    page.locator(".pictures img").click()
    assert page.locator("dialog img").bounding_box()["width"] > 3 * small
    expect(page.locator("dialog .key")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    assert page.requested == [page.url]
    assert fits_a_phone(page)


def test_text_stays_text_wherever_it_is(tmp_path, page):
    markup = "</script>" + MARKUP
    odd = person(1, markup, conflict=0.5).model_copy(update={"explanation": markup})
    page.goto(report_of([photo(markup, [odd]), Failure(source=markup, error=markup)], tmp_path))
    for place in ("h3", ".explanation", ".failures p", ".review .link", "summary", ".tag"):
        expect(page.locator(place)).to_contain_text(markup)
    assert page.locator("img").count() == 0


def test_a_thousand_photos_are_paged_and_filtered(tmp_path, page):
    page.goto(
        report_of([photo(f"{n}.jpg", [person(1, "sad" if n == 700 else "happy")]) for n in range(1000)], tmp_path)
    )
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


def test_a_namesake_of_the_same_size_is_never_shown(tmp_path, page, emocore, astronaut):
    (run := tmp_path / "run").mkdir()
    Image.fromarray(astronaut).save(run / "a.bmp")
    Image.fromarray(astronaut[::-1]).save(tmp_path / "a.bmp")
    assert emocore("run", "a.bmp", "--modalities", "face", "-o", "a.csv", cwd=run).returncode == 0
    assert "changed" not in emocore("report", "run/a.csv", "-o", "beside.html", cwd=tmp_path).stderr
    write_report(run / "a.csv", tmp_path / "own.html", [run])
    assert (tmp_path / "beside.html").read_bytes() == (tmp_path / "own.html").read_bytes()
    (tmp_path / "a.bmp").replace(run / "a.bmp")
    assert "a.bmp has moved or changed" in emocore("report", "a.csv", cwd=run).stderr
    page.goto((run / "a.html").as_uri())
    expect(page.locator(".note")).to_contain_text("not the one that was analysed")
    expect(page.locator("img")).to_have_count(0)


def test_without_a_fingerprint_neither_of_two_namesakes_is_shown(tmp_path, astronaut, caplog):
    (other := tmp_path / "other").mkdir()
    Image.fromarray(astronaut).save(tmp_path / "a.jpg")
    Image.fromarray(astronaut[::-1]).save(other / "a.jpg")
    write_report(saved([photo("a.jpg", [person()], 512, 512)], tmp_path), tmp_path / "out.html", [other, tmp_path])
    assert "data:image/jpeg" not in (tmp_path / "out.html").read_text("utf-8")
    assert "--media" in caplog.text


def test_ratings_and_the_chances_of_several_labels_are_the_records_values(tmp_path, page):
    tagged = person(1, "tired").model_copy(
        update={
            "scores": {"tired": 0.48, "tense": 0.47, "calm": 0.05},
            "values": {"tired": 0.95, "tense": 0.93, "calm": 0.1, "pain": 6.25},
        }
    )
    page.goto(report_of([photo("a.jpg", [tagged]), photo("b.jpg", [person()])], tmp_path))
    page.get_by_label("Show").select_option("Someone: tense")
    expect(page.locator("h3")).to_have_text(["a.jpg"])
    expect(page.locator("summary .chip")).to_have_text(["tired 95%", "tense 93%"])
    expect(page.locator(".bars .number")).to_have_text(["95%", "93%", "10%", "6.25"])


def test_a_flagged_case_opens_its_person_and_leaves_no_filter_behind(tmp_path, page):
    crowd = [person(number, "sad" if number == 9 else "happy", 0.5 * (number == 20)) for number in range(1, 25)]
    page.goto(report_of([photo(f"{n}.jpg", crowd if n == 30 else [person(1, "sad")]) for n in range(40)], tmp_path))
    page.locator(".review .link").click()
    expect(page.locator(".person.picked .explanation")).to_be_in_viewport()
    expect(page.locator(".tag.picked")).to_have_text("20!")
    expect(page.locator(".tag.picked")).to_be_in_viewport()
    page.get_by_label("Show").select_option("Someone: sad")
    expect(page.get_by_text("1 to 12 of 40")).to_be_visible()
    page.get_by_label("File name").fill("30")
    expect(page.locator(".person").first).to_contain_text("Person 9")
    expect(page.locator(".explanation")).to_have_text(["Appears sad."])
    page.get_by_role("button", name="Person 24").click()
    expect(page.locator(".person.picked")).to_contain_text("Person 24")
    expect(page.locator(".person.picked")).to_be_in_viewport()


def test_a_run_that_compared_no_cues_says_so(tmp_path, page):
    unchecked = person().model_copy(update={"anomaly": None})
    one_vote = person()
    one_vote.modalities["gait"] = ModalityResult(values={"pace": 1})
    for uncompared in (unchecked, one_vote):
        page.goto(report_of([photo(name, [uncompared]) for name in "ab"], tmp_path))
        page.get_by_label("Show").select_option("Flagged")
        expect(page.locator(".photos")).to_contain_text("That takes the anomaly explainer")
    page.goto(report_of([photo(name, [person()]) for name in "ab"], tmp_path))
    page.get_by_label("Show").select_option("Flagged")
    expect(page.locator(".photos")).to_contain_text("No photo matches")


def test_printing_lays_out_everything_in_colour_and_folds_it_again(tmp_path, page):
    last = [person(number).model_copy(update={"explanation": f"Told of {number}."}) for number in range(1, 6)]
    photos = [photo(f"p{n}.jpg", last if n == 14 else []) for n in range(15)]
    page.goto(report_of([*story(), frame(0, [], "second.mp4"), *photos], tmp_path))
    text, sheets = printed(page.pdf())
    for words in ("p0.jpg", "p14.jpg", "Told of 5.", "Nobody was found in this video", "Emotions"):
        assert words in text
    first, *_, final = map(np.asarray, sheets)
    assert (final[..., :3] == colours(["happy"])["happy"]).all(-1).sum(1).max() > 100  # a bar, since no chip is as long
    assert (first[..., :3] == colours(["negative"])["negative"]).all(-1).any()  # only the legend has it
    expect(page.locator(".photos article")).to_have_count(12)
    expect(page.locator(".videos article")).to_have_count(1)


@pytest.mark.parametrize("width", [360, 900, 1280])
def test_long_labels_leave_room_for_the_bars(tmp_path, page, width):
    label = "mildly_disappointed_but_still_polite"
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(report_of([photo("a.jpg", [person(1, label)])], tmp_path))
    assert page.locator(".track").first.bounding_box()["width"] >= 80
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_keyboard_reaches_the_next_page_at_once(tmp_path, page):
    page.goto(report_of([photo(f"{n}.jpg", [person(1), person(2)]) for n in range(30)], tmp_path))
    for _ in range(3):
        page.keyboard.press("Tab")
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.locator("h3").first).to_have_text("24.jpg")
    expect(page.get_by_role("button", name="Previous")).to_be_focused()
