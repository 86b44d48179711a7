"""Trained models as a run loads them: label spaces, heads, networks and the model folder."""
