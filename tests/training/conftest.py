import pytest
from PIL import Image

from tests.training.toys import GREEN, RED, picture


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMOCORE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def save(tmp_path):
    def write(name, image):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
        return path

    return write


@pytest.fixture
def folder(tmp_path, save):
    """Eight red pictures in `warm` and eight green ones in `cool`."""
    for seed in range(16):
        save(f"data/{'cool' if seed % 2 else 'warm'}/{seed}.png", picture(GREEN if seed % 2 else RED, seed=seed))
    return tmp_path / "data"


@pytest.fixture
def manifest(tmp_path):
    def write(*lines, name="labels.csv"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
        return tmp_path / name

    return write
