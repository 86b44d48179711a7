"""Commands that measure emocore on labelled data: `python -m benchmarks.NAME DATA`."""
