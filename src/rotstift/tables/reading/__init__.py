"""From tables and their plan to the learners, items and responses of a sitting, in these steps.

1. `plan` says which `roles` the columns of a `table` have.
2. The `engine` reads the rows into the `draft`, with only those scores whose `score_origins` are people.
   What is not read goes to `omissions`.
3. `attempts`, `items_table`, `items` and `scales` settle what no single row can say.
"""
