"""The Bayesian network: closed form, pgmpy and fitting."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pgmpy.inference import VariableElimination

from emocore_plugins.group.fitting import Photos, by_counting, by_pgmpy, first_guess, fit
from emocore_plugins.group.graph import LABEL, VOTE, as_network, learn_parents, propagate
from emocore_plugins.group.model import NO_PARENT, NO_VOTE, Tables, Tagger


def random_tables(rng, tags, linked=False):
    parents = np.array([rng.integers(-1, tag) if linked else NO_PARENT for tag in range(tags)])
    chances = 10 ** rng.uniform(-6, -0.001, (tags, 2, 3))
    chances[parents == NO_PARENT, 1] = chances[parents == NO_PARENT, 0]
    return Tables(rng.dirichlet([5] * 3), parents, chances, rng.dirichlet([2] * 3, 3).T)


def toy_tagger(tags):
    return Tagger(tuple(f"tag {tag}" for tag in range(tags)), np.eye(tags), np.arange(tags) % 3, 1, "")


def toy_photos(count=90):
    """Tag 0 goes with label 2, against its leaning. Tag 4 copies tag 3, and tag 5 is never seen."""
    rng = np.random.default_rng(0)
    labels = np.arange(count) % 3
    seen = rng.random((count, 6)) < 0.3
    seen[:, 0], seen[:, 4], seen[:, 5] = labels == 2, seen[:, 3], False
    return Photos(seen, np.where(rng.random(count) < 0.3, NO_VOTE, labels), labels, np.arange(count))


def test_worked_example():
    chances = np.array([[[0.8, 0.5, 0.1]] * 2, [[0.5, 0.5, 0.9]] * 2])
    confusion = np.array([[0.6, 0.3, 0.1], [0.3, 0.5, 0.3], [0.1, 0.2, 0.6]])
    tables = Tables(np.array([0.5, 0.3, 0.2]), np.array([NO_PARENT] * 2), chances, confusion)
    joint = np.array([0.5 * 0.8 * 0.5 * 0.3, 0.3 * 0.5 * 0.5 * 0.5, 0.2 * 0.1 * 0.1 * 0.3])
    assert tables.posterior(np.array([True, False]), vote=1) == pytest.approx(joint / joint.sum())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 999),
    share=st.sampled_from([0, 0.01, 0.03, 0.5, 0.9, 1]),
    vote=st.integers(NO_VOTE, 2),
    weight=st.sampled_from([0.002, 0.1, 1.0]),
    linked=st.booleans(),
)
def test_belief_propagation_equals_the_closed_form_at_809_tags(seed, share, vote, weight, linked):
    rng = np.random.default_rng(seed)
    tables, seen = random_tables(rng, 809, linked), rng.random(809) < share
    propagated = propagate(tables, seen, vote, weight)
    assert propagated.sum() == pytest.approx(1)
    assert propagated == pytest.approx(tables.posterior(seen, vote, weight), abs=1e-10)


def test_closed_form_equals_variable_elimination_with_edges_between_tags():
    rng = np.random.default_rng(1)
    tables, tags = random_tables(rng, 6, linked=True), toy_tagger(6).tags
    assert (tables.parents != NO_PARENT).any()
    network = as_network(tags, tables)
    network.check_model()
    for seen in rng.random((5, 6)) < 0.5:
        evidence = dict(zip(tags, seen.astype(int).tolist(), strict=True)) | {VOTE: 2}
        exact = VariableElimination(network).query([LABEL], evidence, show_progress=False).values
        assert np.log(tables.posterior(seen, 2)) == pytest.approx(np.log(exact), abs=1e-8)


@pytest.mark.parametrize("parents", [[-1] * 6, [-1, 0, -1, 1, 3, 4]])
def test_pgmpy_and_counting_fit_the_same_tables(parents):
    tagger, photos = toy_tagger(6), toy_photos()
    guess = first_guess(tagger, np.array(parents))
    ours, theirs = (estimator(tagger.tags, photos, guess, 4) for estimator in (by_counting, by_pgmpy))
    for table in ("prior", "chances", "confusion"):
        assert getattr(ours, table) == pytest.approx(getattr(theirs, table))


def test_smoothing_keeps_one_tag_from_vetoing_a_label():
    tagger, photos = toy_tagger(6), toy_photos()
    tables = by_counting(tagger.tags, photos, first_guess(tagger, np.full(6, NO_PARENT), lean=1), 6)
    assert tables.chances[5, 0] == pytest.approx([1 / 36] * 3)  # 6 imagined photos at a chance of 1/6, and 30 real
    assert tables.posterior(np.ones(6, bool), vote=0).min() > 0


def test_a_copied_tag_is_linked_to_its_original():
    photos = toy_photos()
    parents = learn_parents(toy_tagger(6).tags, photos.seen, photos.labels, linked=6)
    assert parents[4] == 3 or parents[3] == 4


@pytest.mark.parametrize("linked", [0, 5])
def test_photos_outweigh_a_wrong_leaning(linked):
    model = fit(toy_tagger(6), toy_photos(), linked)
    assert model.tagger.leanings[0] == 0
    assert model.tables.posterior(np.arange(6) == 0, tag_weight=model.tag_weight)[2] > 0.8
    assert (model.tables.parents != NO_PARENT).sum() == max(linked - 1, 0)
