"""From results to the files that gradebooks, spreadsheets and R expect."""
