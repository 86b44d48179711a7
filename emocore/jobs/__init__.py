"""Whole runs: many inputs, many workers, and interruptions."""
