"""Whole runs: many inputs, many workers, interruptions, and summaries of the results."""
