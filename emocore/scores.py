"""From logits to scores. SciPy has these too, but importing it would add a third of a second to every run."""

import numpy as np


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Each logit as a chance from 0 to 1."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def stands_out(label: int, scores: np.ndarray, prior: np.ndarray | None) -> bool:
    """Whether evidence tells this label from every other. Those that it cannot tell apart keep their prior's ratio."""
    ratios = scores if prior is None else scores / np.maximum(prior, 1e-9)
    return np.count_nonzero(np.abs(ratios - ratios[label]) <= 1e-6 * ratios[label]) == 1
