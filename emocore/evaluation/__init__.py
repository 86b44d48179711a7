"""Measuring a pipeline on labelled examples."""
