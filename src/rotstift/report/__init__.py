"""Reports as self-contained HTML pages.

`page` and `plots` are the building blocks. `effort`, `clustering` and `imitation` each turn an experiment into a
`document`, and `validity` reports on `ratings`.
"""
