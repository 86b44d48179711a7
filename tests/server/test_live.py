"""The streaming endpoint, and the page that feeds it from a camera."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from emocore import read_records
from tests.browser import downloaded, fits_a_phone
from tests.server.stand_in import Glow, serving
from tests.server.test_api import eventually, post


def stream(server, query="", **options):
    return connect(f"ws://127.0.0.1:{server.port}/v1/live?{query}", proxy=None, open_timeout=60, **options)


def grey(level, side=64):
    Image.new("RGB", (side, side), (level,) * 3).save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()


def answer(live, *messages):
    for message in messages:
        live.send(message)
    return json.loads(live.recv(60))


def status_of(server, query="", **options):
    try:
        with stream(server, query, **options):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def test_each_connection_is_a_session_with_the_librarys_answers(server, photo, face_pipeline):
    sessions = [face_pipeline.session() for _ in range(2)]
    with stream(server, "modalities=face") as one, stream(server, "modalities=face&source=door") as other:
        for live, session, time_s in ((one, sessions[0], 5.0), (other, sessions[1], 1.0), (one, sessions[0], 5.1)):
            record = answer(live, json.dumps({"time_s": time_s}), photo)
            expected = session.push(Image.open(io.BytesIO(photo)), time_s)
            assert (record["frame"], record["time_s"], record["dropped"]) == (expected.frame, time_s, 0)
            assert record["source"] == ("live" if live is one else "door")
            assert record["people"][0]["scores"] == pytest.approx(expected.people[0].scores, abs=1e-3)


def test_only_the_newest_waiting_frame_is_analysed(glow_server):
    Glow.hold_at(0)
    with stream(glow_server) as live:
        live.send(grey(0))
        assert Glow.is_holding.wait(60)
        for level in range(1, 6):
            live.send(grey(level))
        assert live.ping().wait(60)  # so the server has read them
        Glow.release()
        first, second = answer(live), answer(live)
    assert (first["frame"], first["time_s"], second["frame"], second["dropped"]) == (0, 0, 5, 4)
    assert second["people"][0]["modalities"]["glow"]["values"] == {"light": 5}


def test_a_bad_frame_gets_an_error_and_the_session_goes_on(glow_pipeline, photo):
    with serving(glow_pipeline, megapixels=0.3) as server, stream(server) as live:
        assert answer(live, '{"time_s": 9}', grey(1))["people"]
        assert "frame 1: it is no JPEG" in answer(live, b"hello")["error"]
        assert "over the limit of 0.3 megapixels" in answer(live, grey(1, 600))["error"]
        assert "damaged" in answer(live, '{"time_s": 9}', photo[:5000])["error"]
        assert "does not follow" in answer(live, '{"time_s": 8}', grey(1))["error"]
        assert answer(live, '{"time_s": 10}', grey(1))["frame"] == 5


@pytest.mark.parametrize(
    ("limits", "messages", "code", "words"),
    [
        ({"patience_s": 0.2}, [], 1008, "No frame came for 0.2 s"),
        ({}, ["hello"], 1008, "binary message"),
        ({}, ['{"time_s": NaN}'], 1008, "binary message"),
        ({"upload_mb": 0.001}, [bytes(1001)], 1009, None),
    ],
)
def test_a_breach_ends_the_connection(glow_pipeline, limits, messages, code, words):
    with serving(glow_pipeline, **limits) as server, stream(server) as live:
        assert not words or words in answer(live, *messages)["detail"]
        with pytest.raises(ConnectionClosed) as closed:
            answer(live, *([] if words else messages))
    assert closed.value.rcvd.code == code


def test_the_origin_check_and_the_choices_hold(glow_server, caplog):
    origins = {glow_server.url: 101, "https://other.example": 403, "null": 403}
    assert {origin: status_of(glow_server, origin=origin) for origin in origins} == origins
    assert [status_of(glow_server, query) for query in ("modalities=gait", "fps=0", "token=x")] == [422] * 3
    assert not [line for line in caplog.records if line.levelname == "ERROR"]


def test_the_token_comes_in_a_header_or_a_subprotocol(locked_server):
    assert status_of(locked_server) == status_of(locked_server, subprotocols=["emocore", "bearer.c2VzYW0"]) == 401
    assert status_of(locked_server, additional_headers={"Authorization": "Bearer sesame"}) == 101
    with stream(locked_server, subprotocols=["emocore", "bearer.c2VzYW1l"]) as live:
        assert live.subprotocol == "emocore"


def test_a_stream_holds_a_place_in_the_queue_until_it_ends(glow_pipeline, photo):
    with serving(glow_pipeline, queue=0) as server:
        with stream(server):
            assert status_of(server) == post(server, photo, modalities="glow").status_code == 503
        eventually(lambda: status_of(server) == 101)


def start(page):
    page.get_by_role("button", name="Start the camera").click()


def test_the_camera_is_drawn_as_it_goes_and_its_records_are_kept(page, glow_server):
    page.goto(f"{glow_server.url}/live")
    start(page)
    expect(page.locator(".tag")).to_have_text("1 happy")
    expect(page.locator(".person .bars").first).to_contain_text("happy")
    expect(page.get_by_role("img", name="glow light of Person 1")).to_be_attached()
    band = page.get_by_role("img", name="Timeline of Person 1").locator("path[fill]").nth(3)
    expect(band).not_to_have_attribute("d", band.get_attribute("d"))
    page.locator("summary").first.click(delay=500)  # a slow machine can skip enough frames to start a second track
    expect(page.locator(".person").first).not_to_have_attribute("open", "")
    page.evaluate("window.track = document.querySelector('video').srcObject.getTracks()[0]")
    page.get_by_role("button", name="Stop").click()
    assert page.evaluate("track.readyState") == "ended"
    start(page)
    expect(page.locator("#pace")).to_contain_text("frames a second")
    glow_server.cut()
    expect(page.get_by_role("status")).to_have_text("The connection to the server was lost. The records are kept.")
    records = list(read_records(downloaded(page, "Download the records")))
    assert list(dict.fromkeys(record.source for record in records)) == ["camera", "camera 2"]
    assert all(record.width == 640 and record.people[0].emotion == "happy" for record in records)
    assert fits_a_phone(page)


def test_the_page_tells_what_stands_in_its_way(page, glow_pipeline):
    with serving(glow_pipeline, token="a+b/c?>>", queue=0) as server:
        page.goto(f"{server.url}/live")
        page.get_by_label("Token").fill("wrong")
        start(page)
        expect(page.get_by_role("status")).to_contain_text("The token is wrong")
        page.get_by_label("Token").fill("a+b/c?>>")
        with stream(server, additional_headers={"Authorization": "Bearer a+b/c?>>"}):
            start(page)
            expect(page.get_by_role("status")).to_contain_text("It is busy")
        start(page)
        expect(page.locator(".tag")).to_have_text(re.compile("happy"))
        page.get_by_role("button", name="Stop").click()
        page.evaluate(
            "() => { navigator.mediaDevices.getUserMedia = () => Promise.reject({ name: 'NotAllowedError' }); }"
        )
        start(page)
        expect(page.get_by_role("status")).to_contain_text("Allow it for this page")
