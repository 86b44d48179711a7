"""Labelled examples: their layouts on disk, their splits, and what a pipeline sees in them."""
