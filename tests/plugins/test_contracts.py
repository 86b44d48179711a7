from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from emocore.core.catalog import DISTRIBUTION, Catalog
from emocore.errors import InputError, PluginError
from emocore.hooks import Announcement
from emocore.plugin import Absent, Evidence, Explainer, Frame, Fusion, Modality, Provider, Verdict
from emocore.testing import ContractError, contract_checks
from emocore_plugins.gait.modality import GaitModality, GaitReader

CATALOG = Catalog()
# The mediapipe provider needs an environment of its own, and is checked beside its other tests.
BUNDLED = [
    name for name in CATALOG.names() if CATALOG.entry(name).origin.startswith(DISTRIBUTION) and name != "mediapipe"
]


@pytest.mark.parametrize("check", contract_checks(*BUNDLED), ids=str)
def test_bundled_components_keep_the_contract(check):
    check()


def check_of(component, promise, kind="modality", **media):
    plugin = Announcement("flawed", kind, f"{__name__}:{component.__name__}", 1)
    (check,) = (one for one in contract_checks("flawed", plugins=[plugin], **media) if str(one).endswith(promise))
    return check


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


class TrustingInVideo(Trusting):
    def measure(self, batch, at):
        return 0 if batch.rows[at].frame.time_s is None else super().measure(batch, at)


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
        (TrustingInVideo, "missing_cues", AttributeError),
        (ByPosition, "row_order", ContractError),
        (ByPosition, "batch_size", ContractError),
        (Scribbling, "untouched_inputs", ContractError),
        (Unseeded, "saving_and_loading", ContractError),
    ],
)
def test_each_check_catches_its_flaw(flawed, promise, error):
    with pytest.raises(error):
        check_of(flawed, promise)()


class Silent(Modality):
    def predict(self, batch):
        return [Absent("no comment")] * len(batch.rows)


class Blank(Modality):
    def predict(self, batch):
        return [Evidence(features=np.zeros(0))] * len(batch.rows)


class HalfGiven(Provider):
    gives, per = ("clock", "cats"), "frame"

    def provide(self, batch, memory):
        return {"clock": [0] * len(batch.frames), "cats": [[]] * len(batch.frames)}


class Undecided(Fusion):
    def fuse(self, people, modalities, labels):
        return [Verdict()] * len(people)


class Idle(Explainer):
    def explain(self, analysis, memory):
        pass


@pytest.mark.parametrize(
    ("component", "kind", "message"),
    [
        (Silent, "modality", "gave no answer .* It said: no comment. .* pass `photos` or `clips`"),
        (Blank, "modality", "gave no answer"),
        (HalfGiven, "provider", "gave no cats for"),
        (Undecided, "fusion", "gave no answer"),
        (Idle, "explainer", "gave no answer"),
    ],
)
def test_a_component_that_never_answers_fails(component, kind, message):
    with pytest.raises(ContractError, match=message):
        check_of(component, "real_answer", kind)()


def test_gait_fails_without_its_reader(monkeypatch):
    def read(self, measured):
        raise NotImplementedError("no reader")

    monkeypatch.setattr(GaitReader, "read", read)
    with pytest.raises(PluginError, match="'gait' failed: NotImplementedError: no reader"):
        contract_checks("gait")[0]()


def test_the_drawn_walkers_are_read_at_their_own_pace():
    last = contract_checks("gait")[0].trial.bench.walkers[-1].readings
    assert [one["gait"].details["steps_per_minute"] for one in last] == pytest.approx([120, 84], rel=0.06)
    assert min(one["gait"].reliability for one in last) > 0.9


class RestlessGait(GaitModality):
    """All that is wrong with it shows only once someone walks."""

    def predict(self, batch):
        answers, noise = super().predict(batch), np.random.default_rng()
        for at, answer in enumerate(answers):
            if isinstance(answer, Evidence):
                batch.cues["pose_window"][at].points[0, 0] += 5  # the nose, which gait does not read
                answers[at] = replace(answer, features=noise.normal(size=9))
        return answers


@pytest.fixture(scope="module")
def restless_checks():
    plugin = Announcement("restless", "modality", f"{__name__}:RestlessGait", 1)
    return {str(check): check for check in contract_checks("restless", plugins=[plugin])}


@pytest.mark.parametrize("promise", ["row_order", "batch_size", "untouched_inputs", "saving_and_loading"])
def test_answers_are_compared_where_there_are_some(restless_checks, promise):
    with pytest.raises(ContractError, match=r"features|points"):
        restless_checks[f"restless-{promise}"]()


class InTheDark(Modality):
    """Nothing on the bench is this dark."""

    def predict(self, batch):
        lights = [float(row.frame.image.max()) for row in batch.rows]
        return [Evidence(details={"light": light}) if light < 200 else Absent("too bright") for light in lights]


@pytest.mark.parametrize("given", ["array", "photo file", "frame", "video file", "frames"])
def test_a_plugin_can_bring_its_own_subject(astronaut, write_video, tmp_path, given):
    dark = astronaut // 2
    Image.fromarray(dark).save(tmp_path / "dark.png")
    media = {
        "array": {"photos": [dark]},
        "photo file": {"photos": [tmp_path / "dark.png"]},
        "frame": {"photos": [Frame(dark[:9], "strip", boxes=[[0, 0, 9, 9]], cues={"own": [1]})]},
        "video file": {"clips": [write_video(tmp_path / "dark.mp4", [dark] * 2)]},
        "frames": {"clips": [[Frame(dark, "dark", at, at / 10) for at in range(2)]]},
    }
    check = check_of(InTheDark, "real_answer", **media[given])
    check()
    (samples,) = check.trial.survey.telling
    assert samples[-1].batch.frames[0].image.max() < 200


def test_media_of_the_wrong_kind_is_refused(astronaut, write_video, tmp_path):
    with pytest.raises(InputError, match="Pass it in `clips`"):
        check_of(Sound, "batch_size", photos=[write_video(tmp_path / "clip.mp4", [astronaut] * 2)])()
    with pytest.raises(InputError, match="have a `time_s`"):
        check_of(Sound, "batch_size", clips=[[astronaut]])()
