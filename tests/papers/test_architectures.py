"""The papers' networks as torch modules."""

import math

import pytest
import torch

from emocore.plugin import Resources
from emocore.trained.space import LabelSpace
from emocore.training.architecture import balanced_rows
from emocore.training.network_trainer import NetworkBuilder
from emocore_plugins.face.papers.modalities import EmerskFaceModality, GroupFaceModality
from emocore_plugins.gait.emersk.modality import EmerskGait
from emocore_plugins.mcaer.modality import McaerModality
from emocore_plugins.mcaer.network import SelfCalibrated
from emocore_plugins.peri.cont_in import ContIn
from emocore_plugins.peri.modality import PeriModality
from emocore_plugins.posture.emersk import EmerskPosture

MODALITIES = [PeriModality, McaerModality, EmerskFaceModality, GroupFaceModality, EmerskPosture, EmerskGait]


def built(modality, **design):
    return NetworkBuilder(modality, design, Resources()).built(0)


def inputs_for(modality, rows=2):
    torch.manual_seed(0)
    return [1 + 254 * torch.rand(rows, *one.shape) for one in modality.inputs]


def convolutions(module):
    return [layer.out_channels for layer in module.modules() if hasattr(layer, "out_channels")]


@pytest.mark.parametrize("modality", MODALITIES)
def test_the_papers_widths_run(modality):
    network = built(modality, paper=True).eval()
    with torch.no_grad():
        assert network(*inputs_for(modality, 1))[0].shape == (1, network.width)


def test_the_papers_widths_are_those_published():
    mcaer, group = built(McaerModality, paper=True), built(GroupFaceModality, paper=True)
    assert (convolutions(mcaer.face), convolutions(mcaer.context)[:4]) == ([32, 64, 128, 256, 256], [32, 64, 128, 256])
    assert (convolutions(group), group.width) == ([64, 128, 256], 512)
    assert built(EmerskPosture).deep[2].out_features == 100


@pytest.mark.parametrize(
    ("modality", "design"),
    [*((one, {}) for one in MODALITIES), *((PeriModality, {"pas": pas}) for pas in ("both", "early", "late"))],
)
def test_all_that_is_stored_learns_and_nothing_else_does(modality, design):
    network = built(modality, **design).train()
    fixed = network.fixed(*inputs_for(modality))
    network.features(*network.varied(fixed, 0.9)).sum().backward()
    learning = {name for name, weight in network.named_parameters() if weight.grad is not None}
    assert learning == network.trained_state().keys() & dict(network.named_parameters()).keys()


@pytest.mark.parametrize("pas", ["none", "body", "both", "early", "late"])
def test_each_variant_but_the_baseline_depends_on_the_landmarks(pas):
    network, (whole, body, nearness) = built(PeriModality, pas=pas).eval(), inputs_for(PeriModality, 1)
    with torch.no_grad():
        for weight in (*network.body.parameters(), *network.context.parameters()):
            weight.normal_(0, 0.1)
        near, far = (network(whole, body, torch.full_like(nearness, value))[0] for value in (24, 25))
    assert torch.equal(near, far) == (pas == "none")


@pytest.mark.parametrize(("channels", "stride"), [(64, 4), (24, 2), (256, 16)])
def test_cont_in_fits_any_stage_and_can_start_as_the_identity(channels, stride):
    maps, pas = torch.rand(2, channels, 96 // stride, 64 // stride), torch.rand(2, 3, 96, 64)
    assert torch.equal(ContIn(channels, stride)(maps, pas), maps)
    replaced = ContIn(channels, stride, residual=False)(maps, pas)
    assert replaced.shape == maps.shape and not torch.allclose(replaced, maps)


def test_peris_losses_by_hand():
    space = LabelSpace(classes=("a", "b"), multiple=True, ratings={"x": {"low": 1, "high": 10, "mean": 5, "spread": 3}})
    targets, outputs = torch.tensor([[1, 0, 1], [1, 0, math.nan]]), torch.tensor([[0.5, 0.2, 0], [1, 0, 9]])
    expected = (0.25 / math.log(2.2) + 0.04 / math.log(1.2)) / 2 + 3 / 9
    assert built(PeriModality).loss(outputs, targets, space).item() == pytest.approx(expected)


def test_a_self_calibrated_layer_changes_the_width_and_sees_beyond_its_kernels():
    layer, maps = SelfCalibrated(16, 10).eval(), torch.rand(1, 16, 12, 20, requires_grad=True)
    outputs = layer(maps)
    assert outputs.shape == (1, 10, 12, 20)
    outputs[0, :, 5, 9].sum().backward()
    assert maps.grad[0, :8, 5, 14].any() and not maps.grad[0, 8:, 5, 11:].any()


def test_balanced_batches_have_21_of_each_class():
    targets = torch.eye(3)[[0] * 200 + [1] * 5 + [2] * 40]
    assert targets[built(GroupFaceModality).batch(torch.arange(63), targets)].sum(0).tolist() == [21, 21, 21]
    assert len(balanced_rows(torch.empty(9, 0), 4)) == 4  # ratings alone have no classes
