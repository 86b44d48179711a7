"""Each recipe, from made-up data to a model folder whose answers follow that data."""

from functools import cache, partial

import numpy as np
import pytest
import skimage.data

from emocore import Pipeline
from emocore.datasets.cache import Cache
from emocore.labels import GAIT_EMOTIONS
from emocore.models.registry import registry
from emocore.plugin import Frame, Resources
from emocore.training.recipes import RecipeRun, reproduce
from emocore_plugins.anomaly import recipe as anomaly_recipe
from emocore_plugins.gait.recipe import emersk as gait_emersk
from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.group import recipe as group_recipe
from emocore_plugins.perception import recipe as statues_recipe
from emocore_plugins.scene import recipe as scene_recipe
from emocore_plugins.shared.emotic import CachedEmbeddings
from emocore_plugins.shared.siglip_cache import TextEmbedder
from tests.training import made_up

BLANK = np.zeros((64, 64, 3), np.uint8)
NETWORKS = {  # what selects each, and a short schedule
    "peri": ({"modalities": "peri"}, {"epochs": 4, "batch_size": 4, "rate": 2e-3}),
    "mcaer": ({"modalities": "mcaer"}, {"epochs": 4, "batch_size": 16, "rate": 4e-3}),
    "posture-emersk": (
        {"modalities": "posture", "options": {"posture": {"architecture": "emersk"}}},
        {"epochs": 6, "batch_size": 16, "rate": 4e-3},
    ),
}
TWINS = {"body": "context", "concat": "adaptive"}  # one run makes both
TESTED = {
    *NETWORKS,
    *TWINS,
    *TWINS.values(),
    "anomaly",
    "face-emersk",
    "gait",
    "gait-emersk",
    "group-network",
    "pool",
    "posture",
    "scene-vocabulary",
    "statues",
}
# With the command in test_recipes.py, and in tests/face and tests/movements.
TESTED_ELSEWHERE = {"face-group", "face", "face-base", "face-calibration", "face-geometry", "face-siglip"}
TESTED_ELSEWHERE |= {"movements", "movements-speech"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    for write in (made_up.write_fer, made_up.write_emotic, made_up.write_oasis, made_up.write_skeletons):
        write(data)
    made_up.write_people(data)
    made_up.write_emotic_pair(data / "pair")
    with pytest.MonkeyPatch.context() as patch:
        # So that copies are retouched alike, and come from the cache.
        patch.setattr("emocore_plugins.shared.people.crc32", lambda name: 1)
        patch.setattr("emocore_plugins.shared.distinctions._LEAST_PEOPLE", 1)
        yield RecipeRun(data, Cache(tmp_path_factory.mktemp("cache")), Resources())


@pytest.fixture(scope="module")
def pipeline_with(run, tmp_path_factory):
    """Runs a recipe, once, and gives a pipeline in which its weights stand in for the bundled ones."""

    @cache
    def made(name, **design):
        data, folder = run.data / "pair" if name == "peri" else run.data, tmp_path_factory.mktemp(name)
        return reproduce(name, data, folder, design=design, cache=run.cache.folder, device="cpu")

    def pipeline(name, design=None, **settings):
        model = made(TWINS.get(name, name), **design or {})
        # In torch a new network needs no export, which would take long and stay in the user's model folder.
        device = "torch-cpu" if design else "cpu"
        pipeline = Pipeline(**{"explainers": [], **settings}, model=model.folder, device=device)
        stored = model.description.files[model.backbones[name].relative_to(model.folder).as_posix()]
        assert pipeline.resources.digests[name] == stored != run.bundled.store.digest(name)
        return pipeline

    return pipeline


@pytest.fixture(scope="module")
def people_of(run):
    """What a pipeline makes of the angry and of the happy photo. Their embeddings come from the recipes' cache."""
    embeddings, boxes = CachedEmbeddings(run), np.array([made_up.BOX], float)
    cued = [(photo, embeddings.cues(Frame(photo, "photo", boxes=boxes))) for photo in made_up.photos().values()]
    return lambda pipeline: [pipeline(photo, boxes=boxes, cues=cues).people[0] for photo, cues in cued]


@pytest.fixture
def made_up_prompts(monkeypatch):
    """The heads have hundreds of prompts. The scene and the group run the real text model, on a few."""

    def embed(self, prompts):
        return np.array([np.random.default_rng(list(one.encode())).normal(0, 768**-0.5, 768) for one in prompts])

    monkeypatch.setattr(TextEmbedder, "embed", embed)


def assert_learnt(angry, happy):
    assert angry.valence + 2 < happy.valence
    assert angry.categories["Anger"] > angry.categories["Happiness"]
    assert happy.categories["Anger"] < happy.categories["Happiness"]


def test_no_recipe_is_left_out():
    assert {name for name, entry in registry().models.items() if entry.source.bundled} - TESTED_ELSEWHERE == TESTED


@pytest.mark.usefixtures("made_up_prompts")
@pytest.mark.parametrize("name", ["context", "body"])
def test_embedding_heads(pipeline_with, people_of, name):
    angry, happy = people_of(pipeline_with(name, modalities=name, options={"pool": {"fitted": False}}))
    assert_learnt(angry, happy)
    assert angry.scores["angry"] > happy.scores["angry"] and angry.scores["happy"] < happy.scores["happy"]
    assert name == "context" or (angry.emotion, happy.emotion) == ("angry", "happy")


def test_peri(pipeline_with):
    (settings, design), (photo, boxes) = NETWORKS["peri"], made_up.pair()
    assert_learnt(*pipeline_with("peri", design, **settings)(photo, boxes=boxes).people)


@pytest.mark.parametrize("name", ["mcaer", "posture-emersk"])
def test_networks_with_two_last_layers(pipeline_with, name):
    settings, design = NETWORKS[name]
    pipeline = pipeline_with(name, design, **settings)
    angry, happy = (pipeline(photo, boxes=[made_up.BOX]).people[0] for photo in made_up.photos().values())
    assert_learnt(angry, happy)
    assert (angry.emotion, happy.emotion) == ("angry", "happy")


@pytest.mark.usefixtures("made_up_prompts")
@pytest.mark.parametrize("name", ["adaptive", "concat"])
def test_learned_fusions(pipeline_with, people_of, name):
    # It was fitted on what heads like these say, where a folder pairs it with the bundled heads.
    pipeline = pipeline_with(name, fusion=name)
    heads = pipeline_with("context").assembly.modalities
    pipeline.assembly.modalities.update(context=heads["context"], body=heads["body"])
    angry, happy = people_of(pipeline)
    assert_learnt(angry, happy)
    assert (angry.emotion, happy.emotion) == ("angry", "happy")


@pytest.mark.usefixtures("made_up_prompts")
def test_pool_learns_to_believe_the_body_over_a_misleading_face(pipeline_with, people_of):
    pipeline = pipeline_with("pool", modalities="face,body")
    pipeline.assembly.modalities["body"] = pipeline_with("context").assembly.modalities["body"]
    angry, happy = people_of(pipeline)
    assert (angry.modalities["face"].emotion, angry.emotion, happy.emotion) == ("happy", "angry", "happy")


def test_anomaly_just_spares_the_people_that_it_was_set_on(pipeline_with, people_of, monkeypatch):
    faint = {"least_information": 0}  # these photos hold no strong conflict
    monkeypatch.setattr(anomaly_recipe, "AnomalyOptions", partial(anomaly_recipe.AnomalyOptions, **faint))
    monkeypatch.setattr(anomaly_recipe, "_LEAST_THRESHOLD", 0)
    monkeypatch.setattr("emocore_plugins.anomaly.explainer._IN_THE_RUNNING", 1)
    pipeline = pipeline_with("anomaly", explainers=["anomaly"], options={"anomaly": faint})
    highest = max(person.anomaly.score for person in people_of(pipeline))
    assert highest > 0.001 and pipeline.assembly.explainers["anomaly"].threshold == pytest.approx(highest, abs=1e-4)


@pytest.mark.filterwarnings("ignore:One or more sample")  # nobody shows some of the emotions
def test_posture(pipeline_with):
    pipeline = pipeline_with("posture", modalities="posture")
    people = [
        pipeline(BLANK, boxes=[[8, 4, 56, 60]], cues={"pose": [pose]}).people[0] for pose in made_up.postures().values()
    ]
    assert [max(made_up.postures(), key=person.categories.get) for person in people] == list(made_up.postures())
    assert (
        people[1].scores["happy"] > people[2].scores["happy"] and people[1].scores["angry"] < people[2].scores["angry"]
    )
    assert people[0].emotion != "sad"  # no held-out person shows it
    assert people[0].valence + 2 < people[1].valence


def test_gait(pipeline_with, walker):
    pipeline = pipeline_with("gait", modalities="gait")

    def watched(pose_at):
        session, poses = pipeline.session(), [pose_at(step / 10) for step in range(30)]
        results = [session.push(BLANK, one.time_s, boxes=[[8, 4, 56, 60]], cues={"pose": [one]}) for one in poses]
        return results[-1].people[0].modalities["gait"]

    gaits = {label: watched(walker(*walk)) for label, walk in made_up.WALKS.items()}
    assert [gait.emotion for gait in gaits.values()] == list(gaits)
    assert gaits["sad"].values["steps_per_minute"] == pytest.approx(120, rel=0.15)
    assert watched(walker(swing=0, stride=0, speed=0)).absent == "not walking"


def test_gait_emersk(pipeline_with, run, monkeypatch):
    monkeypatch.setattr(gait_emersk, "VIEWS", 8)
    design = {"epochs": 8, "batch_size": 16, "rate": 5e-3, "widths": (4, 8, 8, 8, 8, 8, 16, 16)}
    pipeline = pipeline_with("gait-emersk", design, modalities="gait", options={"gait": {"architecture": "emersk"}})
    clips, rng = read_clips(run.data / "skeletons", "emotion_gait")[:4], np.random.default_rng(1)
    for label, clip in zip(clips.label, clips.motion, strict=True):
        answers = pipeline.assembly.modalities["gait"].read([(film,) for film in gait_emersk.rendered(clip, 8, rng)])
        assert GAIT_EMOTIONS[np.mean([one.scores for one in answers], 0).argmax()] == label


def test_face_emersk(pipeline_with):
    design = {"epochs": 20, "batch_size": 21, "widths": (8, 8, 16, 16, 16), "attention": (4, 4, 8, 8), "dense": 16}
    options = {"face": {"architecture": "emersk"}}
    pipeline = pipeline_with("face-emersk", design, modalities="face", options=options, face_crops=True)
    assert pipeline(made_up.face_crop()).people[0].modalities["face"].emotion == "sad"


def test_statues(pipeline_with, astronaut, monkeypatch):
    monkeypatch.setattr(statues_recipe, "PROMPTS", {"statues": ["an astronaut"], "people": ["a cup of coffee"]})
    (person,) = pipeline_with("statues", modalities="body")(astronaut).people
    assert person.modalities["body"].absent == "a statue or a doll"


def test_scene_vocabulary(pipeline_with, monkeypatch):
    written = {
        "blanks": ["random noise"],
        "close_ups": ["a portrait of a person"],
        "places": {"indoor": ["espresso bar"], "outdoor": ["rocket launch site"]},
        "attributes": {"floodlit": "floodlights at dusk"},
        "pairs": {"tall": {"sentiment": 0.25, "nouns": ["rocket"]}},
        "nouns": {"rocket": 0.5},
    }
    monkeypatch.setattr(scene_recipe, "read_written", lambda: written)
    scene = pipeline_with("scene-vocabulary", modalities="face", explainers=["scene"])(skimage.data.rocket()).scene
    assert (scene.place, scene.environment, scene.sentiments) == (
        "rocket launch site",
        "outdoor",
        {"tall rocket": 0.75},
    )


def test_group_network(pipeline_with, astronaut, monkeypatch):
    tags = {"a smiling astronaut": "positive", "a cup of coffee": "neutral", "a rocket at dusk": "negative"}
    monkeypatch.setattr(group_recipe, "written_tags", lambda: tags)
    settings = {"modalities": "face", "explainers": ["scene", "group"], "options": {"group": {"method": "network"}}}
    group = pipeline_with("group-network", **settings)(astronaut).group
    assert (group.label, list(group.tags)) == ("negative", ["smiling astronaut"])
