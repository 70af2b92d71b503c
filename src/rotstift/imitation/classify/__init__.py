"""Step 3: group the differing words into changes, and give each its type."""
