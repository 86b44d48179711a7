"""`emocore serve`: a REST API, a live stream and their pages over one pipeline. It needs the `serve` extra."""
