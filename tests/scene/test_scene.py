"""The `scene` explainer, on the real model."""

import json
import re

import numpy as np
import pytest
import skimage.data
from safetensors.numpy import save_file

from emocore import Pipeline
from emocore.plugin import Resources
from emocore.results.record import Scene
from emocore_plugins.group.recipe import written_tags
from emocore_plugins.scene.explainer import Describer, SceneOptions, Vocabulary
from emocore_plugins.scene.recipe import place_names_of, prompts_of, read_written, sentiments_of
from emocore_plugins.shared.siglip import Latest

PERSONAL = re.compile(
    r"\b(wom[ae]n|m[ae]n|girls?|boys?|lady|sexy|naked|nude|pretty|ugly|fat|skinny|stupid|crazy|drunk|homeless|refugees?"
    r"|criminal|terrorist|sick|ill|disabled|pregnant|depressed|asian|african|muslim|jewish|christian|hindu|praying)\b"
)


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline(["face"], explainers=["scene", "group"], device="cpu") as pipeline:
        yield pipeline


def test_a_photo_without_people_gets_a_scene_and_no_group(pipeline):
    result = pipeline(skimage.data.rocket())
    assert (result.people, result.group) == ([], None)
    assert (result.scene.place, result.scene.environment) == ("launch pad", "outdoor")


def test_pairs_come_with_sentiments_and_scores(pipeline, no_people):
    scene = pipeline(no_people).scene
    assert "coffee" in scene.pairs[0]
    assert list(scene.sentiments) == scene.pairs
    assert scene.sentiments[scene.pairs[0]] > 0
    assert all(0.5 <= scene.scores[term] <= 1 for term in scene.pairs + scene.attributes)


def test_a_close_up_has_a_subject_but_no_place(pipeline):
    scene = pipeline(skimage.data.chelsea()).scene
    assert (scene.place, scene.environment) == (None, None)
    assert "cat" in scene.pairs[0]


@pytest.mark.parametrize(
    "picture",
    [np.full((120, 160, 3), colour, np.uint8) for colour in (0, 255, (20, 160, 40))]
    + [np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)],
    ids=["black", "white", "green", "noise"],
)
def test_nothing_is_said_of_an_empty_picture(pipeline, picture):
    assert pipeline(picture).scene == Scene()


def test_frames_of_a_video_do_not_share_their_scene(pipeline, no_people):
    first, second = pipeline.stream([no_people] * 2)
    assert first.scene == second.scene
    first.scene.pairs.clear()
    assert second.scene.pairs


def test_only_a_new_embedding_is_described_again():
    calls = []
    latest, one, another = Latest(calls.append), np.zeros(2), np.ones(2)
    for embedding in (one, one, another, another):
        latest(embedding)
    assert len(calls) == 2


def test_the_stored_vocabulary_is_the_written_one():
    stored, written = Vocabulary.load(Resources().file("scene-vocabulary")), read_written()
    assert {kind: terms.names for kind, terms in stored.terms.items()} == {
        kind: list(prompts) for kind, prompts in prompts_of(written).items()
    }
    assert stored.place_names == place_names_of(written)
    assert stored.sentiments.tolist() == list(sentiments_of(written).values())


def test_the_lists_of_hard_terms_hold_only_terms():
    written = read_written()
    terms = prompts_of(written)
    assert {*written["unnamed"], *(one for some in written["broader"].values() for one in some)} <= {*terms["places"]}
    assert {*written["activities"], *written["doubtful"]} <= {*terms["attributes"]}
    assert {*written["guesswork"]} <= {word for pair in terms["pairs"] for word in pair.split()}


@pytest.mark.parametrize(
    ("place", "name"), [("ski lift", "ski slope"), ("cemetery", "cemetery"), ("police station", None)]
)
def test_a_place_goes_by_its_broader_name_or_by_none(place, name):
    vocabulary = Vocabulary.load(Resources().file("scene-vocabulary"))
    places = vocabulary.terms["places"]
    match = places.vectors[places.names.index(place)] - places.vectors.mean(0)
    picture = 0.1 * places.vectors.mean(0) + 0.4 * match
    scene = Describer(vocabulary, SceneOptions()).describe(picture)
    assert scene.place == name
    assert scene.environment


def test_a_vocabulary_stored_without_thresholds_keeps_its_answers(tmp_path):
    names = {"blanks": ["noise"], "close_ups": ["face"], "places": ["cafe", "pier"], "attributes": ["dim"]}
    names |= {"pairs": ["old pier"]}
    axes, arrays = iter(np.eye(6, dtype=np.float16)), {"indoor": np.array([True, False]), "sentiments": np.zeros(1)}
    for kind, terms in names.items():
        arrays[f"{kind}.vectors"] = np.stack([next(axes) for _ in terms])
        arrays[f"{kind}.offsets"] = np.full(len(terms), -12, np.float32)
    save_file(arrays, tmp_path / "words", {"vocabulary": json.dumps({"scale": 100, "names": names})})
    describer = Describer(Vocabulary.load(tmp_path / "words"), SceneOptions())
    scene = describer.describe(np.array([0, 0, 0, 0.065, 0.063, 0.085]))
    assert scene.scores == {"pier": 0.731, "dim": 0.731, "old pier": 0.731}  # each is one logit past its threshold


def test_no_term_judges_or_profiles_a_person():
    prompts = [prompt for kind in prompts_of(read_written()).values() for prompt in kind.values()]
    assert [term for term in [*prompts, *written_tags()] if PERSONAL.search(term)] == []
