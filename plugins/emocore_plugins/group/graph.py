"""The network in pgmpy, which takes seconds to import. Tags are nodes by their names, with states 0 and 1."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import mutual_info_score

from emocore.scores import softmax
from emocore_plugins.group.model import NO_PARENT, NO_VOTE, Tables, Vote

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pgmpy warns about its own imports
    from pgmpy.estimators import TreeSearch
    from pgmpy.factors.discrete import DiscreteFactor, TabularCPD
    from pgmpy.inference import BeliefPropagationWithMessagePassing
    from pgmpy.models import DiscreteBayesianNetwork, FactorGraph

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


def propagate(tables: Tables, seen: np.ndarray, vote: Vote = NO_VOTE, tag_weight: float = 1.0) -> np.ndarray:
    """`Tables.posterior`, by belief propagation.

    Every tag is observed, which cuts the edges between tags and leaves a star. The vote and the tags most seen send
    their likelihoods as virtual evidence; the others are folded into the root's factor in log space, which is exact.
    """
    logs, senders = tag_weight * tables.log_likelihoods(seen), np.argsort(1.0 - seen, kind="stable")[:_MOST_MESSAGES]
    factors = [_Factor([LABEL], [3], softmax(np.log(tables.prior) + np.delete(logs, senders, axis=0).sum(0)))]
    messages = {str(tag): logs[tag] for tag in senders} | {VOTE: tables.log_vote(vote)}
    factors += [_Factor([node, LABEL], [2, 3], [-np.expm1(log), np.exp(log)]) for node, log in messages.items()]
    evidence = dict.fromkeys(messages, 1)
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
