"""The network in pgmpy, which takes seconds to import. Tags are nodes by their names, with states 0 and 1."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import mutual_info_score

from emocore.scores import softmax
from emocore_plugins.group.model import NO_PARENT, NO_VOTE, Tables

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pgmpy warns about its own imports
    from pgmpy.estimators import TreeSearch
    from pgmpy.factors.discrete import DiscreteFactor, TabularCPD
    from pgmpy.inference import BeliefPropagationWithMessagePassing
    from pgmpy.models import DiscreteBayesianNetwork, FactorGraph
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

LABEL, VOTE = "Label", "Vote"  # capitals sort before the tags, and pgmpy orders a table's parents by name
_MOST_MESSAGES = 24  # pgmpy multiplies messages outside log space, and hundreds of them underflow


def learn_parents(tags: Sequence[str], seen: np.ndarray, labels: np.ndarray, linked: int) -> np.ndarray:
    """A tree over the `linked` most varied tags, by their mutual information given the label."""
    parents = np.full(len(tags), NO_PARENT)
    chosen = [tags[index] for index in np.argsort(-seen.var(0), kind="stable")[:linked]]
    if len(chosen) > 1:
        search = TreeSearch(_frame(tags, seen, labels)[[*chosen, LABEL]], root_node=chosen[0], n_jobs=1)
        for parent, child in search.estimate("tan", LABEL, _edge_weight, show_progress=False).edges():
            if parent != LABEL:
                parents[tags.index(child)] = tags.index(parent)
    return parents


def fit_tables(
    tags: Sequence[str], seen: np.ndarray, labels: np.ndarray, votes: np.ndarray, guess: Tables, strength: float
) -> Tables:
    """Count the photos, after `strength` imagined ones per label that follow `guess`, whose edges are kept."""
    photos = _frame(tags, seen, labels)
    photos[VOTE] = np.where(votes == NO_VOTE, np.nan, votes)  # pgmpy counts a table over its complete rows
    network = as_network(tags, guess)
    imagined = {cpd.variable: strength * cpd.get_values() for cpd in network.cpds}
    states = {cpd.variable: list(range(cpd.variable_card)) for cpd in network.cpds}
    estimator = DiscreteBayesianEstimator(states, prior_type="dirichlet", pseudo_counts=imagined)
    fitted = {cpd.variable: cpd.values for cpd in estimator.fit(network, photos).parameters_}
    chances = [np.broadcast_to(fitted[tag][1].T, (2, 3)) for tag in tags]
    return Tables(fitted[LABEL], guess.parents, np.stack(chances), fitted[VOTE])


def as_network(tags: Sequence[str], tables: Tables) -> DiscreteBayesianNetwork:
    """The whole network, for any of pgmpy's algorithms."""
    cpds = [TabularCPD(LABEL, 3, tables.prior[:, None]), TabularCPD(VOTE, 3, tables.confusion, [LABEL], [3])]
    for tag, parent, chances in zip(tags, tables.parents, tables.chances, strict=True):
        if parent == NO_PARENT:
            cpds.append(TabularCPD(tag, 2, [1 - chances[0], chances[0]], [LABEL], [3]))
        else:
            cpds.append(TabularCPD(tag, 2, [1 - chances.T.ravel(), chances.T.ravel()], [LABEL, tags[parent]], [3, 2]))
    network = DiscreteBayesianNetwork([(parent, cpd.variable) for cpd in cpds for parent in cpd.variables[1:]])
    network.add_cpds(*cpds)
    return network


def propagate(tables: Tables, seen: np.ndarray, vote: int = NO_VOTE, tag_weight: float = 1.0) -> np.ndarray:
    """`Tables.posterior`, by belief propagation.

    Every tag is observed, which cuts the edges between tags and leaves a star. The vote and the first tags seen send
    messages; the others are folded into the root's factor in log space, which is exact.
    """
    senders = np.flatnonzero(seen)[:_MOST_MESSAGES]
    folded = np.delete(tables.log_likelihoods(seen), senders, axis=0).sum(0)
    factors = [_Factor([LABEL], [3], softmax(np.log(tables.prior) + tag_weight * folded))]
    evidence = {}
    for tag, chances in zip(senders, tables.chances[senders, tables.parent_states(seen)[senders]], strict=True):
        factors.append(_Factor([str(tag), LABEL], [2, 3], np.array([1 - chances, chances]) ** tag_weight))
        evidence[str(tag)] = 1
    if vote != NO_VOTE:
        factors.append(_Factor([VOTE, LABEL], [3, 3], tables.confusion))
        evidence[VOTE] = vote
    graph = FactorGraph([(variable, factor) for factor in factors for variable in factor.variables])
    graph.add_factors(*factors)
    return BeliefPropagationWithMessagePassing(graph, check_model=False).query([LABEL], evidence)[LABEL].values


class _Factor(DiscreteFactor):  # type: ignore[misc]
    """pgmpy copies a factor to hash or compare it, which would be most of a query's time."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__
    __ne__ = object.__ne__


def _edge_weight(first: pd.Series, second: pd.Series) -> float:
    # pgmpy takes a weight of 0 for no edge, and then drops every tag that the root cannot reach.
    return mutual_info_score(first, second) + 1e-9


def _frame(tags: Sequence[str], seen: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(np.column_stack([seen, labels]), columns=[*tags, LABEL])
