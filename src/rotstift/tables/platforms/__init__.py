"""A reader for each platform. `signatures` tells them apart, so that only the one that a file needs is imported."""
