"""Step 2: pair the response's words with those of the stimulus."""
