import numpy as np
import pytest

from emocore import Pipeline
from emocore.errors import ModelError
from emocore.labels import CATEGORIES, EMOTIONS
from emocore.plugin import Absent, Evidence, Modality, Options, Resources
from emocore.trained.heads import Learned
from emocore.trained.space import LabelledRows, LabelSpace
from emocore.training import loop
from emocore.training.trainer import train
from emocore_plugins.face.modality import FaceModality
from emocore_plugins.fusion.learned import Adaptive, Concat, LearnedOptions
from tests.training.toys import BLUE, GREEN, RED, TOY, picture

SPACE = LabelSpace(classes=("no", "yes"))
ABSENT = Absent("hidden")


class Voice(Modality):
    labels = SPACE.classes
    predict = None


def voices(*names):
    return {name: Voice(Options(), None) for name in names}


def says(yes, trouble=0.0):
    return Evidence(np.array([0.2, 0.8] if yes else [0.8, 0.2]), features=np.array([trouble]))


def fitted(kind, scratch, steps=150):
    """`near` is right unless its feature shows trouble, when it guesses; `far` is right four times in five."""
    rng = np.random.default_rng(0)
    truth, trouble, guess = rng.integers(2, size=(3, 400))
    near, far = np.where(trouble, guess, truth), truth ^ (rng.random(400) < 0.2)
    people = [{"near": says(a, b), "far": says(c)} for a, b, c in zip(near, trouble, far, strict=True)]
    labelled = LabelledRows(SPACE, np.eye(2)[truth], np.ones(400), np.arange(400) % 3)
    fusion = kind(LearnedOptions(steps=steps, components=2), Resources())
    arrays, held_out = fusion.fit(people, voices("near", "far"), labelled, 0, scratch)
    fusion.prepare(Learned(SPACE, ("near", "far"), arrays), voices("near", "far"))
    return fusion, (held_out.argmax(1) == truth).mean()


@pytest.fixture(scope="module", params=[Adaptive, Concat])
def learned(request, tmp_path_factory):
    return fitted(request.param, tmp_path_factory.mktemp("fusion") / "checkpoint")


def test_it_learns_whom_to_believe_and_when(learned):
    fusion, accuracy = learned
    assert accuracy > 0.86  # either modality alone reaches about 0.8
    people = [{"near": says(True, trouble), "far": says(False)} for trouble in (0, 1)]
    clear, troubled = fusion.fuse(people, voices("near", "far"), SPACE.classes)
    assert (clear.emotion, troubled.emotion) == ("yes", "no")
    if isinstance(fusion, Adaptive):
        assert clear.weights["near"] > troubled.weights["near"] + 0.2


def test_any_modality_may_be_missing_and_a_new_one_joins(learned):
    fusion, _ = learned
    alone = {"near": ABSENT, "far": says(True), "new": ABSENT}
    people = [alone, alone | {"new": says(False)}, alone | {"far": ABSENT}, alone | {"far": ABSENT, "new": says(False)}]
    lone, opposed, nothing, only_new = fusion.fuse(people, voices("near", "far", "new"), SPACE.classes)
    assert (lone.emotion, lone.weights) == ("yes", {"far": pytest.approx(1)})
    assert opposed.scores[1] < lone.scores[1]
    assert (set(opposed.weights), sum(opposed.weights.values())) == ({"far", "new"}, pytest.approx(1))
    assert (nothing.scores, only_new.weights) == (None, {"new": 1})
    assert fusion.fuse([alone], voices("near", "far", "new"), SPACE.classes)[0].scores == pytest.approx(lone.scores)


def test_a_stopped_training_continues_to_the_same_weights(tmp_path, monkeypatch):
    def scores(fusion):
        return fusion.fuse([{"near": says(True), "far": says(False)}], voices("near", "far"), SPACE.classes)[0].scores

    def save_and_stop(path, step, *state, save=loop._save):
        save(path, step, *state)
        steps.append(step)
        if len(steps) == 26:
            raise KeyboardInterrupt

    unbroken, steps = scores(fitted(Adaptive, tmp_path / "a", 40)[0]), []
    monkeypatch.setattr(loop, "_save", save_and_stop)
    monkeypatch.setattr(loop, "SECONDS_PER_CHECKPOINT", -1)
    with pytest.raises(KeyboardInterrupt):
        fitted(Adaptive, tmp_path / "b", 40)
    assert scores(fitted(Adaptive, tmp_path / "b", 40)[0]).tolist() == unbroken.tolist()
    assert steps == list(range(1, 41))


def test_a_user_trains_a_fusion_that_no_head_alone_can_match(tmp_path, save):
    for seed in range(48):
        upper, lower = (RED, BLUE)[seed % 2], (RED, BLUE)[seed // 2 % 2]
        save(f"data/{'plain' if upper == lower else 'mixed'}/{seed}.png", picture(upper, lower, seed))
    chosen = {"modalities": "tint,hem", "fusion": "concat", "options": {"concat": {"steps": 100}}}
    model = train(tmp_path / "data", tmp_path / "model", **chosen, **TOY)
    record = model.description.training
    assert record["figures"]["accuracy"]["value"] > 0.9 > 0.7 > record["alone"]["tint"]["accuracy"]["value"]
    pipeline = Pipeline(model=model.folder, **TOY)
    assert [pipeline(picture(BLUE, lower, 99)).people[0].emotion for lower in (BLUE, RED)] == ["plain", "mixed"]
    assert pipeline(picture(GREEN, (0, 0, 0)) // 2).people[0].modalities["tint"].weight == 1


@pytest.mark.parametrize("name", ["adaptive", "concat"])
def test_the_bundled_fusions_run_by_name(name, astronaut):
    with Pipeline(["face", "posture"], fusion=name, explainers=[], device="cpu") as pipeline:
        person = pipeline(astronaut).people[0]
    assert (person.emotion, tuple(person.scores), tuple(person.categories)) == ("happy", EMOTIONS, CATEGORIES)
    assert person.categories["Happiness"] > 3 * person.categories["Sadness"]
    assert (person.valence > 5.5, person.values) == (True, None)
    attention = [one.details.get("attention", 0) for one in person.modalities.values()]
    assert sum(attention) == pytest.approx(1 if name == "adaptive" else 0, abs=1e-3)


def test_a_bundled_fusion_refuses_inputs_that_it_was_not_trained_on(monkeypatch):
    monkeypatch.setattr(FaceModality, "revision", FaceModality.revision + 1)
    monkeypatch.setattr(FaceModality, "former", {})
    with pytest.raises(ModelError, match="trained on other inputs: 'face'"):
        Pipeline(["face"], fusion="adaptive")
