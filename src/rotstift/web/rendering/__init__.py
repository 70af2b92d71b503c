"""Turning templates into HTML, and the words and marks that they use."""
