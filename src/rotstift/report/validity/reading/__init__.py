"""From a table to the ratings that the report is made from."""
