"""Normalising, words, lexicons and keyboards."""
