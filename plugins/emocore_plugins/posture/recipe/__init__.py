"""Trains the posture weights: `python -m emocore_plugins.posture.recipe DATA`."""
