"""Times emocore beside its peers: `python -m benchmarks.speed DATA`."""
