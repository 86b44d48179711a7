"""Fits the weights of `pool`: `python -m emocore_plugins.fusion.recipe DATA`."""
