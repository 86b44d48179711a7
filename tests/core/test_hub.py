"""Downloads from a stand-in hub on loopback."""

import hashlib
import http.server
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save

from emocore.errors import ModelError
from emocore.models.downloads import part_header
from emocore.models.registry import ModelEntry, Registry
from emocore.models.store import ModelStore

TENSORS = {name: np.arange(5000, dtype="f4") + at for at, name in enumerate(["a.x", "b.x", "b.y", "c.x"])}
WHOLE = save(TENSORS)
HEADER, START, SIZE = part_header(WHOLE[8 : 8 + int.from_bytes(WHOLE[:8], "little")], "b.")
PART = HEADER + WHOLE[START : START + SIZE]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    state = SimpleNamespace(requests=[], sent=0, has_ranges=True, content=WHOLE)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.requests.append((self.path, {key.lower(): value for key, value in self.headers.items()}))
            body, span = state.content, state.has_ranges and self.headers["Range"]
            self.send_response(206 if span else 200)
            if span:
                first, last = map(int, span.removeprefix("bytes=").split("-"))
                self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
                body = body[first : last + 1]
            for header in {"Content-Length": len(body), "ETag": '"e"', "X-Repo-Commit": "c" * 40}.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            body = self.do_HEAD()
            state.sent += len(body)
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        monkeypatch.setenv("HF_TOKEN", "made-up")
        yield state
        server.shutdown()


def store_at(root):
    entry = ModelEntry(
        source={"hub": "maker/toy", "revision": "c" * 40},
        files={"model.safetensors": hashlib.sha256(WHOLE).hexdigest()},
        part={"prefix": "b.", "sha256": hashlib.sha256(PART).hexdigest()},
        commercial_use=True,
        **dict.fromkeys(["summary", "licence", "training_data", "preprocessing"], "none"),
    )
    return ModelStore(root, known=Registry(models={"toy": entry}, presets={}))


def test_a_run_fetches_only_its_part_and_once(hub, tmp_path):
    for _ in range(2):
        arrays = load_file(store_at(tmp_path).file("toy", part=True))
    assert {name: one.tolist() for name, one in arrays.items()} == {n: TENSORS[n].tolist() for n in ("b.x", "b.y")}
    assert hub.sent < 0.55 * len(WHOLE) and store_at(tmp_path).has("toy")
    assert store_at(tmp_path).file("toy").read_bytes() == WHOLE


def test_a_whole_file_that_is_at_hand_serves_for_its_part(hub, tmp_path):
    whole = store_at(tmp_path).file("toy")
    assert (store_at(tmp_path).file("toy", part=True), hub.sent) == (whole, len(WHOLE))


@pytest.mark.parametrize("part", [False, True])
def test_a_timeout_of_decades_works_and_is_left_as_it_was(hub, tmp_path, monkeypatch, part):
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        monkeypatch.setattr(constants, name, 10**9)
    assert store_at(tmp_path).file("toy", part=part).read_bytes() == (PART if part else WHOLE)
    assert constants.HF_HUB_ETAG_TIMEOUT == constants.HF_HUB_DOWNLOAD_TIMEOUT == 10**9


def test_a_mirror_without_ranges_gives_the_whole_file(hub, tmp_path):
    hub.has_ranges = False
    assert store_at(tmp_path).file("toy", part=True).read_bytes() == WHOLE


def test_a_part_that_was_cut_off_is_continued(hub, tmp_path, monkeypatch):
    def cut_off(url, file, **_):
        file.write(WHOLE[START : START + SIZE - 100])
        raise OSError("the line fell")

    with monkeypatch.context() as patched, pytest.raises(ModelError, match="the line fell"):
        patched.setattr("huggingface_hub.file_download.http_get", cut_off)
        store_at(tmp_path).file("toy", part=True)
    assert store_at(tmp_path).file("toy", part=True).read_bytes() == PART and hub.sent < 2000


def test_a_part_with_other_values_is_dropped(hub, tmp_path):
    hub.content = save({name: -values for name, values in TENSORS.items()})
    with pytest.raises(ModelError, match="wrong checksum"):
        store_at(tmp_path).file("toy", part=True)
    assert not store_at(tmp_path).has("toy")


@pytest.mark.parametrize("part", [False, True])
def test_the_hub_gets_no_token_and_no_report(hub, tmp_path, part):
    store_at(tmp_path).file("toy", part=part)
    assert {path for path, _ in hub.requests} == {f"/maker/toy/resolve/{'c' * 40}/model.safetensors"}
    assert not any("authorization" in sent or "torch" in sent["user-agent"] for _, sent in hub.requests)
    assert not constants.HF_HUB_DISABLE_TELEMETRY  # the host program's choice is put back


def test_a_token_is_sent_on_request(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("EMOCORE_HUB_TOKEN", "for-the-mirror")
    store_at(tmp_path).file("toy", part=True)
    assert {sent["authorization"] for _, sent in hub.requests} == {"Bearer for-the-mirror"}
