import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import MARKUP, downloaded, fits_a_phone
from tests.report.records import PICTURE_AND_BOX, counting_video
from tests.server.stand_in import Glow

DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def choose(page, content, name="a.jpg"):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def test_dropping_a_photo_then_changing_the_modalities(page, server, photo):
    page.goto(server.url)
    page.get_by_label("Visual evidence").check()
    page.evaluate(DROP, [[MARKUP, list(photo)]])
    expect(page.locator("h3")).to_have_text(MARKUP)
    expect(page.locator(".explanation")).to_contain_text("Appears happy")
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 512)
    expect(page.locator(".pictures img")).to_have_count(3)
    page.get_by_label("posture").uncheck()
    page.get_by_role("button", name="Analyse again").click()
    expect(page.locator(".explanation")).to_contain_text("from the face alone")
    assert json.loads(downloaded(page, "Download the records").read_text("utf-8"))["source"] == MARKUP
    assert fits_a_phone(page)
    page.get_by_text("REST API").click()
    expect(page.get_by_text("POST /v1/analyse")).to_be_visible()
    page.go_back()
    expect(page.locator(".explanation")).to_be_visible()
    assert all(url.startswith(server.url) for url in page.requested)


def test_a_video_gets_a_timeline_and_a_player(page, server, clip):
    page.goto(server.url)
    page.get_by_label("posture").uncheck()
    page.get_by_label("Frames a second").fill("5")
    choose(page, clip.read_bytes(), "clip.mp4")
    expect(page.get_by_text("15 frames analysed")).to_be_visible()
    expect(page.get_by_label("Sound")).to_be_visible()
    expect(page.get_by_role("img", name="Id 1")).to_be_visible()
    page.get_by_label("Time", exact=True).fill("10")
    expect(page.locator("video")).to_have_js_property("currentTime", 2.001)


def test_all_dropped_files_are_used_or_named(page, glow_server, photo, clip):
    page.goto(glow_server.url)
    page.get_by_label("Frames a second").fill("2")
    files = {"a.jpg": photo, "notes.txt": b"hello", "clip.mp4": clip.read_bytes(), "b.jpg": photo}
    page.evaluate(DROP, [[name, list(content)] for name, content in files.items()])
    expect(page.locator("h3")).to_have_text(["clip.mp4", "a.jpg", "b.jpg"])
    expect(page.locator(".failures")).to_contain_text("notes.txt: it is no photo or video")
    lines = downloaded(page, "Download the records").read_text().splitlines()
    assert [json.loads(line)["source"] for line in lines] == ["a.jpg", "notes.txt", *["clip.mp4"] * 6, "b.jpg"]


def test_a_refused_file_costs_no_result(page, glow_server, photo):
    page.goto(glow_server.url)
    choose(page, photo)
    expect(page.locator("h3")).to_have_text("a.jpg")
    for content, cause in ((bytes(2_100_000), "over the limit of 2 MB"), (b"hello", "no photo or video")):
        choose(page, content, "b.jpg")
        expect(page.get_by_role("status")).to_contain_text(cause)
        expect(page.locator("h3")).to_have_text("a.jpg")
    assert json.loads(downloaded(page, "Download the records").read_text())["source"] == "a.jpg"


@pytest.mark.parametrize("ending", ["Stopped", "connection to the server was lost"])
def test_an_analysis_shows_as_it_goes_and_stays_when_it_breaks_off(page, glow_server, tmp_path, ending):
    Glow.hold_at(8)
    page.goto(glow_server.url)
    page.set_input_files("[name=file]", counting_video(tmp_path / "a.mp4"))
    expect(page.get_by_role("status")).to_contain_text("0:00.7 of 0:04.0 done")
    expect(page.get_by_label("Progress")).to_have_js_property("value", 0.175)
    expect(page.get_by_role("img", name="Timeline of Person 1")).to_be_visible()
    choose(page, bytes(2_100_000))
    expect(page.get_by_role("alert")).to_contain_text("over the limit")
    page.get_by_role("button", name="Stop").click() if ending == "Stopped" else glow_server.cut()
    expect(page.get_by_role("status")).to_contain_text(f"{ending}. What was analysed of a.mp4, up to 0:00.7, is kept")
    expect(page.get_by_text("0:04.0 long, 8 frames analysed, the last at 0:00.7")).to_be_visible()
    assert len(downloaded(page, "Download the records").read_text().splitlines()) == 8
    page.goto(downloaded(page, "Download the report").rename(tmp_path / "saved.html").as_uri())
    page.set_input_files(".chooser input", tmp_path / "a.mp4")
    expect(page.get_by_text("Playing a.mp4")).to_be_visible()


def test_an_analysis_goes_on_behind_the_description(page, glow_server, tmp_path):
    Glow.hold_at(0)
    page.set_viewport_size({"width": 1280, "height": 300})
    page.goto(glow_server.url)
    page.set_input_files("[name=file]", counting_video(tmp_path / "a.mp4", start_s=3))
    page.get_by_role("link", name="REST API").click()
    Glow.release()
    expect(page.get_by_text("40 frames analysed")).to_be_attached()
    expect(page.get_by_text("40 frames analysed")).to_be_hidden()
    page.go_back()
    expect(page.get_by_label("Sound")).to_be_visible()
    page.get_by_label("Time", exact=True).fill("17")
    page.wait_for_function(f"() => ({PICTURE_AND_BOX})()[0] === 17")


def test_the_downloaded_report_holds_the_photo(page, glow_server, photo, tmp_path):
    page.goto(glow_server.url)
    choose(page, photo, "$&" + MARKUP)
    saved = downloaded(page, "Download the report").rename(tmp_path / "saved.html")
    page.requested.clear()
    page.goto(saved.as_uri())
    expect(page.locator("h3")).to_have_text("$&" + MARKUP)
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 512)
    assert page.requested == [page.url]


@pytest.mark.parametrize(("name", "how"), [("a.mp4", {"start_s": 3}), ("a.avi", {"codec": "mpeg4"}), ("a.gif", {})])
def test_an_upload_shows_the_picture_of_its_frame(page, glow_server, tmp_path, name, how):
    page.goto(glow_server.url)
    page.set_input_files("[name=file]", counting_video(tmp_path / name, **how))
    expect(page.get_by_text("40 frames analysed")).to_be_visible()
    expect(page.get_by_label("Sound") if name == "a.mp4" else page.get_by_text("stills stand in")).to_be_visible()
    page.get_by_label("Time", exact=True).fill("17")
    expect(page.get_by_text("0:01.70, frame 17")).to_be_visible()
    page.wait_for_function(f"() => ({PICTURE_AND_BOX})()[0] === 17")


def test_errors_speak_of_the_page(page, locked_server, photo):
    page.goto(locked_server.url)
    choose(page, photo)
    expect(page.get_by_role("status")).to_contain_text("The token is missing. Type the one")
    for typed in ("sesam", "sésame→"):
        page.get_by_label("Token").fill(typed)
        page.get_by_role("button", name="Analyse again").click()
        expect(page.get_by_role("status")).to_contain_text("The token is wrong. Type the one")
    page.get_by_label("Token").fill("sesame ")
    page.get_by_role("button", name="Analyse again").click()
    expect(page.locator("summary")).to_contain_text("happy")
    page.context.set_offline(True)
    page.get_by_role("button", name="Analyse again").click()
    expect(page.get_by_role("status")).to_contain_text("The server cannot be reached")
    expect(page.locator("summary")).to_contain_text("happy")


def test_the_requests_of_the_description_work_as_copied(page, locked_server, photo, clip, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(photo)
    (tmp_path / "clip.mp4").write_bytes(clip.read_bytes())
    page.goto(f"{locked_server.url}/docs")
    assert "sesame" not in page.content()
    assert fits_a_phone(page)
    variables = os.environ | {"EMOCORE_TOKEN": "sesame", "no_proxy": "*"}
    expected = ('"happy"', '"time_s":2.8', '["face"]', '"ok"', "'happy'")
    for text, words in zip(page.locator("pre").all_inner_texts(), expected, strict=True):
        command = ["sh" if text.startswith("curl") else sys.executable, "-c", text]
        assert words in subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True).stdout
