"""The `group` explainer, its network's file, and refitting."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import skimage.data
from click.testing import CliRunner
from PIL import Image
from safetensors.numpy import save_file

from emocore import Pipeline, Result
from emocore.errors import InputError, ModelError, UsageError
from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import Absent, Analysis, Batch, Evidence, Face, Figure, Modality, Resources, Row
from emocore.scores import softmax
from emocore_plugins.group.command import cli
from emocore_plugins.group.explainer import GroupExplainer, GroupOptions
from emocore_plugins.group.folders import fit_folders
from emocore_plugins.group.model import GroupModel
from emocore_plugins.group.recipe import tag_name, written_tags

MODEL = GroupModel.load()
SMILE, FROWN = {"happy": 0.9, "neutral": 0.1}, {"angry": 0.5, "sad": 0.4, "neutral": 0.1}


class Reader(Modality):
    def predict(self, batch):
        raise NotImplementedError


def scene_of(*tags):
    """An embedding that lies among these tags."""
    return MODEL.tagger.vectors[[MODEL.tagger.tags.index(tag) for tag in tags]].mean(0)


GRIM = scene_of("war", "rubble", "explosion", "burning building")


def group_of(faces, embedding=None, labels=EMOTIONS, **options):
    """Each face is its scores, or None where unread; the first is three times the size of the others."""
    reader = Reader(None, None)
    reader.labels = labels
    boxes = [np.array([0, 0, side, side]) for side in [30, *[10] * len(faces)][: len(faces)]]
    batch = Batch([None], [Row(None, 0, Figure(1, box, Face(box, 1))) for box in boxes])
    batch.cues.update({} if embedding is None else {"scene_embedding": [embedding]})
    readings = [
        {"face": Evidence(np.array([face.get(one, 0) for one in labels])) if face else Absent("hidden")}
        for face in faces
    ]
    result = Result(source="", frame=0, time_s=None, width=1, height=1, people=[])
    explainer = GroupExplainer(GroupOptions(**options), Resources())
    explainer.explain(Analysis(batch, readings, [], [result], {"face": reader}, None, labels), explainer.new_memory())
    return result.group


def values(scores):
    return np.array([scores[label] for label in GROUP_LABELS])


def test_faces_are_averaged_plainly_or_by_size():
    plain, sized = (group_of([SMILE, FROWN, FROWN, None], weighting=one) for one in ("plain", "size"))
    assert (plain.label, plain.method, plain.faces) == ("negative", "faces", 3)
    assert values(plain.scores) == pytest.approx([0.3, 0.1, 0.6])
    assert (sized.label, values(sized.scores)) == ("positive", pytest.approx([0.54, 0.1, 0.36]))


def test_each_method_uses_its_own_evidence():
    groups = {one: group_of([{"neutral": 1}], GRIM, method=one) for one in ("faces", "network", "average", "joined")}
    assert [group.method for group in groups.values()] == list(groups)
    faces, network, average, joined = (values(group.scores) for group in groups.values())
    assert (faces.argmax(), network.argmax()) == (1, 2)
    assert average == pytest.approx((faces + network) / 2, abs=1e-4)
    assert joined == pytest.approx(softmax(np.log(network * MODEL.tables.confusion[1])), abs=1e-3)


@pytest.mark.parametrize("method", ["average", "joined"])
@pytest.mark.parametrize("smile", [0.65, 0.9, 1])
def test_clear_smiles_in_a_grim_setting_are_not_negative(method, smile):
    group = group_of([{"happy": smile, "neutral": 1 - smile}] * 2, GRIM, method=method)
    assert group.scene_scores["negative"] > 2 / 3
    assert group.label == "positive"


@pytest.mark.parametrize("method", ["average", "joined"])
def test_faint_smiles_in_a_grim_setting_are_not_negative(method):
    assert group_of([{"happy": 0.4, "neutral": 0.6}], GRIM, method=method).label == "neutral"


def test_missing_evidence():
    assert group_of([], GRIM) is None
    assert (group_of([None], GRIM).label, group_of([None], GRIM).method) == ("negative", "network")
    unread = group_of([None])
    assert (unread.label, unread.scores, unread.absent) == (None, None, "no face could be read")
    assert group_of([SMILE], method="network").absent == "the scene was not read"
    assert group_of([{"surprise": 1}]).label is None


def test_own_labels_count_only_once_their_moods_are_known():
    faces, labels = [{"Calm": 0.2, "Lively": 0.8}], ("Calm", "Lively")
    assert "group.moods" in group_of(faces, labels=labels).absent
    assert group_of(faces, labels=labels, moods={"calm": "neutral", "lively": "positive"}).label == "positive"


def test_contributions_add_up_to_the_networks_answer():
    group, every = group_of([None], GRIM, tags=3), MODEL.contributions(GRIM)
    total = sum(values(pulls) for _, pulls in every.values())
    assert softmax(np.log(MODEL.tables.prior) + total) == pytest.approx(values(group.scores), abs=1e-3)
    assert list(group.tags.items()) == [(tag, pulls) for tag, (seen, pulls) in every.items() if seen][:3]


def test_pgmpy_gives_the_same_record():
    assert group_of([FROWN], GRIM, method="joined", inference="pgmpy") == group_of([FROWN], GRIM, method="joined")


def test_the_stored_tags_are_the_written_ones():
    assert MODEL.tagger.tags == tuple(map(tag_name, written_tags()))


def test_faces_alone_load_neither_the_scene_model_nor_pgmpy(astronaut, tmp_path):
    Image.fromarray(astronaut).save(tmp_path / "photo.png")
    script = (
        "import sys, emocore; pipeline = emocore.Pipeline(['face'], explainers=['group'], device='cpu');"
        "group = pipeline(sys.argv[1]).group;"
        "print(group.label, group.method, 'siglip' in pipeline.resources.digests, {'pgmpy', 'pandas'} & {*sys.modules})"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "photo.png"], text=True)
    assert printed == "positive faces False set()\n"


def test_a_bad_network_file_is_named(tmp_path):
    path = tmp_path / "network"
    with pytest.raises(ModelError, match="cannot be read"):
        GroupModel.load(path)
    for write, message in [
        (lambda: path.write_text("no"), "not a group network"),
        (lambda: save_file({"other": np.zeros(1)}, path), "not a group network"),
        (lambda: replace(MODEL, tables=replace(MODEL.tables, prior=np.array([1.0, 0, 0]))).save(path), "impossible"),
        (lambda: replace(MODEL, tagger=replace(MODEL.tagger, embedder="0")).save(path), "another scene model"),
        (lambda: save_file({}, path, {"emocore-group-network": json.dumps({"version": 2})}), "newer emocore"),
    ]:
        write()
        with pytest.raises(ModelError, match=message):
            GroupModel.load(path)


def test_refitting_follows_the_folders(astronaut, tmp_path):
    """The folders call a smiling astronaut negative, which the built-in network never would."""
    sorted_photos = {"Positive": skimage.data.rocket(), "neutral": skimage.data.coffee(), "NEGATIVE": astronaut}
    for label, photo in sorted_photos.items():
        (tmp_path / "photos" / label).mkdir(parents=True)
        for number, view in enumerate([photo[::2, ::2], photo[40::2, :60:-2], photo[:-90:2, 50::2]]):
            Image.fromarray(view).save(tmp_path / "photos" / label / f"{number}.jpg")
    arguments = ["fit", str(tmp_path / "photos"), "-o", str(tmp_path / "own.safetensors"), "--device", "cpu"]
    assert "9 photos, 3 of them" in CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout
    assert "--overwrite" in str(CliRunner().invoke(cli, arguments).exception)
    options = {"group": {"network": tmp_path / "own.safetensors", "method": "joined"}}
    with Pipeline(["face"], explainers=["scene", "group"], options=options, device="cpu") as pipeline:
        assert pipeline(astronaut).group.label == "negative"


def test_the_command_is_also_a_module(emocore):
    as_module = subprocess.check_output([sys.executable, "-m", "emocore_plugins.group", "fit", "--help"], text=True)
    assert "Usage: emocore group fit" in as_module
    assert as_module == emocore("group", "fit", "--help").stdout


def test_folders_that_cannot_be_fitted_are_refused(tmp_path):
    def add_torn_photos(label, count):
        (tmp_path / label).mkdir(exist_ok=True)
        for number in range(count):
            (tmp_path / label / f"torn{number}.jpg").write_text("no")

    add_torn_photos("positive", 0)
    with pytest.raises(UsageError, match="no folders with photos"):
        fit_folders(tmp_path)
    add_torn_photos("positive", 3)
    add_torn_photos("neutral", 0)
    with pytest.raises(UsageError, match=r"It has: positive\."):
        fit_folders(tmp_path)
    add_torn_photos("neutral", 3)
    add_torn_photos("negative", 2)
    with pytest.raises(UsageError, match="negative has 2"):
        fit_folders(tmp_path)
    add_torn_photos("negative", 3)
    with pytest.raises(InputError, match=r"(?s)negative/torn0\.jpg.*positive/torn2\.jpg"):
        fit_folders(tmp_path)
