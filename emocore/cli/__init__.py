"""The `emocore` command."""
