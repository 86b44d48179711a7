import numpy as np
import pytest

from emocore.evaluation.metrics import mean_average_precision
from emocore.labels import EMOTIONS
from emocore_plugins.shared.embedding_fit import GUESSES, Examples, Knowledge, held_out_evidence, kinship_of
from emocore_plugins.shared.emotic import EmoticLabels

PHOTOS, WIDTH = 100, 40


def examples(signal):
    """Two identical people in each photo, and the directions that decide their labels to the extent of `signal`."""
    rng = np.random.default_rng(0)
    embeddings, directions = rng.normal(0, 0.2, (PHOTOS, WIDTH)), rng.normal(0, 0.2, (WIDTH, 29))
    causes = signal * embeddings @ directions + rng.normal(size=(PHOTOS, 29))
    emotions = np.eye(7)[np.where(causes[:, 16] > 0.5, EMOTIONS.index("happy"), EMOTIONS.index("neutral"))]
    labels = EmoticLabels((causes[:, :26] > 0.5).astype(float), emotions, 5.5 + causes[:, 26:] / 2)
    return Examples(embeddings, labels, np.arange(PHOTOS))[np.repeat(np.arange(PHOTOS), 2)], Knowledge(
        directions / 3, kinship_of(labels)
    )


def valence_error(people, answers):
    """As a share of the mean's error."""
    truth = people.labels.dimensions[:, 0]
    return np.std([answer.dimensions["valence"] for answer in answers] - truth) / truth.std()


@pytest.mark.parametrize("guesses", [("prompts",), ("probe",), GUESSES])
def test_each_guess_finds_a_planted_signal(guesses):
    people, knowledge = examples(signal=20)
    answers = held_out_evidence(people, knowledge, guesses)
    assert mean_average_precision(people.labels.categories, np.array([answer.categories for answer in answers])) > 80
    assert valence_error(people, answers) < 0.6


def test_noise_is_not_learnt_through_people_who_share_a_photo():
    people, knowledge = examples(signal=0)
    answers = held_out_evidence(people, knowledge)
    categories = np.array([answer.categories for answer in answers])
    assert mean_average_precision(people.labels.categories, categories) < 100 * people.labels.categories.mean() + 5
    assert 0.95 < valence_error(people, answers) < 1.1


def test_a_label_borrows_from_its_kin():
    people, knowledge = examples(signal=20)
    kinship = np.zeros((29, 29))
    kinship[0, 26] = 1
    people.labels.dimensions[:, 0] = 5 + people.labels.categories[:, 0]
    assert valence_error(people, held_out_evidence(people, Knowledge(knowledge.directions, kinship), ("kin",))) < 0.9
    assert (
        valence_error(people, held_out_evidence(people, Knowledge(knowledge.directions, 0 * kinship), ("kin",))) > 0.99
    )
