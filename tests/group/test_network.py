"""The Bayesian network: closed form, pgmpy and fitting."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pgmpy.inference import VariableElimination
from pgmpy.parameter_estimator import DiscreteBayesianEstimator

from emocore_plugins.group.fitting import Photos, counted, first_guess, fit, refined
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
    """Tag 0 goes with label 2, against its leaning. Tag 4 copies tag 3, and tag 5 is never seen.

    The toy tagger's vectors are axes, so the embeddings also say which tags are seen.
    """
    rng = np.random.default_rng(0)
    labels = np.arange(count) % 3
    seen = rng.random((count, 6)) < 0.3
    seen[:, 0], seen[:, 4], seen[:, 5] = labels == 2, seen[:, 3], False
    votes = np.eye(3)[labels] * (rng.random((count, 1)) > 0.3)
    return Photos(seen.astype(float), votes, labels, np.arange(count))


def test_worked_example():
    chances = np.array([[[0.8, 0.5, 0.1]] * 2, [[0.5, 0.5, 0.9]] * 2])
    confusion = np.array([[0.6, 0.3, 0.1], [0.3, 0.5, 0.3], [0.1, 0.2, 0.6]])
    tables = Tables(np.array([0.5, 0.3, 0.2]), np.array([NO_PARENT] * 2), chances, confusion)
    joint = np.array([0.5 * 0.8 * 0.5 * 0.3, 0.3 * 0.5 * 0.5 * 0.5, 0.2 * 0.1 * 0.1 * 0.3])
    assert tables.posterior(np.array([True, False]), vote=1) == pytest.approx(joint / joint.sum())


def test_evidence_counts_by_its_degree():
    tables = random_tables(np.random.default_rng(0), 2)
    absent, present = (tables.log_likelihoods(np.array([state, 0])) for state in (0, 1))
    assert tables.log_likelihoods(np.array([0.25, 0])) == pytest.approx(0.75 * absent + 0.25 * present)
    assert tables.log_vote(np.array([0.5, 0, 0.5])) == pytest.approx((tables.log_vote(0) + tables.log_vote(2)) / 2)


def test_two_tags_that_swap_places_hardly_move():
    hard, before, after = toy_tagger(3), np.array([0.1001, 0.1, 0]), np.array([0.1, 0.1001, 0])
    soft = replace(hard, softness=0.015)
    assert np.abs(hard.seen(before) - hard.seen(after)).max() == 1
    assert soft.seen(before) == pytest.approx([1 / 3, 1 / 3, 0], abs=0.002)
    assert soft.seen(after) == pytest.approx([1 / 3, 1 / 3, 0], abs=0.002)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 999),
    share=st.sampled_from([0, 0.01, 0.03, 0.5, 0.9, 1]),
    vote=st.integers(NO_VOTE, 2),
    weight=st.sampled_from([0.002, 0.1, 1.0]),
    linked=st.booleans(),
    by_degree=st.booleans(),
)
def test_belief_propagation_equals_the_closed_form_at_809_tags(seed, share, vote, weight, linked, by_degree):
    rng = np.random.default_rng(seed)
    tables, seen = random_tables(rng, 809, linked), rng.random(809) < share
    if by_degree:
        seen, vote = seen * rng.random(809), rng.dirichlet([1] * 3)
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
def test_counting_gives_the_tables_that_pgmpy_estimates(parents):
    tagger, photos = toy_tagger(6), toy_photos()
    guess = first_guess(tagger, np.array(parents))
    rows = pd.DataFrame(np.column_stack([photos.embeddings, photos.labels]).astype(int), columns=[*tagger.tags, LABEL])
    network = as_network(tagger.tags, guess)
    network.remove_node(VOTE)
    imagined = {cpd.variable: 4 * cpd.get_values() for cpd in network.cpds}
    states = {cpd.variable: list(range(cpd.variable_card)) for cpd in network.cpds}
    estimator = DiscreteBayesianEstimator(states, prior_type="dirichlet", pseudo_counts=imagined)
    ours = as_network(tagger.tags, counted(photos.embeddings, photos, guess, 4))
    for theirs in estimator.fit(network, rows).parameters_:
        assert ours.get_cpds(theirs.variable).values == pytest.approx(theirs.values)


def test_smoothing_keeps_one_tag_from_vetoing_a_label():
    tagger, photos = toy_tagger(6), toy_photos()
    tables = counted(photos.embeddings, photos, first_guess(tagger, np.full(6, NO_PARENT), lean=1), 6)
    assert tables.chances[5, 0] == pytest.approx([1 / 36] * 3)  # 6 imagined photos at a chance of 1/6, and 30 real
    assert tables.posterior(np.ones(6, bool), vote=0).min() > 0


@pytest.mark.parametrize("parents", [[-1] * 6, [-1, 0, -1, 1, 3, 4]])
def test_refining_learns_that_a_copied_tag_adds_nothing(parents):
    photos = toy_photos(300)
    seen = np.zeros((300, 6))
    seen[:, 3:] = (np.random.default_rng(1).random(300) < np.where(photos.labels == 0, 0.7, 0.3))[:, None]
    tables = counted(seen, photos, first_guess(toy_tagger(6), np.array(parents), lean=1), 1)
    share = (photos.labels[seen[:, 3] == 1] == 0).mean()
    better = refined(seen, photos, tables, 1.0, 0.01)
    assert better.posterior(np.array([0, 0, 0, 1, 1, 1]))[0] == pytest.approx(0.9 * share + 0.1 / 3, abs=0.03)
    assert better.confusion.sum(0) == pytest.approx(1)
    as_network(toy_tagger(6).tags, better).check_model()


def test_a_copied_tag_is_linked_to_its_original():
    photos = toy_photos()
    parents = learn_parents(toy_tagger(6).tags, photos.embeddings, photos.labels, linked=6)
    assert parents[4] == 3 or parents[3] == 4


@pytest.mark.parametrize("linked", [0, 5])
def test_photos_outweigh_a_wrong_leaning(linked):
    model = fit(toy_tagger(6), toy_photos(), linked)
    assert model.tagger.leanings[0] == 0
    assert model.tables.posterior(model.tagger.seen(np.eye(6)[0]), tag_weight=model.tag_weight)[2] > 0.7
    assert (model.tables.parents != NO_PARENT).sum() == max(linked - 1, 0)
