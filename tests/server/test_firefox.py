"""The main paths through all three pages, in Firefox."""

import base64
import json

import pytest
from selenium.webdriver import Keys

from emocore.media.frames import read_frames
from emocore.media.inputs import Input
from tests.browser import printed
from tests.report.records import PICTURE_AND_BOX, counting_records, counting_video, person, photo, report_of, story
from tests.server.stand_in import Glow
from tests.server.test_api import eventually


def find(firefox, selector):
    eventually(lambda: firefox.find_elements("css selector", selector))
    return firefox.find_element("css selector", selector)


def press(firefox, words):
    firefox.find_element("xpath", f"//button[.='{words}']").click()


def says(firefox, selector, words):
    script = "return [...document.querySelectorAll(arguments[0])].map(node => node.innerText).join()"
    eventually(lambda: words in firefox.execute_script(script, selector))


def saved(firefox, button, name):
    press(firefox, button)
    path = firefox.downloads / name
    eventually(lambda: path.exists() and path.stat().st_size)
    return path


@pytest.mark.parametrize("start_s", [0, 3])
def test_the_right_video_plays_in_step(firefox, tmp_path, start_s):
    clip = counting_video(tmp_path / "a.mp4", start_s=start_s)
    firefox.get(report_of(counting_records(clip), tmp_path, clip))
    find(firefox, ".chooser input").send_keys(str(counting_video(tmp_path / "b.mp4", shift=90)))
    says(firefox, ".chooser", "not the file that was analysed")
    find(firefox, ".chooser input").send_keys(str(clip))
    says(firefox, ".chooser", "Playing a.mp4")
    find(firefox, ".chart").click()
    eventually(lambda: firefox.execute_script(f"return ({PICTURE_AND_BOX})()") in ([19, 19], [20, 20]))
    press(firefox, "Play")
    eventually(lambda: firefox.execute_script(f"return ({PICTURE_AND_BOX})()") == [39, 39])


def test_a_video_that_was_trimmed_without_encoding_plays_in_step(firefox, tmp_path):
    clip = counting_video(tmp_path / "a.mp4", start_s=-0.5)
    assert len(list(read_frames(Input.named(clip)))) == 35
    firefox.get(report_of(counting_records(clip, range(35)), tmp_path, clip))
    find(firefox, ".chooser input").send_keys(str(clip))
    says(firefox, ".chooser", "Playing a.mp4")
    find(firefox, ".chart").click()
    eventually(lambda: firefox.execute_script(f"return ({PICTURE_AND_BOX})()") == [22, 17])


def test_a_report_is_explored_named_and_printed(firefox, tmp_path):
    firefox.get(report_of([*story(), *(photo(f"p{n}.jpg", [person()] * (n == 13)) for n in range(14))], tmp_path))
    press(firefox, "0:03.0")
    says(firefox, ".person.picked", "face turned away")
    find(firefox, "[aria-label='Name of id 1']").send_keys("Ana", Keys.ENTER)
    says(firefox, ".lane b", "Ana")
    table = saved(firefox, "Download the table of people", "people.csv")
    assert table.read_text("utf-8-sig") == "file,id,name\nclip.mp4,1,Ana\n"
    assert "p13.jpg" in printed(base64.b64decode(firefox.print_page()))[0]


def test_a_stopped_upload_is_kept_and_saved(firefox, glow_server, tmp_path):
    Glow.hold_at(8)
    firefox.get(glow_server.url)
    find(firefox, "[name=file]").send_keys(str(counting_video(tmp_path / "a.avi", codec="mpeg4")))
    says(firefox, "#view", "stills stand in")
    press(firefox, "Stop")
    says(firefox, "#status", "is kept")
    find(firefox, "#to-api").click()
    says(firefox, "#api", "curl -F")
    firefox.back()
    firefox.get(saved(firefox, "Download the report", "a.avi.html").as_uri())
    says(firefox, "#view", "8 frames analysed")
    assert find(firefox, ".stage img").get_property("naturalWidth") == 320


def test_the_live_view(firefox, glow_server):
    firefox.get(f"{glow_server.url}/live")
    press(firefox, "Start the camera")
    says(firefox, ".tag", "1 happy")
    find(firefox, ".lane .chart")
    press(firefox, "Stop")
    first, *_ = saved(firefox, "Download the records", "camera.jsonl").read_text().splitlines()
    assert json.loads(first)["people"][0]["emotion"] == "happy"
