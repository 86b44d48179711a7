"""The real SigLIP and the bundled heads."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore import Pipeline
from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.plugin import Batch, Resources
from emocore.training.recipes import Cache, RecipeRun
from emocore_plugins.shared.siglip import WIDTH, PictureEmbedder
from emocore_plugins.shared.siglip_cache import TextEmbedder

BOX = [20, 15, 365, 512]
HAPPY = EMOTIONS.index("happy")


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline(["context", "body"], explainers=[], device="cpu") as pipeline:
        yield pipeline


@pytest.fixture(scope="module")
def embedded(pipeline, astronaut, no_people):
    return PictureEmbedder(pipeline.resources).embed([astronaut, no_people])


def test_an_embedding_does_not_depend_on_its_batch(pipeline, embedded, no_people):
    assert np.array_equal(PictureEmbedder(pipeline.resources).embed([no_people])[0], embedded[1])


def test_the_int8_copy_agrees_with_torch(embedded, astronaut, no_people):
    exact = PictureEmbedder(Resources(device="torch-cpu")).embed([astronaut, no_people])
    assert ((exact * embedded).sum(1) > 0.98).all()


def test_pictures_match_their_captions_and_prompts_are_cached(pipeline, embedded, tmp_path):
    text = TextEmbedder(RecipeRun(tmp_path, Cache(tmp_path), pipeline.resources))
    prompts = text.embed(["an astronaut", "a cup of coffee"])
    logits = text.scale * embedded @ prompts.T + text.bias
    assert (np.diag(logits) > -4).all() and (np.diag(logits[::-1]) < -10).all()
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")}
    assert np.array_equal(text.embed(["a cup of coffee"])[0], prompts[1])
    assert len(written) == 2 and all(path.stat().st_mtime_ns == time for path, time in written.items())


def test_a_smiling_person_is_read_from_the_body_and_the_surroundings(pipeline, astronaut):
    analysis = pipeline.inspect(astronaut, boxes=[BOX])
    for evidence in analysis.readings[0].values():
        assert evidence.categories.shape == (len(CATEGORIES),) and tuple(evidence.dimensions) == DIMENSIONS
        assert evidence.features.shape == (WIDTH,)
    assert analysis.readings[0]["body"].scores[HAPPY] > 1.3 * pipeline.assembly.modalities["body"].prior[HAPPY]
    person = analysis.results[0].people[0]
    assert person.valence > 6 and person.categories["Happiness"] > 10 * person.categories["Sadness"]


def test_a_hidden_face_still_gets_a_reading(pipeline, astronaut):
    hidden = astronaut.copy()
    hidden[50:190, 160:290] = 128
    person = pipeline(hidden, boxes=[BOX]).people[0]
    assert person.face_box is None and person.categories and person.scores and person.dominance


def test_a_video_hands_on_one_array_for_a_person_across_batches(astronaut, no_people, write_video, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", [astronaut[::2, ::2]] * 3 + [no_people[:256, :256]] * 2)
    with Pipeline(["body"], explainers=[], device="cpu", batch_size=2) as video:
        analyses = list(video.analyse([clip]))
    first, *rest = [vector for one in analyses for vector in one.batch.cues["body_embedding"]]
    assert len(rest) == 2 and all(vector is first for vector in rest)


@pytest.mark.parametrize("name", ["context", "body"])
@settings(derandomize=True, max_examples=20, deadline=None)
@given(seed=st.integers(0, 1000), reach=st.floats(-50, 50))
def test_no_picture_rules_an_emotion_out(pipeline, name, seed, reach):
    modality = pipeline.assembly.modalities[name]
    vector = np.random.default_rng(seed).normal(size=WIDTH) + reach * pipeline.resources.arrays(name)["weights"][:, -1]
    (evidence,) = modality.predict(Batch([], cues={modality.needs[0]: [vector / np.linalg.norm(vector)]}))
    assert (evidence.scores / modality.prior).min() > 0.019 and evidence.scores.sum() == pytest.approx(1)
    assert all(1 <= value <= 10 for value in evidence.dimensions.values())


def test_in_video_an_old_crop_gives_way_to_a_face_that_is_read_now(astronaut):
    def share_of_body(modalities, time_s):
        with Pipeline(modalities, explainers=[], device="cpu") as both:
            result = both.session().push(astronaut, time_s) if time_s is not None else both(astronaut)
        return result.people[0].modalities["body"].weight, result.people[0].emotion

    assert share_of_body("face,body", None)[0] > 0.5 > 0.15 > share_of_body("face,body", 0.0)[0]
    assert share_of_body("body", 0.0) == (1, "happy")


def test_a_close_up_shows_no_body_and_gives_way_to_the_face(astronaut):
    with Pipeline("face,body", explainers=[], device="cpu") as both:
        whole, close = (both(astronaut, boxes=[box]).people[0] for box in (BOX, [165, 60, 290, 185]))
    assert whole.modalities["body"].weight > 0.5 > 0.25 > close.modalities["body"].weight
