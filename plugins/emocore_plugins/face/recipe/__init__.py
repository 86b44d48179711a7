"""Reproduces the face weights: `python -m emocore_plugins.face.recipe DATA`."""
