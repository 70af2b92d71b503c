"""From a file's bytes to worksheets of text cells."""
