import numpy as np
import pytest

from emocore.core.catalog import DISTRIBUTION, Catalog
from emocore.hooks import Announcement
from emocore.plugin import Absent, Evidence, Modality
from emocore.testing import ContractError, contract_checks

CATALOG = Catalog()
# The mediapipe provider needs an extra, and is checked beside its other tests.
BUNDLED = [
    name for name in CATALOG.names() if CATALOG.entry(name).origin.startswith(DISTRIBUTION) and name != "mediapipe"
]


@pytest.mark.parametrize("check", contract_checks(*BUNDLED), ids=str)
def test_bundled_components_keep_the_contract(check):
    check()


class Sound(Modality):
    needs = ("face_mesh",)

    def predict(self, batch):
        return [Evidence(features=np.array([self.measure(batch, at)], float)) for at in range(len(batch.rows))]

    def measure(self, batch, at):
        return 0


class FirstRow(Sound):
    def predict(self, batch):
        return [Absent(str(batch.rows[0].figure.id))] * len(batch.rows)


class Trusting(Sound):
    def measure(self, batch, at):
        return batch.cues["face_mesh"][at].score


class ByPosition(Sound):
    def measure(self, batch, at):
        return at


class Scribbling(Sound):
    def measure(self, batch, at):
        batch.rows[at].figure.box[0] += 5
        return 0


class Unseeded(Sound):
    def measure(self, batch, at):
        return np.random.default_rng().normal() * 1e6


@pytest.mark.parametrize(
    ("flawed", "promise", "error"),
    [
        (FirstRow, "empty_batch", IndexError),
        (Trusting, "missing_cues", AttributeError),
        (ByPosition, "row_order", ContractError),
        (ByPosition, "batch_size", ContractError),
        (Scribbling, "untouched_inputs", ContractError),
        (Unseeded, "saving_and_loading", ContractError),
    ],
)
def test_each_check_catches_its_flaw(flawed, promise, error):
    plugin = Announcement("flawed", "modality", f"{__name__}:{flawed.__name__}", 1)
    (check,) = (one for one in contract_checks("flawed", plugins=[plugin]) if str(one).endswith(promise))
    with pytest.raises(error):
        check()
