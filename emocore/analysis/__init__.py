"""Summing up records over time."""
