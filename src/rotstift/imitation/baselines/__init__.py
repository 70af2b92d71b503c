"""The two scorers of Chifligarov et al. (2025). They need the extra `research`, and import it only when they run."""
