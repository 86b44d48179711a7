"""What two plugins or more need. It imports no plugin, and no plugin imports another."""
