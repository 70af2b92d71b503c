"""English: its data, and the rules that other languages do not share."""
