"""For building a dataset in code."""

from emocore.datasets.examples import Dataset, Example

__all__ = ["Dataset", "Example"]
