"""Trains the gait weights: `python -m emocore_plugins.gait.recipe DATA`."""
