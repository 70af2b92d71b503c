"""The test's own statistics, from scores alone: `reading` gives `scores`, of which come `figures` and `sections`."""
