"""The records that emocore returns and writes."""
