"""The papers' experiments, on any responses that have grades: `effort`, `clustering` and `imitation`."""
