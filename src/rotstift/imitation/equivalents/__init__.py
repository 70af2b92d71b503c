"""Ways of writing that are no deviation: other word boundaries, digits for number words, and other spellings."""
