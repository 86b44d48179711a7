"""Training heads, fusions and whole networks on labelled examples, and the recipes of bundled weights."""
