"""Stored values as the fields of forms, and what a posted form changes."""
