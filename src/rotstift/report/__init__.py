"""Reports as self-contained HTML pages, with their plots."""
