"""From results to the files that gradebooks, spreadsheets and R expect.

`layouts` has the exports, which hold back the totals of learners with `missing_rows`. `sums` adds the grades up, and a
`class_list` has them with the levels. `plain_tables` lays out rows, as `moodle` and `canvas` do for a `gradebook`, and
`table_files` writes them as CSV or `xlsx`. `feedback` and `level_lists` make pages to print.
"""
