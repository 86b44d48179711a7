"""Writing records, and reading them back."""
