"""Imitation items."""
