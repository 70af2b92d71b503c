"""From worksheets to the learners, items and responses of a sitting, in these steps.

1. `table` finds the header, and `roles` what each column means.
2. `long` or `wide` reads the rows into the `draft`, with only those scores whose `score_origins` are people.
   What is not read goes to `omissions`.
3. `attempts`, `items_table`, `items` and `scales` settle what no single row can say.
"""
