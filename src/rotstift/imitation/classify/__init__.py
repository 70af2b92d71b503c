"""Step 3: find the edits, group them into changes, and give each change its type."""
