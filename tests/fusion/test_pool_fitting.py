from types import SimpleNamespace

import numpy as np
import pytest

from emocore.labels import DIMENSIONS, EMOTIONS
from emocore.plugin import Absent, Evidence
from emocore.scores import sigmoid, softmax
from emocore_plugins.fusion.pool import DIMENSION_COLUMNS
from emocore_plugins.fusion.recipe import fit_table, fit_weights
from emocore_plugins.shared.emotic import EmoticLabels

PEOPLE = 300


def test_the_recipe_trusts_the_informed_modality_and_removes_its_bias_on_dominance():
    rng = np.random.default_rng(0)

    def beliefs():
        logits = 2 * rng.normal(size=(PEOPLE, 36))
        return softmax(logits[:, :7]), sigmoid(logits[:, 7:33]), 5.5 + logits[:, 33:] / 2

    def answers(scores, categories, ratings):
        dimensions = [dict(zip(DIMENSIONS, row, strict=True)) for row in ratings]
        return list(map(Evidence, scores, categories, dimensions, strict=True))

    scores, categories, ratings = beliefs()
    labels = EmoticLabels(1.0 * (rng.random(categories.shape) < categories), rng.multinomial(1, scores), ratings)
    informed, guessing = answers(scores, categories, ratings - (0, 0, 1)), answers(*beliefs())
    guessing[::5] = [Absent("no")] * (PEOPLE // 5)
    people = [{"informed": one, "guessing": other} for one, other in zip(informed, guessing, strict=True)]
    either = SimpleNamespace(weight=0.5, prior=np.full(7, 1 / 7), labels=EMOTIONS)

    fitted = fit_weights(people, labels, {"informed": either, "guessing": either})

    assert (fitted["informed.weights"] > 4 * fitted["guessing.weights"]).all()
    assert fitted["informed.offsets"][DIMENSION_COLUMNS] == pytest.approx([0, 0, 1])


def test_modalities_that_repeat_each_other_share_one_vote_and_a_guessing_one_gets_none():
    rng = np.random.default_rng(0)
    scores, guesses = softmax(2 * rng.normal(size=(2, 3 * PEOPLE, 7)))
    people = [
        {"one": Evidence(own), "twin": Evidence(own), "guessing": Evidence(other)}
        for own, other in zip(scores, guesses, strict=True)
    ]
    either = SimpleNamespace(weight=0.5, prior=np.full(7, 1 / 7))

    table = fit_table(people, rng.multinomial(1, scores) > 0, np.ones(len(people)), dict.fromkeys(people[0], either))

    alone, twins, with_guesses = table["on_emotions"][[0b001, 0b011, 0b101]]
    assert alone.tolist() == [1, 0, 0] and twins == pytest.approx([0.5, 0.5, 0], abs=0.06)
    assert with_guesses == pytest.approx([1, 0, 0], abs=0.1)
