"""From results to the files that gradebooks, spreadsheets and R expect.

`layouts` has the exports, which hold back the totals of learners with `missing_rows`. It lays out the rows, as `moodle`
does for the grade import, and `table_files` writes them as CSV or `xlsx`. `feedback` makes the learners' pages.
"""
