"""From figures to a page, a summary for the terminal, or JSON. Nothing is computed here."""
