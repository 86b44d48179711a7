import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest

from emocore.server.gate import is_loopback


def post(server, content, name="a.jpg", headers=None, data=None, **choices):
    sent = {"files": {"file": (name, content)}, "params": {"modalities": "face"} | choices, "data": data}
    return httpx2.post(f"{server.url}/v1/analyse", headers=headers, timeout=120, trust_env=False, **sent)


def get(server, path, **headers):
    return httpx2.get(server.url + path, headers=headers, timeout=120, trust_env=False)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def begin_upload(port, length=1000):
    """A connection whose upload has been admitted or refused, and has not been sent."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.sendall(
        f"POST /v1/analyse HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\nExpect: 100-continue\r\n"
        "Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode()
    )
    return connection, int(connection.recv(4096).split()[1])


@pytest.fixture(autouse=True)
def no_upload_is_kept(server):
    yield
    eventually(lambda: not list(server.folder.glob("emocore-upload-*")))


def test_records_are_those_of_the_command_line(server, photo, clip, emocore):
    (clip.parent / "a.jpg").write_bytes(photo)
    options = ("--modalities", "face", "--explainers", "explanation", "--fps", "5")
    first, *frames = emocore("run", "a.jpg", "clip.mp4", *options, cwd=clip.parent).records()
    assert post(server, photo).json() == first
    answer = post(server, clip.read_bytes(), "clip.mp4", fps=5)
    assert (answer.headers["content-type"], answer.headers["transfer-encoding"]) == ("application/x-ndjson", "chunked")
    assert [json.loads(line) for line in answer.iter_lines()] == frames
    assert len(frames) == 15


def test_concurrent_answers_equal_the_serial_one_or_are_503(server, clip):
    content = clip.read_bytes()
    serial = post(server, content, fps=4).text
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda _: post(server, content, fps=4), range(8)))
    assert all(answer.status_code == 503 or answer.text == serial for answer in answers)
    assert sum(answer.status_code == 200 for answer in answers) >= 2


def test_bad_files_give_failure_records(server, photo, clip):
    for content, cause in [(b"", "empty"), (b"hello", "no photo or video"), (photo[:5000], "damaged")]:
        answer = post(server, content)
        assert (answer.status_code, answer.json()["source"]) == (400, "a.jpg")
        assert cause in answer.json()["error"]
        assert str(server.folder) not in answer.text
    *good, last = map(json.loads, post(server, clip.read_bytes()[:-6000], fps=2).iter_lines())
    assert good[0]["people"]
    assert "breaks off" in last["error"]


def test_wrong_choices_are_named(server, photo):
    assert "Did you mean 'face'" in post(server, photo, modalities="fcae").json()["detail"]
    assert "Choices: face, posture" in post(server, photo, modalities="gait").json()["detail"]
    for wrong in ({"fps": 0}, {"fps": "nan"}, {"modalities": ","}, {"path": "a.jpg"}, {"data": {"fps": "2"}}):
        assert post(server, photo, **wrong).status_code == 422, wrong


def test_repeats_are_all_used_or_refused(server, photo):
    assert list(post(server, photo, modalities=["face", "posture"]).json()["people"][0]["modalities"]) == [
        "face",
        "posture",
    ]
    assert "`fps` is given more than once" in post(server, photo, fps=[1, 2]).json()["detail"]
    two = httpx2.post(f"{server.url}/v1/analyse", files=[("file", ("a.jpg", photo))] * 2, trust_env=False)
    assert (two.status_code, two.json()) == (
        422,
        {"detail": "The request holds 2 files. Send each in a request of its own."},
    )


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        (
            {"files": {"image": ("a.jpg", b"x")}},
            "There is no field `image`. Send one photo or video as the field `file`",
        ),
        ({"content": b"x"}, "No file was sent. Send one"),
        ({"json": {"file": "a.jpg"}}, "No file was sent. Send one"),
        ({"data": {"file": "a.jpg"}}, "No file was sent. Send one"),
        ({"files": {"file": b"x"}, "data": {"fps": "2"}}, "`fps` belongs in the URL's query."),
        ({"files": {"file": b"x"}, "params": {"modality": "face"}}, "Did you mean 'modalities'?"),
        ({"files": {"file": b"x"}, "params": {"fps": "0"}}, "`fps` is wrong: it should be greater than 0."),
    ],
)
def test_a_wrong_request_is_told_in_plain_words(server, sent, words):
    answer = httpx2.post(f"{server.url}/v1/analyse", trust_env=False, **sent)
    assert (answer.status_code, list(answer.json())) == (422, ["detail"])
    assert words in answer.json()["detail"]
    assert "UploadFile" not in answer.text


def test_a_name_is_never_a_path(server, photo, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo)
    as_text = httpx2.post(f"{server.url}/v1/analyse", data={"file": str(tmp_path / "a.jpg")}, trust_env=False)
    assert as_text.status_code == 422
    assert post(server, b"other", name=str(tmp_path / "a.jpg")).status_code == 400
    assert (tmp_path / "a.jpg").read_bytes() == photo


def test_large_uploads_get_413_however_they_are_sent(server):
    assert post(server, bytes(2_000_000)).status_code == 400
    for size in (2_000_001, 20_000_000):
        assert "limit of 2 MB" in post(server, bytes(size)).json()["detail"]
    opening = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=x"}
    chunks = iter([opening, *[bytes(500_000)] * 8])
    assert httpx2.post(f"{server.url}/v1/analyse", content=chunks, headers=headers, trust_env=False).status_code == 413
    connection, status = begin_upload(server.port, 10**12)
    connection.close()
    assert status == 413


def test_a_full_queue_gets_503_and_frees_up_again(server, photo):
    with ExitStack() as waiting:
        for _ in range(3):
            connection, status = begin_upload(server.port)
            waiting.enter_context(connection)
            assert status == 100
        refused = post(server, photo)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert get(server, "/health").status_code == 200
    eventually(lambda: post(server, photo).status_code == 200)


def test_a_client_that_leaves_midway_leaves_nothing_behind(server, clip):
    files = {"file": ("clip.mp4", clip.read_bytes())}
    with httpx2.stream(
        "POST", f"{server.url}/v1/analyse?modalities=face", files=files, timeout=120, trust_env=False
    ) as answer:
        assert json.loads(next(answer.iter_lines()))["frame"] == 0


def test_a_server_that_is_stopped_midway_leaves_nothing_behind(own_server, tmp_path, write_video, astronaut):
    long = write_video(tmp_path / "long.mp4", [astronaut[60:188, 160:288]] * 4000)
    request = {"files": {"file": ("long.mp4", long.read_bytes())}, "timeout": 120, "trust_env": False}
    with httpx2.stream("POST", f"{own_server.url}/v1/analyse", **request):
        assert list(own_server.folder.glob("emocore-upload-*"))
        own_server.process.terminate()
        own_server.process.wait(120)
    assert not list(own_server.folder.glob("emocore-upload-*"))


def test_other_pages_and_host_names_are_refused(server, photo):
    assert post(server, photo, headers={"origin": server.url}).status_code == 200
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert post(server, photo, headers={"origin": origin}).status_code == 403
    hosts = {"localhost:80": 200, "[::1]:80": 200, "other.example": 403, "127.0.0.1.other.example": 403}
    assert {host: get(server, "/", host=host).status_code for host in hosts} == hosts


def test_a_token_is_needed_once_set(locked_server, photo):
    statuses = {"": 401, "Bearer sesam": 401, "Basic sesame": 401, "Bearer sesame": 200}
    assert {one: post(locked_server, photo, headers={"authorization": one}).status_code for one in statuses} == statuses


def test_only_loopback_is_served_without_a_token(emocore):
    assert all(map(is_loopback, ("127.0.0.1", "::1", "localhost")))
    assert not any(map(is_loopback, ("", "0.0.0.0", "::", "0", "localhost.example")))
    refused = emocore("serve", "--host", "0.0.0.0", "--port", "0", timeout=120)
    assert refused.returncode == 2
    assert "needs a token" in refused.stderr


def test_a_port_in_use_is_named(server, emocore):
    refused = emocore("serve", "--port", server.port, timeout=120)
    assert refused.returncode == 2
    assert "Try another --port" in refused.stderr


def test_the_description_covers_the_upload_and_the_record(server):
    api = get(server, "/openapi.json").json()
    operation = api["paths"]["/v1/analyse"]["post"]
    assert list(operation["requestBody"]["content"]) == ["multipart/form-data"]
    assert {"200", "413", "503"} <= operation["responses"].keys()
    assert {"schema", "people"} <= api["components"]["schemas"]["Result"]["properties"].keys()
