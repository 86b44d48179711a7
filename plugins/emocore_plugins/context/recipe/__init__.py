"""Fits the `context` and `body` heads: `python -m emocore_plugins.context.recipe DATA`."""
