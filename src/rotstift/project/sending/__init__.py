"""From grades to exported files, and the record of what was sent."""
