import pytest

from emocore import Pipeline, read_config
from emocore.cli.options import settings_from
from emocore.errors import UsageError
from emocore.models.registry import registry

CLEAN = "modalities: [face]\nfps: 5\noptions:\n  face:\n    threshold: 0.6\n    least_size: 30\n"


def doubling(form):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{at + 1}: &a{at + 1} {form.format(at)}\n" for at in range(40))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("  ", "\t").encode(),
        CLEAN.replace("[face]", "face").encode(),
        f"# réglages\n{CLEAN}".encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_settings(tmp_path, saved):
    (tmp_path / "a.yaml").write_bytes(saved)
    options = {"face": {"threshold": 0.6, "least_size": 30}}
    assert read_config(tmp_path / "a.yaml") == {"modalities": ["face"], "fps": 5, "options": options}


@pytest.mark.parametrize("name", ["2026-12-01", "2026-13-01"])
def test_a_folder_may_be_named_like_a_date(tmp_path, name):
    (tmp_path / "a.yaml").write_text(f"model: {name}")
    assert read_config(tmp_path / "a.yaml") == {"model": tmp_path / name}


def test_a_few_aliases_are_welcome(tmp_path):
    (tmp_path / "a.yaml").write_text("options:\n  face: &both {threshold: 0.6}\n  pose: {<<: *both, size: 2}")
    options = {"face": {"threshold": 0.6}, "pose": {"threshold": 0.6, "size": 2}}
    assert read_config(tmp_path / "a.yaml") == {"options": options}


def test_the_command_line_wins_key_by_key(tmp_path):
    (tmp_path / "a.yaml").write_text(CLEAN + "models_dir: models\n")
    settings = settings_from({"config": tmp_path / "a.yaml", "fps": 2.0, "assignments": ["face.threshold=0.9"]})
    assert settings["fps"] == 2
    assert settings["options"] == {"face": {"threshold": 0.9, "least_size": 30}}
    assert settings["models_dir"] == tmp_path / "models"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modalites: [face]", "Did you mean 'modalities'"),
        ("fps: 1\nfps: 2", "line 2: 'fps' is set twice"),
        ("fps: fast", "fps: Input should be a valid number"),
        ("modalities: [face\nfps: 1", "line 2"),
        ("- face", "key: value"),
        ("models_dir: ~no-such-user", "models_dir: ~no-such-user is no user's home"),
        ('model: "C:\\01"', "model: a path cannot hold"),
        ('model: "C:\\UFFFFFFFF"', "is not YAML"),
        ("fps: 1\nthreads: 0x_", "line 2: this is no valid int"),
        ("face_crops: !!bool perhaps", "no valid bool"),
        ("options: !!map face", "no valid map"),
        ("options: &a {face: *a}", "32 levels"),
        ("[a]: 1", "unhashable"),
        pytest.param("modalities: " + "[" * 40 + "]" * 40, "32 levels", id="deep"),
        pytest.param("modalities:\n" + "- " * 2000 + "a", "32 levels", id="deeper than the stack"),
        pytest.param(doubling("[*a{0}, *a{0}]"), "10,000 values", id="aliases"),
        pytest.param(doubling("{{<<: [*a{0}, *a{0}]}}"), "10,000 values", id="merges"),
        pytest.param("# notes\n" * 20_000, "100,000 characters", id="long"),
    ],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_config(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"options": {"face": {"treshold": 0.5}}}, "Did you mean 'face.threshold'"),
        ({"options": {"face": {"threshold": 3}}}, "face.threshold: Input should be less than or equal to 1"),
        ({"options": {"pose": {"threshold": 3}}}, "pose.threshold"),
        ({"options": {"fase": {}}}, "Did you mean 'face'"),
        ({"modalities": "face,postur"}, "Did you mean 'posture'"),
        ({"model": "~no-such-user"}, "model: ~no-such-user is no user's home"),
        ({"preset": "quick"}, "no preset called 'quick'"),
        ({"device": "gpu"}, "no device 'gpu'"),
    ],
)
def test_a_wrong_setting_points_at_its_key(settings, message):
    with pytest.raises(UsageError, match=message):
        Pipeline(**{"modalities": ["face"]} | settings)


def test_the_permissive_preset_loads_no_research_only_model(astronaut):
    with Pipeline(preset="permissive") as pipeline:
        assert pipeline(astronaut).group.label == "positive"
        assert all(registry().model(name).commercial_use for name in pipeline.resources.digests)


def test_a_components_options_are_listed(emocore):
    assert "face.least_size" in emocore("plugins", "face").stdout
