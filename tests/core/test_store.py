"""The store, against a package index on loopback."""

import hashlib
import http.server
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from emocore.errors import ModelError
from emocore.files import sha256
from emocore.models.registry import ModelEntry, Registry, registry
from emocore.models.store import ModelStore

WEIGHTS = b"weights" * 1000
WHEEL = "toy-1.0-py3-none-any.whl"


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    (tmp_path / "index" / "toy").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "index" / "toy" / WHEEL, "w") as wheel:
        wheel.writestr("toy/net.bin", WEIGHTS)
        wheel.writestr("toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n")
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    served = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            if self.path.endswith(".whl"):
                served.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "index")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
        monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
        yield served
        server.shutdown()


def store_at(root, content=WEIGHTS, wheel="toy==1.0"):
    entry = ModelEntry(
        source={"wheel": wheel, "folder": "toy"},
        files={"net.bin": hashlib.sha256(content).hexdigest()},
        commercial_use=True,
        **dict.fromkeys(["summary", "licence", "training_data", "preprocessing"], "none"),
    )
    return ModelStore(root, known=Registry(models={"toy": entry}, presets={}))


def test_stores_that_start_at_once_fetch_once(tmp_path, downloads):
    with ThreadPoolExecutor(3) as pool:
        files = list(pool.map(lambda _: store_at(tmp_path / "models").file("toy").read_bytes(), range(3)))
    assert files == [WEIGHTS] * 3
    assert len(downloads) == 1


def test_a_wrong_checksum_leaves_nothing(tmp_path, downloads):
    store = store_at(tmp_path / "models", b"other")
    with pytest.raises(ModelError, match="checksum"):
        store.file("toy")
    assert not store.has("toy")


def test_a_failed_fetch_says_how_to_work_offline(tmp_path, downloads):
    with pytest.raises(ModelError, match="emocore models --fetch"):
        store_at(tmp_path / "models", wheel="toy==2.0").file("toy")


def test_an_interrupted_conversion_is_made_again(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store_at(tmp_path).derived("net.onnx", interrupted)
    assert store_at(tmp_path).derived("net.onnx", lambda path: path.write_text("whole")).read_text() == "whole"


@pytest.mark.parametrize("name", [name for name, entry in registry().models.items() if entry.source.bundled])
def test_bundled_weights_are_those_in_the_registry(name):
    entry, folder = registry().model(name), ModelStore().file(name).parent
    assert {file: sha256(folder / file) for file in entry.files} == entry.files
    assert entry.recipe


def test_the_listing_gives_every_licence(emocore):
    listing = " ".join(emocore("models").stdout.split())
    for name, entry in registry().models.items():
        assert f"{name}: " in listing
        assert " ".join(entry.licence.split()[:3]) in listing
