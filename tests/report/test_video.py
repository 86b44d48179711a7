"""A video's part of the report: timelines, the player, names and quality."""

import csv

import pytest
from playwright.sync_api import expect

from emocore import read_records
from emocore.analysis.people import People
from emocore.drawing.annotator import Annotator
from emocore.errors import UsageError
from emocore.report import timeline
from emocore.report.page import write_report
from tests.browser import MARKUP, downloaded, fits_a_phone
from tests.report.records import PICTURE_AND_BOX, counting_records, counting_video, frame, person, report_of, story


def click_timeline(page, title, across, down=0.6):
    chart = page.get_by_role("img", name=f"Timeline of {title}", exact=True)
    box = chart.bounding_box()
    chart.click(position={"x": across * box["width"], "y": down * box["height"]})


def open_with_video(page, clip, records):
    page.goto(report_of(records, clip.parent, clip))
    page.set_input_files(".chooser input", clip)
    expect(page.get_by_text(f"Playing {clip.name}")).to_be_visible()


def shows(page, picture, box):
    page.wait_for_function(f"() => String(({PICTURE_AND_BOX})()) === '{picture},{box}'")


def name(page, ids, text):
    page.get_by_label(f"Name of id {ids}", exact=True).fill(text)
    page.keyboard.press("Enter")


def test_a_video_has_timelines_episodes_and_cases_to_open(tmp_path, page):
    page.goto(report_of(story(), tmp_path))
    expect(page.locator(".lane b")).to_have_text(["Group", "Person 2", "Person 1"])
    expect(page.locator(".plane .dots")).to_have_count(2)
    inks = page.locator("article .legend .chip").evaluate_all(
        "chips => chips.map(one => getComputedStyle(one).background)"
    )
    assert len(set(inks)) == len(inks) == 7
    page.locator(".review .link").click()
    expect(page.get_by_text("0:08.20, frame 82")).to_be_visible()
    expect(page.locator(".person.picked summary")).to_contain_text("cues disagree")
    page.get_by_role("button", name="0:03.0").click()
    expect(page.locator(".person.picked")).to_contain_text("face turned away")
    expect(page.locator(".stage")).to_be_in_viewport()
    click_timeline(page, "Person 1", 0.705)
    expect(page.locator(".person.picked .explanation")).to_have_text("Appears sad.")
    page.get_by_label("Episodes").select_option("emotion")
    expect(page.locator(".episodes td:last-child")).to_have_text(["happy", "happy", "sad"])
    assert fits_a_phone(page)
    page.get_by_role("button", name="0:06.0").click()
    expect(page.locator(".stage")).to_be_in_viewport()


def test_most_often_counts_frames_and_not_scores(tmp_path, page):
    records = [frame(at, [person(1, "sad" if at < 35 else "happy")]) for at in range(69)]
    for record in records[:35]:
        record.people[0].scores = {"happy": 0.45, "sad": 0.55}
    page.goto(report_of(records, tmp_path))
    expect(page.locator(".lane").last).to_contain_text("most often sad")


def test_a_video_of_nobody_says_so(tmp_path, page):
    page.goto(report_of([frame(at, []) for at in range(5)], tmp_path))
    expect(page.locator(".episodes")).to_contain_text("Nobody was found in this video")
    assert "read throughout" not in page.locator("main").inner_text()


def test_a_click_on_a_gap_or_a_flag_of_a_long_video_finds_such_a_frame(tmp_path, page, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_BINS", 10)  # 64 frames each, and none begins with such a frame
    cast = {at: [person(1, None)] for at in range(80, 120)} | {at: [] for at in range(200, 240)}
    cast |= {at: [person(1, conflict=0.5)] for at in (330, 331)}
    page.goto(report_of([frame(at, [*cast.get(at, [person()]), person(2)]) for at in range(640)], tmp_path))
    picked = page.locator(".person.picked summary")
    for across, down, words in (
        (0.11, 0.3, "not read"),
        (0.11, 0.95, "happy"),
        (0.31, 0.3, "not in view"),
        (0.58, 0.05, "disagree"),
    ):
        click_timeline(page, "Person 1", across, down)
        expect(picked).to_contain_text(words)
    for start, words, tags in (("0:08.0", "not read", ["1", "2 happy"]), ("0:20.0", "not in view", ["2 happy"])):
        page.get_by_role("button", name=start).click()
        expect(page.get_by_text(f"{start}0, frame")).to_be_visible()
        expect(picked).to_contain_text(words)
        assert sorted(page.locator(".tag").all_inner_texts()) == tags


def test_a_click_on_a_far_timeline_brings_its_person_and_the_frame_into_view(tmp_path, page):
    page.set_viewport_size({"width": 1280, "height": 600})
    page.goto(report_of([frame(at, [person(number) for number in range(1, 20)]) for at in range(5)], tmp_path))
    page.get_by_role("button", name="Next").first.click()
    click_timeline(page, "Person 15", 0.5)
    expect(page.locator(".person.picked summary")).to_contain_text("Person 15")
    for place in (".person.picked summary", ".stage"):
        expect(page.locator(place)).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("file", ["a.mp4", "a.mkv"])
def test_boxes_follow_a_video_whose_clock_starts_late(tmp_path, page, file):
    clip = counting_video(tmp_path / file, start_s=3)
    open_with_video(page, clip, counting_records(clip))
    page.get_by_label("Time", exact=True).fill("12")
    shows(page, 12, 12)
    page.evaluate("document.querySelector('video').currentTime += 1")
    shows(page, 22, 22)


def test_boxes_follow_a_video_that_was_trimmed_without_encoding(tmp_path, page):
    clip = counting_video(tmp_path / "a.mp4", start_s=-0.5)
    open_with_video(page, clip, counting_records(clip, range(35)))
    page.get_by_label("Time", exact=True).fill("12")
    shows(page, 17, 12)


def test_boxes_stay_between_frames_and_the_length_is_the_files(tmp_path, page):
    clip = counting_video(tmp_path / "a.mp4")
    open_with_video(page, clip, counting_records(clip, [0, 34]))
    expect(page.get_by_text("0:04.0 long, 2 frames analysed")).to_be_visible()
    expect(page.locator(".axis span").last).to_have_text("0:04.0")
    for time_s, picture, box in ((2.05, 20, 0), (3.95, 39, 34)):
        page.evaluate(f"document.querySelector('video').currentTime = {time_s}")
        shows(page, picture, box)


def test_boxes_follow_every_frame_of_a_video_with_more_frames_than_steps(tmp_path, page, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_BINS", 2)
    clip = counting_video(tmp_path / "a.mp4")
    open_with_video(page, clip, counting_records(clip))
    page.evaluate("document.querySelector('video').currentTime = 2.05")
    shows(page, 20, 20)


def test_cards_take_clicks_and_keep_the_focus_while_it_plays_and_full_screen_has_boxes(tmp_path, page):
    clip = counting_video(tmp_path / "a.mp4")
    open_with_video(page, clip, counting_records(clip))
    page.evaluate("document.querySelector('video').loop = true")
    page.get_by_role("button", name="Play", exact=True).click()
    page.locator("summary").hover(position={"x": 110, "y": 10})  # on the score, which changes with every frame
    page.mouse.down()
    time = page.locator(".details b").first
    expect(time).not_to_have_text(time.inner_text())
    page.mouse.up()
    expect(page.locator(".person")).not_to_have_attribute("open", "")
    expect(time).not_to_have_text(time.inner_text())
    expect(page.locator("summary")).to_be_focused()
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator(":fullscreen .tag")).to_be_visible()
    assert page.locator(".overlay").bounding_box() == page.locator("video").bounding_box()
    assert page.locator("video").bounding_box()["width"] > 1000


def test_the_wrong_video_is_refused_and_another_can_be_chosen(tmp_path, page):
    clip, other = counting_video(tmp_path / "a.mp4"), tmp_path / "other"
    other.mkdir()
    (other / "a.txt").write_text("hello")
    page.goto(report_of(counting_records(clip), tmp_path, clip))
    for wrong, words in (
        (counting_video(other / "a.mp4", shift=90), "a.mp4 is not the file that was analysed"),
        (counting_video(other / "b.mp4", frames=10), "it is 0:01.0 long, not 0:04.0"),
        (counting_video(other / "c.mp4", size=(180, 320)), "it is 180×320, not 320×180"),
        (other / "a.txt", "cannot play a.txt"),
    ):
        page.set_input_files(".chooser input", wrong)
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.locator("video")).to_have_count(0)
    page.set_input_files(".chooser input", clip.rename(tmp_path / "renamed.mp4"))
    expect(page.get_by_role("alert")).to_have_text("Playing renamed.mp4.")


def test_an_annotated_copy_plays_in_step_once_it_is_vouched_for(tmp_path, page, astronaut, write_video, face_pipeline):
    clip = write_video(tmp_path / "clip.mkv", [astronaut[:256, 100 + at : 356 + at] for at in range(10)], rate=10)
    with Annotator(tmp_path) as annotator:
        analyses = list(face_pipeline.analyse([clip]))
        for analysis in analyses:
            annotator.add(analysis)
    page.goto(report_of([result for analysis in analyses for result in analysis.results], tmp_path))
    page.set_input_files(".chooser input", tmp_path / "clip.mp4")
    page.get_by_role("button", name="It is a copy").click()
    expect(page.get_by_text("Playing clip.mp4")).to_be_visible()
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_text("0:00.90, frame 9")).to_be_visible()


@pytest.mark.parametrize(("file", "codec"), [("a.avi", "mpeg4"), ("a.gif", None), ("a.mp4", "libx265")])
def test_stills_stand_in_for_a_video_that_browsers_cannot_play(tmp_path, page, file, codec):
    clip = counting_video(tmp_path / file, frames=20, codec=codec)
    page.goto(report_of(counting_records(clip, range(20)), tmp_path, clip))
    click_timeline(page, "Person 1", 0.83)
    shows(page, 16, 16)
    page.get_by_role("button", name="Play", exact=True).click()
    shows(page, 19, 19)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_no_face_is_taken_from_another_video_or_against_the_users_wish(tmp_path):
    clip = counting_video(tmp_path / "a.mp4")
    report_of(counting_records(clip), tmp_path, clip)
    write_report(tmp_path / "results.jsonl", tmp_path / "bare.html", None)
    counting_video(clip, shift=90)
    write_report(tmp_path / "results.jsonl", tmp_path / "other.html", [tmp_path])
    pages = [(tmp_path / f"{one}.html").read_text("utf-8") for one in ("report", "bare", "other")]
    assert [text.count("data:image/jpeg") for text in pages] == [2, 0, 0]


def test_people_are_named_and_merged_and_their_table_is_read_back(tmp_path, page):
    records = [frame(at, [person(1 if at < 10 else 3, "happy" if at < 10 else "sad"), person(2)]) for at in range(30)]
    page.goto(report_of(records, tmp_path))
    awkward = '=Zoë, "Z"; ' + MARKUP
    name(page, 2, awkward)
    name(page, 1, "Ana")
    name(page, 3, " ana ")
    expect(page.locator(".lane b")).to_have_text(["Group", "Ana", awkward])
    expect(page.get_by_label("Name of id 3")).to_be_focused()
    merged = "in view for 0:03.0, read 100% of it, most often sad"
    expect(page.locator(".lane").nth(1)).to_contain_text(merged)
    expect(page.locator(".tag").first).to_have_text("Ana happy")
    table = downloaded(page, "Download the table of people").rename(tmp_path / "people.csv")
    assert "'=Zoë" in table.read_text("utf-8")
    named = People(table).named(read_records(tmp_path / "results.jsonl"))
    assert {one.id: one.name for record in named for one in record.people} == {1: "Ana", 2: awkward, 3: "Ana"}
    page.goto(report_of(records, tmp_path, people=People(table)))
    expect(page.locator(".lane").nth(1)).to_contain_text(f"Ana {merged}")
    name(page, 2, "Ana")
    expect(page.locator(".lane .error")).to_contain_text("in view at the same time")


def test_a_table_comes_back_with_its_seats_and_notes_and_is_never_replaced(tmp_path, page):
    (table := tmp_path / "people.csv").write_text("file,name,x1,y1,x2,y2,age\nclip.mp4,group,0,0,65,360,31\n")
    page.goto(report_of(story(), tmp_path, people=People(table)))
    expect(page.locator(".lane b")).to_have_text(["Group", "Person 2", "group"])
    name(page, 1, "Ana")
    name(page, 2, "Ben")
    assert list(csv.reader(downloaded(page, "Download the table").read_text("utf-8-sig").splitlines())) == [
        ["file", "id", "name", "x1", "y1", "x2", "y2", "age"],
        ["clip.mp4", "", "Ana", "0", "0", "65", "360", "31"],
        ["clip.mp4", "2", "Ben", "", "", "", "", ""],
    ]
    with pytest.raises(UsageError, match="cannot be replaced"):
        write_report(tmp_path / "results.jsonl", table, None, True, People(table))


def test_the_quality_report_puts_the_doubtful_recording_first(tmp_path, page):
    page.goto(report_of([*(frame(at, [person()], "good.mp4") for at in range(9)), *story()], tmp_path))
    expect(page.locator(".recordings h2")).to_have_text("Quality: 1 of 2 videos to look at")
    expect(page.locator(".recordings tbody tr").first).to_contain_text("id 1: read 70% of the time (not in view)")
    page.get_by_role("button", name="clip.mp4", exact=True).click()
    expect(page.locator("h3")).to_be_in_viewport()
    expect(page.locator(".quality tbody tr").first).to_contain_text("not in view 20%face turned away 10%")
