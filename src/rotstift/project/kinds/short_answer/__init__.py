"""Short-answer items."""
