"""From ratings to figures: `sample` checks the ratings, and `results` gathers what the other modules compute."""
