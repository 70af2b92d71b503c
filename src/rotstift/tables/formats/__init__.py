"""From a file's bytes to worksheets of text cells.

`opening` tells the format from the content and hands the file to `csv_files`, `json_files` or `workbooks`. Each gives
`worksheets`, within the `limits`.
"""
