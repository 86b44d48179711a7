import json

from playwright.sync_api import expect

from tests.browser import MARKUP, fits_a_phone

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def choose(page, content, name="a.jpg"):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def test_dropping_a_photo_then_changing_the_modalities(page, server, photo):
    page.goto(server.url)
    page.get_by_label("Visual evidence").check()
    page.evaluate(DROP, [MARKUP, list(photo)])
    expect(page.locator("h3")).to_have_text(MARKUP)
    expect(page.locator(".explanation")).to_contain_text("Appears happy")
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 512)
    expect(page.locator(".pictures img")).to_have_count(3)
    page.get_by_label("posture").uncheck()
    page.get_by_role("button", name="Analyse again").click()
    expect(page.locator(".explanation")).to_contain_text("from the face alone")
    with page.expect_download() as download:
        page.get_by_text("Download the records").click()
    assert json.loads(download.value.path().read_text("utf-8"))["source"] == MARKUP
    assert fits_a_phone(page)
    page.get_by_text("REST API").click()
    expect(page.get_by_text("POST /v1/analyse")).to_be_visible()
    assert all(url.startswith(server.url) for url in page.requested)


def test_a_video_gets_a_timeline_and_a_player(page, server, clip):
    page.goto(server.url)
    page.get_by_label("posture").uncheck()
    page.get_by_label("Frames a second").fill("5")
    choose(page, clip.read_bytes(), "clip.mp4")
    expect(page.get_by_text("15 frames analysed")).to_be_visible()
    expect(page.locator("video")).to_be_visible()
    page.get_by_label("Time", exact=True).fill("10")
    expect(page.locator("video")).to_have_js_property("currentTime", 2.001)


def test_problems_are_shown(page, server):
    page.goto(server.url)
    choose(page, b"hello")
    expect(page.locator(".failures")).to_contain_text("no photo or video")
    choose(page, bytes(2_100_000))
    expect(page.get_by_role("status")).to_contain_text("over the limit of 2 MB")


def test_the_page_asks_for_the_token(page, locked_server, photo):
    page.goto(locked_server.url)
    choose(page, photo)
    expect(page.get_by_role("status")).to_contain_text("token is missing or wrong")
    page.get_by_label("Token").fill("sesame")
    page.get_by_role("button", name="Analyse again").click()
    expect(page.locator("summary")).to_contain_text("happy")
