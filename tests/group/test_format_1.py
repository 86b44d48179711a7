"""A network that emocore 0.2.0 fitted to scikit-image's photos, with 13 tags of which four are linked."""

from pathlib import Path

import pytest

from emocore import Pipeline
from emocore_plugins.group.model import GroupModel
from tests.group.test_group import group_of

FORMAT_1 = Path(__file__).with_name("network_format_1.safetensors")  # never write this file again


def test_it_opens_whole_and_answers_as_it_did():
    model = GroupModel.load(FORMAT_1)
    tagger, tables = model.tagger, model.tables
    assert (len(tagger.tags), tagger.tags[2], tagger.per_photo, model.notes["photos"]) == (13, "singing", 3, 9)
    assert tables.parents.tolist() == [-1, -1, -1, -1, 6, -1, 7, 0, -1, -1, -1, -1, -1]
    seen = tagger.seen(tagger.vectors[:3].mean(0))
    assert tables.posterior(seen, tag_weight=model.tag_weight) == pytest.approx([0.27337323, 0.12780366, 0.5988231])
    assert tables.posterior(seen, 0, model.tag_weight) == pytest.approx([0.28054517, 0.02810498, 0.69134985])


def test_a_run_uses_it(astronaut):
    options = {"group": {"network": FORMAT_1, "method": "joined"}}
    with Pipeline(["face"], explainers=["scene", "group"], options=options, device="cpu") as pipeline:
        assert pipeline(astronaut).group.label == "negative"  # as its training folders called her


@pytest.mark.parametrize(
    ("options", "method", "scores"),
    [({}, "average", [0.38669, 0.1639, 0.44941]), ({"method": "joined"}, "joined", [0.28055, 0.0281, 0.69135])],
)
def test_its_default_method_and_its_scores_are_those_of_its_release(options, method, scores):
    scene = GroupModel.load(FORMAT_1).tagger.vectors[:3].mean(0)
    group = group_of([{"happy": 0.5, "neutral": 0.2, "sad": 0.3}], scene, network=FORMAT_1, **options)
    assert (group.method, len(group.tags)) == (method, 3)
    assert list(group.scores.values()) == pytest.approx(scores, abs=1e-4)
