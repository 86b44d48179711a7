import pytest
import torch

from emocore.training.loop import Muon, fit
from emocore_plugins.face import augment
from emocore_plugins.shared.face_network import FaceNet


def train(checkpoint, stop_at=2.0):
    torch.manual_seed(0)
    network, targets, losses = FaceNet(), torch.arange(16) % 2, []
    faces = torch.rand(16, 1, 16, 16) * 0.3 + 0.7 * targets.view(-1, 1, 1, 1) * (torch.arange(16).view(-1, 1) < 8)

    def batch_loss(rows, progress):
        if progress >= stop_at:
            raise KeyboardInterrupt
        loss = torch.nn.functional.cross_entropy(network(augment.warped(faces[rows], 16, 0.5))[0], targets[rows])
        losses.append(loss.item())
        return loss

    optimisers = [Muon([network.trunk[3][0].weight], 0.02), torch.optim.AdamW(network.head.parameters(), 0.02)]
    fit(network, optimisers, batch_loss, rows=16, epochs=4, batch_size=8, checkpoint=checkpoint)
    return network.state_dict(), losses


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    unbroken, losses = train(tmp_path / "a.pt")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "b.pt", stop_at=0.6)
    resumed, later_losses = train(tmp_path / "b.pt")
    assert losses[-1] < losses[0] / 2
    assert len(later_losses) == 4
    torch.testing.assert_close(resumed, unbroken)
