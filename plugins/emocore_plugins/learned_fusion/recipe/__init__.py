"""Trains `adaptive` and `concat` on EMOTIC: `python -m emocore_plugins.learned_fusion.recipe DATA`."""
