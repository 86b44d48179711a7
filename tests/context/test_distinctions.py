import numpy as np
import pytest

from emocore.labels import EMOTIONS
from emocore.scores import softmax, stands_out
from emocore_plugins.shared.distinctions import calibration

PRIOR = np.array([0.15, 0.1, 0.1, 0.25, 0.15, 0.002, 0.248])


@pytest.fixture(scope="module")
def read():
    """A cue that is three times too sure, sees no difference between fear and sadness, and has met little surprise."""
    rng = np.random.default_rng(0)
    shares = rng.multinomial(1, PRIOR, 2000).astype(float)
    logits = 3 * (4 * shares + 2 * rng.normal(size=shares.shape))
    logits[:, [2, 4]] = 3 * (4 * shares[:, [2, 4]].sum(1) + 2 * rng.normal(size=len(shares)))[:, None]
    factor, offsets, mixing = calibration(logits, shares, np.ones(len(shares)), PRIOR)
    return softmax(factor * logits + offsets) @ mixing, shares


def test_only_emotions_that_are_told_from_all_others_stand_out(read):
    scores, _ = read
    named = {EMOTIONS[one.argmax()] for one in scores if stands_out(one.argmax(), one, PRIOR)}
    assert named == {"angry", "disgust", "happy", "neutral"}
    assert scores[:, 4] == pytest.approx(1.5 * scores[:, 2]) and scores[:, 5] == pytest.approx(PRIOR[5])


def test_the_scores_are_as_sure_as_they_are_right(read):
    scores, shares = read
    assert scores.sum(1) == pytest.approx(1)
    assert scores.max(1).mean() == pytest.approx(np.mean(scores.argmax(1) == shares.argmax(1)), abs=0.03)
