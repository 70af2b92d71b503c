"""From the log of decisions to each answer's grade."""
