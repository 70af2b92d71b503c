"""Step 4: apply the rubric to the changes, and explain the score."""
