"""Step 1: turn a stimulus and a response into the words that are compared."""
