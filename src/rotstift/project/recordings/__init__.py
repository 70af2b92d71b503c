"""Spoken responses in a project: receiving them, hearing and cutting them, and correcting their transcripts."""
