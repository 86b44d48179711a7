import numpy as np
import pytest

from emocore import Pipeline
from emocore_plugins.shared.siglip import PictureEmbedder


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline(["face", "body"], device="cpu") as pipeline:
        yield pipeline


def test_a_person_is_living_also_in_black_and_white(pipeline, astronaut):
    for photo in (astronaut, np.repeat(astronaut[..., 1:2], 3, 2)):
        assert pipeline(photo).people[0].emotion == "happy"


def test_no_modality_reads_a_statue_unless_its_box_is_given(pipeline, astronaut, monkeypatch):
    statue = pipeline.resources.arrays("statues")["statues"][:1]
    monkeypatch.setattr(PictureEmbedder, "embed", lambda self, pictures: statue / np.linalg.norm(statue))
    (person,) = pipeline(astronaut).people
    assert (person.emotion, person.scores) == (None, None)
    assert {one.absent for one in person.modalities.values()} == {"a statue or a doll"}
    assert pipeline(astronaut, boxes=[person.box]).people[0].scores
