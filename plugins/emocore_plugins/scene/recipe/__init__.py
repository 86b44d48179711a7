"""Makes the stored vocabulary of the scene tagger."""
