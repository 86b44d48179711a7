"""The recipes of this package's weights."""
