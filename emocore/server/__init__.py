"""`emocore serve`: a REST API and a page over one pipeline. It needs the `serve` extra."""
