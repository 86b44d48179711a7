"""MCAER-Net's Grad-CAM, whose gradients are written out, against autograd and in the records."""

import base64
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from emocore import Pipeline
from emocore.plugin import LabelSpace
from emocore.trained.heads import Retrained
from emocore_plugins.explain.grad_cam import grad_cam, log_odds_gradient
from emocore_plugins.mcaer.modality import McaerModality
from tests.papers.test_architectures import built, inputs_for
from tests.papers.test_running import BOX


@pytest.mark.parametrize("multiple", [False, True])
@pytest.mark.parametrize("design", [{}, {"paper": True}], ids=["bundled", "paper"])
def test_it_is_what_autograd_gives(design, multiple):
    network = built(McaerModality, **design).eval()
    network.dense[0].running_var.uniform_(0.01, 0.1)
    network.scorers[1][2].weight.data *= 30  # so that the path through the streams' weights counts
    face, context, body, _ = network.fixed(*inputs_for(McaerModality))
    present, last = torch.tensor([[1, 1, 1], [0, 1, 1]]), torch.randn(network.width, 7) / 10

    maps = network.attended(context)
    logits = network.fused(network.streams(face, maps, body), present)[0] @ last
    chances = logits.sigmoid() if multiple else logits.softmax(1)
    (gradients,) = torch.autograd.grad(chances[:, 3].logit().sum(), maps)
    expected = (gradients.mean((2, 3), keepdim=True) * maps).sum(1).detach().numpy()

    with torch.no_grad():
        *_, by_feature = network.read(face, context, body, present)
    for own, row, heat in zip(by_feature.numpy(), chances.detach().numpy(), expected, strict=True):
        found = np.tensordot(log_odds_gradient(last.numpy(), row, 3, multiple), own, 1)
        assert heat.any() and found == pytest.approx(heat, abs=2e-3 * np.abs(heat).max().item())


@pytest.fixture(scope="module")
def analysis(astronaut):
    with Pipeline("mcaer", explainers=["pictures"], device="cpu") as pipeline:
        yield pipeline.inspect(astronaut[:, :400], boxes=BOX)


def test_the_record_has_it_over_the_frame_without_the_margins(analysis):
    (person,), cam = analysis.results[0].people, grad_cam(analysis, "mcaer", 0)
    (picture,) = (one for one in person.pictures if one.name == "mcaer")
    image = cv2.imdecode(np.frombuffer(base64.b64decode(picture.image.partition(",")[2]), np.uint8), cv2.IMREAD_COLOR)
    assert image.shape == (256, 200, 3) and cam.heat.shape == (133, 104)
    assert cam.label == person.emotion and person.emotion in picture.caption and "Grad-CAM" in picture.caption
    middle = np.argwhere(cam.hidden).mean(0)[::-1] * 512 / 133
    assert middle == pytest.approx(np.reshape(person.face_box, (2, 2)).mean(0), abs=5)


def test_it_follows_a_users_own_last_layer(analysis):
    base, answer = analysis.modalities["mcaer"], analysis.readings[0]["mcaer"]

    def under(space, weights):
        head = {"weights": weights, "bias": np.array([0, 50]), "prior": np.ones(2) / 2, "vote": np.ones(1)}
        own = Retrained("mcaer", base, space, head)
        return grad_cam(
            replace(analysis, modalities={"mcaer": own}, readings=[{"mcaer": own.answer(answer)}]), "mcaer", 0
        )

    space, weights = LabelSpace(classes=("calm", "busy")), np.random.default_rng(0).normal(0, 0.1, (128, 2))
    one, opposite = under(space, weights), under(space, -weights)
    assert one.label == opposite.label == "busy" and not np.allclose(one.heat, opposite.heat)
    assert not under(space, 0 * weights).heat.any()
    scale = {"low": 0, "high": 1, "mean": 0, "spread": 1}
    assert under(LabelSpace(ratings={"x": scale, "y": scale}), weights) is None
