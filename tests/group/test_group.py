"""The `group` explainer, its network's file, and refitting."""

import json
import subprocess
import sys
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import skimage.data
from click.testing import CliRunner
from PIL import Image
from safetensors.numpy import save_file

from emocore import Person, Pipeline, Result
from emocore.errors import InputError, ModelError, UsageError
from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import Absent, Analysis, Batch, Evidence, Face, Figure, Modality, Resources, Row
from emocore.results.record import ModalityResult
from emocore.scores import softmax
from emocore_plugins.group.command import cli
from emocore_plugins.group.explainer import GroupExplainer, GroupOptions, Method, vote_of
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
    vectors = MODEL.tagger.vectors
    among = vectors[[MODEL.tagger.tags.index(tag) for tag in tags]].mean(0)
    return 0.1 * vectors.mean(0) + 0.8 * (among - vectors.mean(0))  # a picture has little of what all texts share


GRIM = scene_of("war", "rubble", "explosion", "burning building")
FESTIVE = scene_of("birthday party", "balloons", "happy family", "laughter")


def group_of(faces, embedding=None, labels=EMOTIONS, fused=None, living=None, **options):
    """Each face is its scores, or None where unread; the first is three times the size of the others."""
    reader = Reader(None, None)
    reader.labels = labels
    boxes = [np.array([0, 0, side, side]) for side in [300, *[100] * len(faces)][: len(faces)]]
    batch = Batch([None], [Row(None, 0, Figure(1, box, Face(box, 1))) for box in boxes])
    batch.cues.update({} if embedding is None else {"scene_embedding": [embedding]})
    batch.cues.update({"living": living} if living else {})
    readings = [
        {"face": Evidence(np.array([face.get(one, 0) for one in labels])) if face else Absent("hidden")}
        for face in faces
    ]
    tops = [face and max(face, key=face.get) for face in faces]
    people = [
        Person(id=1, box=(0, 0, 1, 1), emotion=fused or top, modalities={"face": ModalityResult(emotion=top)})
        for top in tops
    ]
    result = Result(source="", frame=0, time_s=None, width=1, height=1, people=people)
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
    groups = {one: group_of([{"neutral": 1}] * 2, GRIM, method=one) for one in get_args(Method)}
    assert [group.method for group in groups.values()] == list(groups)
    faces, network, average, joined = (values(group.scores) for group in groups.values())
    assert (faces.argmax(), network.argmax()) == (1, 2)
    assert average == pytest.approx((faces + network) / 2, abs=1e-4)
    assert joined == pytest.approx(softmax(np.log(network * MODEL.tables.confusion[1] ** 0.8)), abs=1e-3)


@pytest.mark.parametrize("method", ["average", "joined"])
@pytest.mark.parametrize("smile", [0.65, 0.9, 1])
def test_clear_smiles_in_a_grim_setting_are_not_negative(method, smile):
    group = group_of([{"happy": smile, "neutral": 1 - smile}] * 2, GRIM, method=method)
    assert group.scene_scores["negative"] > 2 / 3
    assert values(group.scores).argmax() == 0
    assert group.label == "positive" or smile < 0.9


@pytest.mark.parametrize("method", ["average", "joined"])
def test_faint_smiles_in_a_grim_setting_are_not_negative(method):
    assert group_of([{"happy": 0.4, "neutral": 0.6}] * 2, GRIM, method=method).label != "negative"


def test_a_face_fades_from_the_vote_as_it_gets_too_small_to_read():
    large = [0, 1, 0, 100]
    assert vote_of(np.array([large])) == pytest.approx([0, 2 / 3, 0])
    assert vote_of(np.array([large, [1, 0, 0, 17]])) == pytest.approx([0, 2 / 3, 0], abs=0.03)
    assert vote_of(np.array([large, [1, 0, 0, 40]])) == pytest.approx([0.4, 0.4, 0])
    assert vote_of(np.zeros((0, 4))).tolist() == [0, 0, 0]


def test_frowns_at_a_party_are_not_positive():
    group = group_of([FROWN] * 2, FESTIVE)
    assert group.method == "joined"
    assert group.scores["negative"] > group.scores["positive"]
    assert group.scene_scores["positive"] > 2 / 3


@pytest.mark.parametrize("scene", [GRIM, FESTIVE])
def test_scores_follow_the_faces_without_a_jump(scene):
    smiles = np.linspace(0, 1, 201)
    scores = [values(group_of([{"happy": one, "neutral": 1 - one}] * 2, scene).scores) for one in smiles]
    assert np.abs(np.diff(scores, axis=0)).max() < 0.06


@pytest.mark.parametrize("scene", [GRIM, FESTIVE, None])
@pytest.mark.parametrize(
    ("face", "fused", "mood"),
    [
        ({"neutral": 0.7, "sad": 0.3}, None, "neutral"),
        ({"happy": 0.55, "neutral": 0.45}, None, "positive"),
        (FROWN, None, "negative"),
        ({"neutral": 0.4, "sad": 0.3, "angry": 0.3}, None, None),  # the sum of the rest outweighs the face's answer
        ({"neutral": 0.6, "sad": 0.4}, "sad", None),  # the body overturned the face
    ],
)
def test_a_lone_persons_mood_never_contradicts_them(scene, face, fused, mood):
    group = group_of([face], scene, fused=fused)
    assert (group.label, group.method) == (mood, "faces")


def test_a_lone_person_without_a_face_gets_no_mood_against_their_body():
    assert group_of([None], GRIM, fused="happy").label is None
    assert group_of([None], GRIM, fused="fear").label == "negative"


def test_real_photos_keep_their_scores_when_resized_and_get_no_absurd_tags(astronaut):
    pair = Image.fromarray(np.hstack([astronaut, astronaut[:, ::-1]]))
    with Pipeline(["face"], explainers=["scene", "group"], device="cpu") as pipeline:
        whole, *smaller = (pipeline(np.asarray(pair.resize((2 * side, side)))).group for side in (512, 400, 300))
    assert (whole.label, whole.method) == ("positive", "joined")
    for group in smaller:
        assert values(group.scores) == pytest.approx(values(whole.scores), abs=0.05)
        assert values(group.scene_scores) == pytest.approx(values(whole.scene_scores), abs=0.1)
        assert not {"skydiving", "picnic", "winning team"} & set(group.tags)


def test_statues_are_no_part_of_a_group():
    statue = Absent("a statue or a doll")
    assert group_of([None], FESTIVE, living=[statue]) is None
    beside = group_of([SMILE, FROWN], FESTIVE, living=[statue, True])
    assert (beside.label, beside.method, beside.faces) == ("negative", "faces", 1)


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
    assert 1 <= len(group.tags) <= 3
    assert list(group.tags.items()) == [(tag, pulls) for tag, (_, pulls) in every.items() if tag in group.tags]


def test_a_loose_match_counts_but_is_not_named():
    group = group_of([None], GRIM / 2)
    assert group.tags == {}
    assert group.scene_scores["negative"] > group_of([None], FESTIVE / 2).scene_scores["negative"] + 0.1


def test_pgmpy_gives_the_same_record():
    assert group_of([FROWN] * 2, GRIM, inference="pgmpy") == group_of([FROWN] * 2, GRIM)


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
        (lambda: replace(MODEL, tagger=replace(MODEL.tagger, softness=-1)).save(path), "impossible"),
        (lambda: replace(MODEL, tagger=replace(MODEL.tagger, embedder="0")).save(path), "another scene model"),
        (lambda: save_file({}, path, {"emocore-group-network": json.dumps({"version": 3})}), "newer emocore"),
    ]:
        write()
        with pytest.raises(ModelError, match=message):
            GroupModel.load(path)


@pytest.mark.parametrize("read", [GroupModel.load, fit_folders])
def test_a_path_in_nobodys_home_is_refused(read):
    with pytest.raises(UsageError, match="no user's home"):
        read("~no-such-user/group")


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
