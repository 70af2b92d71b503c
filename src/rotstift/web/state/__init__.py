"""What a running Rotstift holds beside the project file, and how it finds projects again."""
