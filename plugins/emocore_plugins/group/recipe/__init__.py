"""Fits the built-in network."""
